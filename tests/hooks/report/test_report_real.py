"""What the commands say of sessions that the real DSH ran agrees with what its provider saw."""

from functools import partial

import pytest

from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, WebDsh, call, say
from tests.hooks.report.workday import work
from tests.support.commands import run_command


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    return work(tmp_path_factory.mktemp("day"))


@pytest.fixture
def ask(day, capsys):
    return partial(run_command, capsys, day.home)


def test_usage_totals_what_the_provider_served_and_nothing_twice(day, ask):
    steps = day.model.steps()
    accepted, _ = day.model.summaries  # DSH rejects the second summary as no shorter, and logs no count for it
    for by in ("session", "folder", "day", "model"):
        found = ask("usage", "--by", by, "--json").json
        total = found["total"]
        assert (total["requests"], total["summariser_calls"]) == (len(steps), 1)
        assert found["warnings"] == []
        assert total["input_tokens"] == sum(step.prompt_tokens for step in steps)
        assert total["cached_tokens"] == sum(step.cached_tokens for step in steps)
        assert total["summariser_input_tokens"] == accepted.prompt_tokens
        assert total["output_tokens"] + 2 * total["summariser_output_tokens"] == day.model.totals.output_tokens
        assert sum(row["input_tokens"] for row in found["rows"]) == total["input_tokens"]


def test_usage_puts_subagents_under_their_parent_and_shows_a_successors_chain(day, ask):
    rows = {row["session_id"]: row for row in ask("usage", "--json").json["rows"]}
    assert list(rows) == ["fix-parser", "invoices", "tax-rates"]
    own = {each: sum(step.prompt_tokens for step in day.model.steps(each)) for each in ["fix-parser", *day.helpers]}
    assert rows["fix-parser"]["input_tokens"] == sum(own.values())
    helpers = [(row["session_id"], row["input_tokens"]) for row in rows["fix-parser"]["subagents"]]
    assert helpers == [(each, own[each]) for each in day.helpers]
    assert rows["tax-rates"]["chain"] == ["invoices"]
    assert "continues invoices" in ask("usage").out
    listed = {each["session_id"]: each["input_tokens"] for each in ask("sessions", "--json").json["sessions"]}
    assert own.items() <= listed.items()


def test_status_finds_the_folders_session_and_the_file_that_was_read_twice(day, ask, monkeypatch):
    monkeypatch.chdir(day.home.parent / "shop")
    ran = ask("status", "--json")
    assert "fix-parser" in ran.err
    assert [each["file"] for each in ran.json["largest"] if each["source"] == "tool: read"] == ["parser.py"] * 3
    uses = [(each["path"], each["reads"], each["changes"], each["unchanged_reads"]) for each in ran.json["files"]]
    assert uses == [("parser.py", 3, 1, 1), ("CHANGES.md", 0, 1, 0)]
    assert "seq 2000" in [each["command"] for each in ask("status", "invoices", "--json").json["largest"]]


def test_export_tells_the_session_in_order(ask):
    document = ask("export", "fix-parser").out
    expected = [
        "## Files changed\n\n- `parser.py`\n- `CHANGES.md`\n",
        "> The parser crashes on an empty row. Fix it.",
        "- **read** `parser.py`\n- **bash** `python3 -c",
        "parser.column_3([])'` → **failed** (exit code: 1)",
        "→ ok\n\n**Answer**\n\n> Fixed: `column_3` now accepts an empty row.",
        "**Window 2 begins here**",
        "after a compaction: DSH compacted by itself.",
        "> Shorter: it splits rows.",
    ]
    places = [document.index(each) for each in expected]
    assert places == sorted(places)
    full = ask("export", "fix-parser", "--full").out
    for detail in ("The second run printed nothing.", "IndexError", "Earlier work, summarised."):
        assert detail in full and detail not in document
    rolled = ask("export", "invoices").out
    assert "after a rollover" in rolled and "> The invoices are counted. Next: the tax rates." in rolled


def test_the_page_has_what_each_window_began_with(day, ask, tmp_path):
    ask("report", "invoices", "--out", tmp_path / "r.html")
    kept = (tmp_path / "r.html").read_text("utf-8").partition('id="kept"')[2].partition("</section>")[0]
    assert "with no summariser" in kept and "The invoices are counted." in kept


def test_status_agrees_with_the_provider_and_the_budget_line(tmp_path, run, status):
    install(tmp_path)
    model = ScriptedModel()
    model.queue(say("word " * 16_000), call("context_new_window", checkpoint="next: the parser"))
    small = {"window": 40_000, "max_tokens": 2000, "compaction": {"headroomTokens": 8000}}
    with Dsh(tmp_path, tmp_path / "work", model, **small) as dsh:
        dsh.run("Write at length.")
        dsh.run("Go on.")
        assert run("rollover", "main").status == 0
        found, steps = status("main"), model.steps()
    assert "compaction at 30,000" in steps[0].tail
    assert (found["threshold"], found["threshold_inferred"]) == (30_000, False)
    assert (found["requests"], found["peak"]) == (3, max(step.prompt_tokens for step in steps))
    assert found["cached_tokens"] == sum(step.cached_tokens for step in steps) > 0
    assert (found["reminders"], found["rollovers"], found["checkpoint"]) == (1, 1, "next: the parser")
    assert [each["kind"] for each in found["waiting"]] == ["rollover"]


@pytest.mark.shell
def test_branches_of_the_web_ui_count_once_and_calls_inside_code_are_exported(tmp_path, run):
    model = ScriptedModel()
    program = 'await tools.write({file_path: "b.txt", content: "x"});'
    program += 'await tools.bash({command: "exit 3", description: "x"})'
    with WebDsh(tmp_path, tmp_path / "work", model) as dsh:
        sessions = [dsh.create_session("ptc", session="coder")]
        model.queue(call("run_code", description="Write and fail", code=program), session="coder")
        dsh.run("Do it in code.", "coder")
        for _ in range(2):
            sessions.append(dsh.fork(sessions[-1]))
            dsh.run("Try another way.", sessions[-1])
    rows = [(row["session_id"], row["input_tokens"]) for row in run("usage", "--json").json["rows"]]
    assert rows == [(each, sum(step.prompt_tokens for step in model.steps(each))) for each in sessions]
    document = run("export", "coder").out
    assert "## Files changed\n\n- `b.txt`" in document and "`exit 3` → **failed** (exit code: 3)" in document
