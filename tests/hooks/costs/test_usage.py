"""`usage` and `sessions`: totals over a home, their prices and their cache."""

import json
import shutil
import sys
from datetime import datetime, timedelta

import pytest

from dsh_hooks.notebook import Handoff, Note, Notebook, enclose
from dsh_hooks.transcripts import log as log_module
from tests.hooks.report.events import open_window, usage
from tests.support.logs import FORMATS, Log
from tests.support.rig import cli

FIGURES = ("requests", "input_tokens", "cached_tokens", "output_tokens")


@pytest.fixture
def totals(run):
    return lambda *options: run("usage", "--json", *options).json


@pytest.fixture
def root(tmp_path):
    return tmp_path / "sessions"


def inputs(found):
    return {row["key"]: row["input_tokens"] for row in found["rows"]}


def spend(log, tokens, *, model=None, at=None, **counts):
    if model:
        open_window(log, 100_000, 1000, model=model)
    if at:
        log.time = int(datetime.fromisoformat(str(at)).timestamp() * 1000)
    log.assistant("Done.", usage=usage(tokens, **counts))
    return log


def configure(home, text):
    (home / "context-budget").mkdir(exist_ok=True)
    (home / "context-budget/config.toml").write_text(text, encoding="utf-8")


@pytest.mark.parametrize(("version", "compressed"), FORMATS)
def test_a_fork_counts_only_its_own_part_in_every_format(root, totals, status, version, compressed):
    parent = spend(Log(root, "parent", version=version, compressed=compressed), 1000, model="m", cached=400)
    parent.compact("a summary")
    fork = spend(parent.fork("fork"), 200)
    spend(fork.fork("grandchild"), 30)
    (row,) = totals()["rows"]
    assert (row["input_tokens"], row["cached_tokens"], row["summariser_calls"], row["models"]) == (1230, 400, 1, ["m"])
    (child,) = row["subagents"]
    assert (child["input_tokens"], child["forked_from"], child["subagents"][0]["input_tokens"]) == (230, "parent", 30)
    assert (status("grandchild")["requests"], status("grandchild")["inherited_requests"]) == (3, 2)


def test_the_figures_are_those_of_status_also_where_the_provider_gave_no_count(log, totals, status, run):
    for text in ("word " * 900, "字" * 700):
        log.user(text)
        log.assistant("Interrupted.")
        spend(log, 3000, cached=1000)
        assert [totals()["total"][key] for key in FIGURES] == [status()[key] for key in FIGURES]
    assert totals()["total"]["input_tokens"] > 9000
    assert "2 requests is estimated" in run("usage").out


def test_a_brief_is_no_summariser_call(log, totals):
    spend(log, 1000).compact("a brief", provider="dsh-hooks")
    assert totals()["total"]["summariser_calls"] == 0


def test_a_subagent_counts_in_its_parents_folder_and_alone_once_the_parent_is_gone(root, totals):
    parent = spend(Log(root, "parent", cwd="/shop"), 100)
    spend(Log(root, "helper", cwd="/tmp", parentSession="parent", origin="subagent"), 20)
    spend(Log(root, "branch", cwd="/shop/api", parentSession="parent", isSeeded=True), 3)
    assert inputs(totals()) == {"parent": 120, "branch": 3}
    assert inputs(totals("--by", "folder")) == {"/shop": 120, "/shop/api": 3}
    assert totals("--folder", "/shop/")["total"]["input_tokens"] == 123
    shutil.rmtree(parent.path.parent)
    assert inputs(totals()) == {"helper": 20, "branch": 3}


def test_a_copied_session_counts_once_and_two_sessions_with_one_id_count_both(root, totals):
    log = spend(Log(root, "main", cwd="/a"), 100)
    shutil.copytree(log.path.parent.parent, root / "--a-copy--")
    spend(log, 20)
    spend(Log(root, "main", cwd="/b", created_at=1_800_000_000_000), 3)
    assert [row["input_tokens"] for row in totals()["rows"]] == [120, 3]


def test_sessions_that_name_each_other_as_parent_still_count_once(root, totals):
    spend(Log(root, "a", parentSession="b", origin="subagent"), 100)
    spend(Log(root, "b", parentSession="a", origin="subagent"), 20)
    found = totals()
    assert sum(inputs(found).values()) == found["total"]["input_tokens"] == 120


def test_a_chain_is_shown_only_for_a_handoff_that_was_really_made(tmp_path, root, totals):
    note = Note(ts=1, source="model", text="done", handoff=Handoff("a" * 16, "go on", chain=("first",)))
    Notebook(tmp_path / "context-budget/notes").append("second", note)
    for name, token in (("third", "a" * 16), ("typed", "b" * 16)):
        log = Log(root, name)
        log.user(enclose("go on", token, "second"))
        spend(log, 10)
    assert {row["key"]: row["chain"] for row in totals()["rows"]} == {"third": ["first", "second"], "typed": []}


def test_each_request_counts_on_its_own_day_and_for_its_own_model(log, totals):
    spend(log, 1, model="small", at="2026-02-28 23:59")
    spend(log, 20, at="2026-03-01 00:01")
    spend(log, 300, model="large", at="2026-03-02 12:00")
    assert inputs(totals("--by", "day")) == {"2026-02-28": 1, "2026-03-01": 20, "2026-03-02": 300}
    assert inputs(totals("--by", "Week")) == {"2026-02-23": 21, "2026-03-02": 300}
    assert inputs(totals("--by", "month")) == {"2026-02": 1, "2026-03": 320}
    assert list(inputs(totals("--by", "model")).items()) == [("large", 300), ("small", 21)]
    assert inputs({"rows": totals("--breakdown")["rows"][0]["by_model"]}) == {"small": 21, "large": 300}
    for day in ("2026-03-01", "20260301", "2026/3/1", " 2026-3-01 "):
        assert inputs(totals("--since", day)) == {"s1": 320}
    assert inputs(totals("--since", "2026-03-01", "--until", "2026-03-01")) == {"s1": 20}


def test_days_can_be_counted_back_from_today(log, totals):
    for days, tokens in ((7, 1), (6, 20), (1, 300), (0, 4000)):
        spend(log, tokens, at=datetime.now() - timedelta(days))
    found = [totals("--since", day)["total"]["input_tokens"] for day in ("7d", "1 week", "Yesterday", "today")]
    assert found == [4320, 4320, 4300, 4000]


def test_cached_totals_follow_a_change_of_time_zone(tmp_path, log, monkeypatch):
    spend(log, 1, at="2026-03-01 18:10Z")
    spend(log, 20, at="2026-03-01 18:20Z")
    found = []
    for zone in ("UTC0", "NPT-5:45"):
        monkeypatch.setenv("TZ", zone)
        found.append(inputs(json.loads(cli(tmp_path, "usage", "--by", "day", "--json").stdout)))
    assert found == [{"2026-03-01": 21}, {"2026-03-01": 1, "2026-03-02": 20}]


def test_wrong_days_are_refused_and_an_empty_answer_says_so(log, run, totals, capsys):
    assert "No requests" in run("usage").out and totals()["total"]["input_tokens"] == 0
    assert "is after" in run("usage", "--since", "2026-03-02", "--until", "2026-03-01").err
    with pytest.raises(SystemExit):
        run("usage", "--since", "2026-02-30")
    assert "such as 2026-03-01" in capsys.readouterr().err


def test_prices_give_a_cost_and_a_model_without_one_is_named(tmp_path, log, totals, run):
    open_window(log, 100_000, 1000, model="GLM-4.6")
    counts = {"inputTokens": 10**6, "cacheReadTokens": 10**7, "cacheWriteTokens": 10**5, "outputTokens": 10**4}
    log.assistant("Done.", usage=counts)
    log.event("compaction/summary", {"model": "cheap", "usage": usage(2 * 10**6, cached=10**6, output=0)})
    assert totals()["total"]["cost"] is None and "COST" not in run("usage").out
    prices = '[prices]\ncurrency = "¥"\ncheap = {input = 1, output = 1}\n'
    configure(tmp_path, prices + '[prices.glm-4.6]\ninput = 2\ncached = "0.5"\ncache_write = 3\noutput = 100\n')
    assert totals()["total"]["cost"] == pytest.approx(2 + 5 + 0.3 + 1 + 2)
    spend(log, 1000, model="other")
    assert totals()["total"]["unpriced_models"] == ["other"]
    assert "¥10.30+" in run("usage").out and "no price for other" in run("usage").out


@pytest.mark.parametrize("entry", ["{input = 1, ouput = 2}", "{input = -1, output = 2}", "{input = 1}", "3"])
def test_a_wrong_price_is_named_and_the_tokens_are_still_shown(tmp_path, log, totals, entry):
    spend(log, 1000, model="m")
    configure(tmp_path, f"[prices]\nm = {entry}\n")
    found = totals()
    assert (found["total"]["input_tokens"], found["total"]["cost"]) == (1000, None)
    assert "prices.m" in found["warnings"][0]


def test_a_second_run_reads_only_what_was_appended(root, totals, monkeypatch):
    spend(Log(root, "idle"), 100, model="m")
    busy = spend(Log(root, "busy"), 100, model="m")
    totals()
    reads = []
    read_chunks = log_module.read_chunks

    def watched(path, mark, stop):
        reads.append((path, mark.offset))
        return read_chunks(path, mark, stop)

    monkeypatch.setattr(log_module, "read_chunks", watched)
    assert inputs(totals()) == {"idle": 100, "busy": 100} and reads == []
    size = busy.path.stat().st_size
    spend(busy, 20)
    assert inputs(totals("--by", "model")) == {"m": 220} and reads == [(busy.path, size)]


def test_the_cache_never_gives_a_stale_or_damaged_answer(tmp_path, root, log, totals):
    spend(log, 100)
    whole = spend(log, 20).path.read_bytes()
    log.path.write_bytes(whole[:-5])
    assert inputs(totals()) == {"s1": 100} and "torn tail" in totals()["warnings"][0]
    log.path.write_bytes(whole)
    assert inputs(totals()) == {"s1": 120} and totals()["warnings"] == []
    for requests in (1, 9):  # a shorter and then a longer session in its place
        log = Log(root)
        for _ in range(requests):
            spend(log, 7)
        assert inputs(totals()) == {"s1": 7 * requests}
    (cached,) = (tmp_path / "context-budget/cache/usage").glob("*/index")
    cached.write_bytes(cached.read_bytes().replace(bytes([63]), bytes([64])))
    assert inputs(totals()) == {"s1": 63}
    shutil.rmtree(log.path.parent)
    assert inputs(totals()) == {} and not cached.exists()


def test_an_unreadable_session_and_a_cache_that_cannot_be_written_are_warnings(tmp_path, root, totals):
    spend(Log(root, "a"), 100)
    spend(Log(root, "b"), 20)
    Log(root, "junk").path.write_bytes(b"junk")
    (tmp_path / "context-budget").mkdir()
    (tmp_path / "context-budget/cache").write_text("a file in the way")
    found = totals()
    assert found["total"]["input_tokens"] == 120
    assert ["cached" in found["warnings"][0], "junk" in found["warnings"][1], len(found["warnings"])] == [True, True, 2]


def test_a_narrow_terminal_gets_a_table_that_fits(root, run, monkeypatch):
    log = Log(root, "session-3fa9c2d1-0000-4000-8000-000000000000", cwd="/a/very/long/path" * 9)
    log.event("session/title", {"title": "A long title\x1b[2J " * 9})
    spend(log, 123_456_789, model="m").compact("a summary")
    assert log.id in run("usage").out and "123,456,789" in run("usage").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    for by, name in (("session", "3fa9c2d1 "), ("folder", "long/path ")):
        row = run("usage", "--by", by).out.splitlines()[2]
        assert len(row) <= 80 and name in row and "123M" in row and "\x1b" not in row


def test_sessions_shows_tokens_and_filters_by_folder(tmp_path, root, run, monkeypatch):
    (tmp_path / "shop/api").mkdir(parents=True)
    for name, folder in (("top", "shop"), ("below", "shop/api"), ("beside", "shop-2")):
        spend(Log(root, name, cwd=str(tmp_path / folder)), 12_300, output=45)
    monkeypatch.chdir(tmp_path / "shop")
    for options, expected in ([[], {"top", "below"}], [["api"], {"below"}], [["../shop-2"], {"beside"}]):
        listed = run("sessions", "--json", "--folder", *options).json["sessions"]
        assert {each["session_id"] for each in listed} == expected
    assert (listed[0]["input_tokens"], listed[0]["output_tokens"]) == (12_300, 45)
    assert "12.3k" in run("sessions").out
    assert "No session was started in" in run("sessions", "--folder", "nowhere").out
