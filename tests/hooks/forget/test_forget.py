"""`dsh-hooks forget` on stored sessions."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from dsh_hooks.forgotten import BLANK
from dsh_hooks.history.folding import needles_for
from dsh_hooks.history.index import IndexPool
from dsh_hooks.notebook import Note, Notebook
from dsh_realms import state_dir
from tests.hooks.forget.traces import files_holding
from tests.hooks.setup.homes import contents
from tests.support.logs import Log

SECRET = "Zebrafinch7391"


@pytest.fixture
def notebook(tmp_path):
    return Notebook(state_dir(tmp_path) / "notes", tmp_path)


def texts_in(notebook, session="s1"):
    """What the file holds, whatever the record says."""
    return [note.text for note in Notebook(notebook.folder).read(session).notes]


def shown(run, home, session):
    """All that the commands give of a session."""
    run("report", session, "--out", home / "report.html")
    commands = [("brief",), ("export", "--full"), ("read", "--limit", 500), ("notes", "--json"), ("status",)]
    ran = [run(command, session, *options) for command, *options in [*commands, ("handoff", "Go on.")]]
    assert [each.status for each in ran] == [0] * len(ran)
    ran += [run("sessions"), run("usage"), run("search", "harbour"), run("search", "harbour", "--match", "ranked")]
    return "\n".join([*(each.out for each in ran), (home / "report.html").read_text("utf-8")]).lower()


@pytest.fixture
def family(any_log, run):
    """A session that has the secret everywhere, with a fork and a successor."""
    any_log.user(f"The harbour code is {SECRET}. Never push to main.")
    any_log.event("session/title", {"title": f"Harbour {SECRET}"})
    any_log.tool("bash", {"command": f'echo "{SECRET}"\n'}, f"harbour {SECRET}\n" + "filler " * 90_000)
    any_log.assistant(f"The harbour has {SECRET.upper()}.")
    run("notes", "s1", "--add", f"Use {SECRET} at the harbour.", "--tag", SECRET)
    run("pin", "s1", f"The gate takes {SECRET}.")
    any_log.compact(run("brief", "s1").out, provider="dsh-hooks")
    any_log.fork("fork").user("Go on at the harbour.")
    successor = Log(any_log.root, "next")
    successor.user(run("handoff", "s1", f"Open the harbour with {SECRET}.").out)
    run("handoff", "next", "Go on.")


def test_without_yes_it_shows_the_places_and_changes_nothing(log, run, tmp_path):
    seq = log.user(f"The harbour code is {SECRET}.")
    run("notes", "s1", "--add", f"Use {SECRET}.")
    before = contents(tmp_path)
    ran = run("forget", "s1", SECRET)
    assert ran.status == 0 and contents(tmp_path) == before
    assert all(each in ran.out for each in (f"seq {seq}", f"code is {BLANK}.", "note 1", "--yes", "DSH's transcript"))
    assert run("forget", "s1", "Zebrafinch7392").status == 1


@pytest.mark.usefixtures("family")
@pytest.mark.parametrize(("any_log", "asked"), [((4, True), "s1"), ((0, False), "next")], indirect=["any_log"])
def test_afterwards_no_relative_shows_it_and_no_file_holds_it(run, tmp_path, any_log, asked):
    assert SECRET.lower() in shown(run, tmp_path, "next")
    assert {"index", "text", "words.db", "s1.jsonl", "next.jsonl"} <= {p.name for p in files_holding(tmp_path, SECRET)}
    transcript = any_log.path.read_bytes()
    assert run("forget", asked, SECRET, "--yes").status == 0
    assert files_holding(tmp_path, SECRET) == []
    any_log.fork("later")
    assert run("clean", "--yes", "--deleted-notes").status == 0
    for session in ("s1", "fork", "next", "later"):
        everything = shown(run, tmp_path, session)
        assert SECRET.lower() not in everything and f"the harbour code is {BLANK}" in everything
    assert run("search", SECRET).status == 1
    assert files_holding(tmp_path, SECRET) == [] and any_log.path.read_bytes() == transcript


def test_an_unrelated_session_keeps_its_notes_and_is_named(log, run, notebook):
    log.user(SECRET)
    Log(log.root, "other").user(f"Mine is {SECRET} too.")
    run("notes", "other", "--add", SECRET)
    assert "stay as they are: other" in run("forget", "s1", SECRET, "--yes").out
    assert texts_in(notebook, "other") == [SECRET] and f"Mine is {SECRET}" in run("brief", "other").out


def test_an_event_goes_with_its_quoted_sentences_and_its_cut_and_pruned_copies(log, run, tmp_path):
    log.user("Work at the harbour.")
    said = log.user('My neighbour "Ottoline" has diabetes. She lives in Larkspur Lane, beside the old mill.')
    log.event("session/title", {"title": 'My neighbour "Ottoline" has'})
    call, result = log.tool("login", {"pin": "4417q"}, "patient Quillfeather\nward 9\n" * 50)
    log.prune(result, "patient Quillfeather\nwa [pruned]")
    log.compact('Said: "My neighbour \\"Ottoline\\" has diabetes." and "She lives in Larkspur La…"')
    private = ("ottoline", "diabetes", "larkspur", "4417q", "quillfeather")
    assert all(word in shown(run, tmp_path, "s1") for word in private)
    assert run("forget", "s1", "--seq", said, "--seq", call, "--seq", result, "--yes").status == 0
    everything = shown(run, tmp_path, "s1")
    assert "work at the harbour" in everything
    assert [word for word in private if word in everything or files_holding(tmp_path, word)] == []


def test_a_long_result_goes_from_each_place_that_quotes_a_part_of_it(log, run, tmp_path):
    lines = [f"patient {number} is Quillfeather" for number in range(900)]
    _, result = log.tool("read", {"file_path": "ward.txt"}, "\n".join(lines))
    log.assistant(f"At the harbour: {lines[40]}!")
    log.compact("In hand:\n" + "\n".join(lines[:800]))
    assert run("forget", "s1", "--seq", result, "--yes").status == 0
    assert "quillfeather" not in shown(run, tmp_path, "s1")


def test_a_note_goes_and_no_number_shifts(log, run, notebook, tmp_path):
    log.user("hello")
    run("notes", "s1", "--add", "first")
    with notebook.path("s1").open("ab") as file:
        file.write(json.dumps({"text": "second", "theirs": [SECRET]}).encode() + b"\r\n")
        file.write(f'{{"text": "torn {SECRET} and'.encode())
    run("pin", "s1", SECRET)
    run("pin", "s1", "Never push to main.")
    assert run("forget", "s1", "--note", 3, "--yes").status == 0
    assert texts_in(notebook) == ["first", "second", BLANK, "Never push to main.", ""]
    assert [number for number, _ in notebook.read("s1").pins] == [4]
    assert "#6" in run("pin", "s1", f"Again {SECRET}").out
    assert files_holding(tmp_path, SECRET) == []


@pytest.mark.parametrize("arguments", [(), ("",), ("a",), ("--seq", 99), ("--note", 1), ("ok", "--seq", 1)])
def test_what_names_no_text_is_refused(log, run, tmp_path, arguments):
    log.user("a long enough message")
    assert run("forget", "s1", *arguments, "--yes").status == 2 and not state_dir(tmp_path).exists()


def test_a_note_that_is_added_during_the_rewrite_is_kept(log, run, notebook, monkeypatch):
    log.user("hello")
    run("notes", "s1", "--add", SECRET)
    writer = threading.Thread(target=notebook.append, args=("s1", Note(ts=1, source="model", text=f"late {SECRET}")))
    replace = Path.replace

    def replace_after_a_write_began(draft, target):
        if target.suffix == ".jsonl":
            writer.start()
            writer.join(0.2)
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_after_a_write_began)
    run("forget", "s1", SECRET, "--yes")
    writer.join()
    assert texts_in(notebook) == [BLANK, f"late {BLANK}"]


def test_a_crash_in_the_middle_loses_no_note_and_a_second_run_finishes(log, run, notebook, tmp_path):
    log.user("hello")
    for text in ("first", SECRET, "the quay is 2208"):
        run("notes", "s1", "--add", text)
    crash = (
        "import os, sys, pathlib; from dsh_hooks.cli import main; real = pathlib.Path.replace;"
        "pathlib.Path.replace = lambda a, b: os._exit(9) if b.suffix == '.jsonl' else real(a, b); main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", crash, "--home", tmp_path, "forget", "s1", SECRET, "--yes"]
    assert subprocess.run(command, capture_output=True).returncode == 9
    assert [note["text"] for note in run("notes", "s1", "--json").json["notes"]] == ["first", BLANK, "the quay is 2208"]
    assert len(files_holding(tmp_path, "quay is 2208")) == 2
    run("forget", "s1", "quay is 2208", "--yes")
    assert files_holding(tmp_path, SECRET) == files_holding(tmp_path, "quay is 2208") == []


@pytest.mark.parametrize(("refusals", "status"), [(3, 0), (1000, 2)])
def test_a_file_that_is_open_on_windows_is_waited_for(log, run, tmp_path, monkeypatch, refusals, status):
    log.user(SECRET)
    run("notes", "s1", "--add", SECRET)
    run("search", SECRET)

    def in_use(change, name):
        left = iter(range(refusals))

        def attempt(*paths, **options):
            if str(paths[-1]).endswith(name) and next(left, None) is not None:
                raise PermissionError(13, "The file is being used by another process")
            return change(*paths, **options)

        return attempt

    monkeypatch.setattr(os, "replace", in_use(os.replace, "s1.jsonl"))
    monkeypatch.setattr(os, "unlink", in_use(os.unlink, "index"))
    monkeypatch.setattr("dsh_base.storage.files._PAUSE_SECONDS", 0)
    monkeypatch.setattr("dsh_base.storage.files._TRIES", 100)
    monkeypatch.setattr("dsh_base.storage.paths.ON_WINDOWS", True)
    ran = run("forget", "s1", SECRET, "--yes")
    assert ran.status == status and ("may still hold it" in ran.err) == bool(files_holding(tmp_path, SECRET))
    assert SECRET not in run("notes", "s1").out


def test_an_index_that_is_being_built_meanwhile_leaves_no_trace(log, run, tmp_path):
    for _ in range(3):
        log.user(f"{SECRET} {'filler ' * 90_000}")
    forgets = iter([lambda: run("forget", "s1", SECRET, "--yes")])

    def progress(done):
        next(forgets, lambda: None)()

    assert IndexPool(tmp_path).use(log.path, lambda index: index.matches(needles_for(SECRET)), progress) == []
    assert files_holding(tmp_path, SECRET) == []
