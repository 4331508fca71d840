"""`dsh-hooks sessions`, `search` and `read`."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest

from dsh_hooks.cli import main, output, search
from tests.support.logs import Log

HOSTILE = "word \x1b[2J\x1b]0;title\x07\r\x9b\u202e end"


@pytest.fixture
def run(tmp_path, capsys):
    def run(*argv):
        status = main(["--home", str(tmp_path), *argv])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in argv else out, err

    return run


def test_search_covers_the_whole_home_unless_a_session_is_named(root, run):
    seq = Log(root, "alpha", version=0).user("The Word")
    Log(root, "beta", cwd="/other", compressed=False).user("word")
    assert [hit["session_id"] for hit in run("search", "word", "--json")[1]["hits"]] == ["alpha", "beta"]
    status, found, _ = run("search", "word", "--session", "al", "--json")
    [hit] = found["hits"]
    assert (status, found["warnings"]) == (0, [])
    assert hit.items() >= {"seq": seq, "type": "user/message", "state": "current", "snippet": "The Word"}.items()


def test_the_exit_status_tells_no_hits_from_an_error(log, run):
    assert run("search", "absent") == (
        1,
        "No hits in 1 session.\nTo find its words in any order and form, add --match ranked\n",
        "",
    )
    status, out, err = run("search", "absent", "--session", "nobody")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "'nobody'" in err


def test_a_mistyped_home_is_an_error_and_not_an_empty_result(tmp_path, run):
    status, _, err = run("search", "word", "--home", str(tmp_path / "typo"))
    assert status == 2
    assert "typo" in err
    assert not (tmp_path / "typo").exists()


def test_no_hits_come_with_what_was_not_read(root, log, run):
    log.write_raw(b"\x28\xb5")
    Log(root, "future", version=9)
    status, _, err = run("search", "word")
    assert status == 1
    assert "torn tail" in err
    assert "format v9" in err


def test_the_printed_cursor_gives_the_next_page(log, run):
    for text in ("word one", "word two"):
        log.user(text)
    out = run("search", "word", "--limit", "1")[1]
    assert "1 of 2 hits" in out
    assert "word one" in run("search", "word", "--cursor", out.split()[-1])[1]


@pytest.mark.parametrize("command", [["search", "word"], ["read", "word"], ["sessions"]], ids=lambda argv: argv[0])
def test_control_characters_never_reach_the_terminal(root, run, command, capsys, tmp_path):
    log = Log(root, HOSTILE, cwd=HOSTILE)
    log.event("session/title", {"title": HOSTILE})
    log.tool(HOSTILE, {}, HOSTILE)
    for form in ([], ["--json"]):
        assert main(["--home", str(tmp_path), *command, *form]) == 0
        out = capsys.readouterr().out
        assert "[2J" in out
        assert out.replace("\n", "").isprintable()


def test_a_terminal_gets_the_match_highlighted(log, run, monkeypatch):
    log.user("a Word here")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "a \x1b[1;31mWord\x1b[0m here" in run("search", "word")[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run("search", "word")[1]


def test_a_terminal_gets_progress_on_slow_work(log, run, monkeypatch):
    monkeypatch.setattr(output, "_DELAY_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    assert run("search", "word")[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Reading transcripts" in run("search", "word")[2]


def test_search_knows_our_tools_by_the_configured_prefix(tmp_path, log, run):
    log.tool("x_history_search", {"query": "word"}, "word")
    assert run("search", "word")[0] == 0
    (tmp_path / "context-budget" / "config.toml").write_bytes(b'\xef\xbb\xbftool_prefix = "x_"\r\n')
    assert run("search", "word")[0] == 1


def test_read_prints_whole_events_under_an_outline(log, run):
    log.user("x" * 50_000)
    log.compact("gist")
    last = log.user("latest")
    out = run("read", "s")[1]
    assert out.startswith(f"window 1: seq 0 to 5\nwindow 2: seq 6 to {last}\n")
    assert "x" * 50_000 in out
    page = run("read", "s", "--from", "2", "--limit", "1", "--json")[1]
    assert ([event["text"] for event in page["events"]], page["next_seq"]) == (["gist"], last)
    assert run("read", "s", "--from", "1,000")[:2] == (1, f"No text there. The session's last seq is {last}.\n")


def test_sessions_lists_a_moved_root_with_titles(tmp_path, run):
    Log(tmp_path / "moved", "父 a/b").event("session/title", {"title": "Tidy up"})
    assert "No sessions" in run("sessions")[1]
    [session] = run("sessions", "--sessions-dir", str(tmp_path / "moved"), "--json")[1]["sessions"]
    assert (session["session_id"], session["title"], session["cwd"]) == ("父 a/b", "Tidy up", "/project")


def test_search_imports_neither_the_bus_nor_rich(tmp_path, log):
    code = "import sys; from dsh_hooks.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    argv = [sys.executable, "-c", code, "--home", tmp_path, "search", "word"]
    modules = set(subprocess.run(argv, capture_output=True, text=True, check=True).stdout.split())
    assert "dsh_hooks.history.index" in modules
    assert not modules & {"anyio", "asyncio", "rich", "dsh_realms"}


def test_the_output_is_utf8_whatever_the_code_page(tmp_path, log):
    log.user("之后出现超时")
    command = [sys.executable, "-m", "dsh_hooks", "--home", tmp_path, "search", "超时"]
    assert "超时".encode() in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})


def test_ranked_hits_are_marked_and_exact_search_keeps_its_json(log, run):
    log.user("gateway timeout")
    log.user("the timeout of the gateway")
    [exact] = run("search", "gateway timeout", "--json")[1]["hits"]
    both = run("search", "gateway timeout", "--match", "AUTO", "--json")[1]["hits"]
    assert "ranked" not in exact and [hit["ranked"] for hit in both] == [False, True]
    status, out, _ = run("search", "gateways", "--match", "ranked", "--limit", "1")
    assert status == 0 and "  ranked\n" in out and "1 of 2 hits in 1 session, best first" in out
    assert run("search", "zebra", "--match", "ranked") == (1, "No hits in 1 session.\n", "")


def test_progress_goes_on_through_the_building_of_the_ranked_index(log, run, monkeypatch):
    for number in range(500):
        log.user(f"word {number}")
    totals, done = [], []
    monkeypatch.setattr(search, "progress_bar", lambda total: totals.append(total) or nullcontext(done.append))
    run("search", "words", "--match", "ranked")
    assert done == sorted(done) and [done[-1]] == totals
    assert any(totals[0] / 2 < each < totals[0] for each in done)


def test_notes_are_searched_when_asked_for_and_pointed_to_otherwise(log, run):
    assert run("pin", log.id, "The freeze starts on Friday.")[0] == 0
    status, out, _ = run("search", "freeze")
    assert status == 1 and "It is in 1 note: add --types note" in out
    status, found, err = run("search", "freeze", "--json")
    assert (status, found["hits"]) == (1, []) and "--types note" in err
    assert "note #1  by user  pin" in run("search", "freeze", "--types", "note")[1]
    [hit] = run("search", "friday freezes", "--types", "note", "--match", "ranked", "--json")[1]["hits"]
    assert hit.items() >= {"seq": None, "type": "note", "note": 1, "source": "user"}.items()


def test_read_selects_by_type_and_tells_reasoning_from_the_answer(log, run):
    log.user("Which port?")
    log.tool("bash", {"command": "ss -l"}, "listening")
    log.assistant("It is 8443.", reasoning="The output shows it.")
    out = run("read", log.id, "--types", "user,assistant")[1]
    assert "Which port?" in out and "listening" not in out
    assert "[reasoning]\nThe output shows it.\n[answer]\nIt is 8443.\n" in out
    [event] = run("read", log.id, "--types", "assistant", "--json")[1]["events"]
    assert [event["text"][start:end] for start, end in event["reasoning"]] == ["The output shows it."]
    status, _, err = run("read", log.id, "--types", "note")
    assert status == 2 and "dsh-hooks notes" in err
