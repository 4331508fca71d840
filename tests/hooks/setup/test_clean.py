"""`clean` lists first, and removes only what can be made again or was asked for."""

import re
import shutil
import time

import pytest

from dsh_hooks.flags import rollover_flags
from dsh_hooks.notebook import Notebook
from dsh_hooks.window import window_flags
from dsh_realms import config_path, state_dir
from tests.hooks.setup.homes import contents, write
from tests.support.logs import Log
from tests.support.rig import Chat, launch


def add_session(home, run, id, **header):
    log = Log(home / "sessions", id, **header)
    log.user("the harbour code is 7391")
    log.assistant("Noted.")
    assert run("pin", id, f"a rule of {id}").status == 0
    return log


def delete(log):
    shutil.rmtree(log.path.parent)


def noted(home):
    return {path.stem for path in state_dir(home).glob("notes/*.jsonl")}


@pytest.fixture
def used(home, run):
    """A home with a session, the notes of a deleted one, and each kind of cache."""
    add_session(home, run, "alive")
    delete(add_session(home, run, "gone"))
    assert run("search", "harbour").status == run("usage").status == 0
    return home


def test_it_lists_each_kind_with_its_true_size_and_removes_nothing(used, run):
    write(config_path(used), "#" * 1_500)
    before = contents(used)
    listed = run("clean", "--deleted-notes", "gone").out
    notes = state_dir(used) / "notes/alive.jsonl"
    assert re.search(rf"^notes +1 +{notes.stat().st_size} bytes +kept", listed, re.M)
    assert re.search(r"^settings and other files +\d+ +1\.5 kB", listed, re.M)
    for kind in ("search caches", "usage caches", "notes of deleted sessions"):
        assert re.search(rf"^{kind} +1 +[1-9].* --yes removes", listed, re.M)
    assert contents(used) == before


def test_yes_removes_the_caches_and_nothing_else(used, run):
    before = contents(used)
    assert "for the notes of 1 session: gone" in run("clean", "--yes").out
    lasting = {path: data for path, data in before.items() if not path.is_relative_to(state_dir(used) / "cache")}
    assert contents(used) == lasting != before
    assert "7391" in run("search", "harbour").out


def test_only_a_models_request_expires_and_its_session_gets_the_outcome(used, run):
    flags = rollover_flags(used)
    long_ago = int(time.time() - 601) * 1000
    flags.post("alive", {"ts": long_ago})
    flags.post("no such session", {"ts": long_ago})
    flags.post("fresh", {"ts": long_ago + 300_000})
    flags.post("a person's", {"ts": 0, "source": "user"})
    window_flags(used).post("not started", {"ts": 0, "window": "300K"})
    assert run("clean", "--yes").status == 0
    assert flags.waiting() == ["a person's", "fresh"] and flags.claimed() == []
    assert window_flags(used).waiting() == ["not started"] and noted(used) == {"alive", "gone"}
    assert Notebook(state_dir(used) / "notes").read("alive").notes[-1].outcome == "expired"


def test_the_notes_of_deleted_sessions_go_when_they_are_named(used, run):
    delete(add_session(used, run, "gone-too"))
    for wrong in ("alive", "gon", "../notes/gone"):
        assert run("clean", "--yes", "--deleted-notes", "gone", wrong).status == 2
    assert noted(used) == {"alive", "gone", "gone-too"}
    run("clean", "--yes", "--deleted-notes", "gone")
    assert noted(used) == {"alive", "gone-too"}


def test_notes_that_a_fork_or_a_successor_relies_on_stay(used, run):
    delete(add_session(used, run, "parent"))
    add_session(used, run, "fork", parentSession="parent", isSeeded=True)
    first = add_session(used, run, "first")
    add_session(used, run, "successor").user(run("handoff", "first", "Go on.").out)
    delete(first)
    assert [run("clean", "--yes", "--deleted-notes", each).status for each in ("parent", "first", "gone")] == [2, 2, 0]
    assert noted(used) == {"alive", "parent", "fork", "first", "successor"}


@pytest.mark.parametrize("left", ["no folder", "an empty folder", "other sessions"])
def test_sessions_that_lie_elsewhere_are_not_taken_for_deleted(used, run, left):
    (used / "sessions").rename(used / "unmounted")
    if left == "an empty folder":
        (used / "sessions").mkdir()
    if left == "other sessions":
        Log(used / "sessions", "other").user("hello")
    assert "2 sessions: alive gone" in run("clean", "--yes", "--deleted-notes").out
    assert noted(used) == {"alive", "gone"}


def test_a_transcript_in_the_folder_of_notes_is_never_removed(home, run):
    log = Log(home / "sessions", version=0, compressed=False)
    log.user("hello")
    write(config_path(home), f"[hooks.notes]\nnotesDir = '{log.path.parent}'")
    assert run("clean", "--yes", "--deleted-notes", log.path.stem).status == 2 and log.path.exists()


def test_a_running_dsh_searches_on_after_its_caches_are_removed(tmp_path, run):
    with launch(tmp_path) as dsh:
        chat = Chat(dsh)
        chat.turn("The harbour code is 7391.")
        queries = ("harbour code", "which code has the harbour")
        assert all("7391" in chat.use("history_search", query=query).text for query in queries)
        assert re.search(r"search caches +1 .* removed", run("clean", "--yes", "--home", dsh.home).out)
        assert all("7391" in chat.use("history_search", query=query).text for query in queries)
