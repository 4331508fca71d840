"""The figures of a stored session, whether the plugin was there or not."""

import os
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_hooks.budget.lines import budget_line
from dsh_hooks.flags import rollover_flags
from dsh_hooks.measure import Usage
from dsh_hooks.measure.threshold import Reading, Threshold
from dsh_hooks.measure.view import FRAMING
from dsh_hooks.notebook import Note, Notebook
from dsh_hooks.report import timeline
from dsh_hooks.report.chart import envelope
from dsh_hooks.window.choices import window_flags
from tests.hooks.report.events import open_window, our_message, usage
from tests.support.logs import FORMATS, Log


@pytest.mark.parametrize(("version", "compressed"), FORMATS)
def test_a_transcript_written_without_the_plugin_gives_every_figure(tmp_path, status, version, compressed):
    log = Log(tmp_path / "sessions", version=version, compressed=compressed)
    log.user("Read the logs.")
    open_window(log, 1_000_000, 256_000)
    _, large = log.tool("bash", {"command": "cat big.log"}, "error line\n" * 3000, usage=usage(1000))
    log.assistant("Read.", usage=usage(9000, cached=1000))
    log.fail_compaction()
    log.compact("The logs were read.")
    log.assistant("Going on.", usage=usage(2000, cached=500, output=30))
    found = status()
    expected = {"window": 1_000_000, "threshold": 678_464, "threshold_inferred": True, "peak": 9000, "requests": 3}
    expected |= {"input_tokens": 12_000, "cache_hit_rate": 0.125, "compactions": 1, "rollovers": 0, "warnings": []}
    assert {key: found[key] for key in expected} == expected
    assert (found["used"], found["estimated"]) == (2030 + FRAMING, False)
    assert sum(found["in_view"].values()) == pytest.approx(found["used"], abs=2)
    assert (found["largest"][0]["seq"], found["largest"][0]["source"]) == (large, "tool: bash")
    assert found["largest"][0]["about"].startswith("command: cat big.log → error line")


def test_without_usage_the_figures_are_estimates_and_there_is_no_cache_rate(log, status, run):
    log.user("请把这一段中文读完。" * 200)
    log.assistant("好。", usage={"inputTokens": 0, "outputTokens": 0, "cacheReadTokens": 0})
    found = status()
    assert found["estimated"] and 800 < found["peak"] < 2400
    assert (found["cache_hit_rate"], found["window"], found["threshold"]) == (None, None, None)
    assert "(estimated); the transcript names no window" in run("status", "s1").out


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("compacts", [True, False])
def test_a_budget_line_gives_the_true_threshold_until_the_settings_change(log, status, language, compacts):
    reading = Reading(5000, False, Threshold(307_200, 1_000_000, 76_800, 307_200, "window", compacts=compacts))
    our_message(log, budget=budget_line(reading, language))
    open_window(log, 307_200, 76_800)
    log.assistant("One.", usage=usage(5000))
    log.assistant("Two.", usage=usage(5100))
    assert (status()["threshold"], status()["threshold_inferred"]) == (307_200, False)
    open_window(log, 1_000_000, 256_000)
    assert (status()["threshold"], status()["threshold_inferred"]) == (678_464, True)


def test_a_window_narrowed_by_another_plugin_is_its_own_threshold(log, status):
    open_window(log, 1_000_000, 256_000)
    open_window(log, 307_200, 76_800)
    assert status()["threshold"] == 307_200
    open_window(log, 307_200, 76_800, model="a smaller model")
    assert status()["threshold"] == 307_200 - 76_800 - 65_536


def test_a_compaction_is_a_rollover_if_it_was_asked_for_or_carried_a_brief(log, status):
    log.assistant("Working.")
    log.compact("by DSH")
    log.assistant("Working.")
    log.compact("a brief", provider="dsh-hooks")
    log.tool("_dsh_external_dsh_context_budget_new_window", {}, "Requested.")
    log.compact("asked for by the model")
    log.assistant("Working.")
    log.compact("asked for by the user")
    our_message(log, new_window="[new window: done] A new window is open.")
    assert (status()["compactions"], status()["rollovers"]) == (4, 3)


def test_a_pruned_result_counts_once_and_frees_its_tokens(log, status):
    _, seq = log.tool("bash", {}, "word " * 5000)
    log.prune(seq, "word " * 500)
    found = status()
    assert [item["seq"] for item in found["largest"] if item["source"] == "tool: bash"] == [seq]
    assert found["used"] < found["largest"][0]["tokens"] / 5


def test_large_items_name_their_file_or_command(log, status, run):
    log.tool("write", {"file_path": "/project/src/big.py", "content": "x = 1\n" * 3000}, "Written.")
    log.tool("read", {"file_path": "docs/../README.md"}, "word " * 3000)
    log.tool("bash", {"description": "Run the tests " * 20, "command": "make test"}, "word " * 2000)
    named = [(each["source"], each["file"], each["command"]) for each in status()["largest"][:3]]
    assert named == [
        ("assistant", str(Path("src/big.py")), None),
        ("tool: read", "README.md", None),
        ("tool: bash", None, "make test"),
    ]
    assert [each["path"] for each in status()["files"]] == [str(Path("src/big.py")), "README.md"]
    assert "make test" in run("status", "s1").out


def test_only_the_same_lines_with_the_same_text_count_as_read_again(log, status, run):
    def repeats():
        return [(each["path"], each["unchanged_reads"]) for each in status()["files"]]

    for offset, text in ((1, "old"), (50, "later lines"), (1, "new"), (1, "old")):
        log.tool("read", {"file_path": "a.py", "offset": offset}, text)
    log.tool("edit", {"file_path": "a.py"}, "Edited further down.")
    log.tool("read", {"file_path": "/project/a.py", "offset": 1}, "old")
    for _ in range(2):
        log.tool("read", {"file_path": "missing.py"}, "No such file.", error=True)
        log.tool("bash", {"command": "cat missing.py"}, "No such file.\n[exit code: 1]")
        log.tool("bash", {"command": "cat a.py | wc -l"}, "80")
    assert repeats() == [("a.py", 0)] and "unchanged" not in run("status", "s1").out
    log.tool("read", {"file_path": "./a.py", "offset": 1}, "old")
    for command in ("cat a.py", "sed -n '1,9p' a.py", "head -n 5 'a.py'") * 2:
        log.tool("bash", {"command": command}, "old")
    assert repeats() == [("a.py", 4)] and "read again unchanged 4 times" in run("status", "s1").out


def test_with_no_id_the_folders_latest_conversation_is_taken_and_named(tmp_path, run, monkeypatch):
    (here := tmp_path / "shop").mkdir()
    helper = {"origin": "subagent", "parentSession": "newer"}
    sessions = (("older", here, {}), ("newer", here, {}), ("helper", here, helper), ("elsewhere", here / "api", {}))
    for written, (name, folder, header) in enumerate(sessions):
        os.utime(Log(tmp_path / "sessions", name, cwd=str(folder), **header).path, (written, written))
    monkeypatch.chdir(here)
    assert run("status", "--json").json["session_id"] == "newer"
    for command in (["status"], ["export"], ["report", "--out", "r.html"]):
        assert "using session newer" in run(*command).err
    monkeypatch.chdir(tmp_path)
    ran = run("status")
    assert ran.status == 2 and "No session was started in" in ran.err


def test_waiting_requests_are_shown_and_left_as_they_are(tmp_path, log, status, run):
    now = int(time.time() * 1000)
    rollover_flags(tmp_path).post("s1", {"ts": now, "source": "user"})
    rollover_flags(tmp_path).post("another", {"ts": now})
    window_flags(tmp_path).post("s1", {"ts": now + 1, "window": "300K"})
    shown = run("status", "s1").out
    assert "a rollover, asked for by the user" in shown and "window 300K" in shown
    waiting = [(each["kind"], each["state"], each["window"]) for each in status()["waiting"]]
    assert waiting == [("rollover", "waiting", None), ("window", "waiting", "300K")]
    with rollover_flags(tmp_path).claim("s1"):
        assert "being carried out" in run("status", "s1").out


def test_notes_come_from_the_configured_folder(tmp_path, log, status):
    Notebook(tmp_path / "context-budget/elsewhere").append("s1", Note(ts=1, source="model", text="next: the parser"))
    (tmp_path / "context-budget/config.toml").write_text('[hooks.notes]\nnotesDir = "elsewhere"\n')
    assert (status()["notes"], status()["checkpoint"]) == (1, "next: the parser")


def test_damage_and_a_bad_config_are_warnings_beside_the_figures(tmp_path, log, status):
    log.assistant("One.", usage=usage(700))
    log.write_raw(log.frame(b'{"type":"assistant/message"}\n')[:-6])
    Notebook(tmp_path / "context-budget/notes").append("s1", Note(ts=1, source="user", text="kept"))
    (tmp_path / "context-budget/config.toml").write_text("enabled = maybe\n")
    found = status()
    assert (found["peak"], found["checkpoint"]) == (700, "kept")
    assert "torn tail" in found["warnings"][0] and "config.toml" in found["warnings"][1]


def test_control_characters_never_reach_the_terminal(tmp_path, log, run):
    nasty = "x\x1b[2J\x07\x9b\r\nUpdated"
    log.event("session/title", {"title": nasty})
    open_window(log, 1_000_000, 1000, model=nasty)
    log.tool(nasty, {}, "word " * 100)
    Notebook(tmp_path / "context-budget/notes").append("s1", Note(ts=1, source="user", text=nasty))
    for options in ([], ["--json"]):
        shown = run("status", "s1", *options).out
        assert not set(shown) & set("\x1b\x07\x9b\r")
        assert shown.count("\nUpdated") <= 1


def test_a_log_that_never_compacts_costs_work_in_proportion_to_its_length(log, status, monkeypatch):
    walked, calibrate = [], Usage._calibrate
    monkeypatch.setattr("dsh_hooks.measure.requests._IN_VIEW_PER_REPLY", 10)
    monkeypatch.setattr(Usage, "_calibrate", lambda *args: (walked.append(len(args[0].nodes)), calibrate(*args)))
    for number in range(1, 1001):
        log.assistant("Ten tokens.", usage=usage(14 * number))
    found = status()
    assert sum(walked) < 12 * 1000
    assert (found["used"], found["input_tokens"], found["estimated"]) == (14 * 1001, 14 * 500_500, False)


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=200), st.integers(1, 20))
@settings(derandomize=True)
def test_thinning_a_chart_keeps_the_peak_the_trough_and_the_end(values, columns):
    kept = list(envelope(values, columns))
    drawn = [value for _, value in kept]
    assert (max(drawn), min(drawn), kept[-1][0]) == (max(values), min(values), len(values) - 1)
    assert len(kept) <= 2 * columns + 1


_KEYS = "header config tools system model maxTokens contextWindow usage inputTokens cacheReadTokens outputTokens"
_KEYS += " message content source kind sections name text type error title provider inherited"
_LEAVES = st.none() | st.integers(-1, 10**18) | st.sampled_from(["", "dsh-hooks", "tool-call", "reminder", 0.5, True])
_SHAPES = st.recursive(
    _LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner)
)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(sorted(timeline.Timeline.TYPES)), st.dictionaries(st.sampled_from(_KEYS.split()), _SHAPES)
        ),
        max_size=6,
    )
)
@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
def test_data_of_any_shape_still_gives_an_answer_from_every_command(tmp_path, run, events):
    log = Log(tmp_path / "sessions")
    for type, data in events:
        log.event(type, data, surface=type.endswith(("message", "result")))
    assert run("status", "s1").status == run("report", "s1", "--out", tmp_path / "r.html").status == 0
    assert run("export", "s1", "--full").status == run("usage", "--by", "week").status == 0
