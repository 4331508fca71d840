"""What another window would have cost, and why the cache missed."""

import tomllib

import pytest

from tests.benchmarks.what_if import estimates, read_files, replayed_blindly
from tests.hooks.report.events import open_window, our_message, usage
from tests.support.logs import Log


def grow(log, steps, by, *, model="deepseek-v4-flash"):
    open_window(log, 1_000_000, 256_000, model=model)
    log.user("Work.")
    for step in range(1, steps + 1):
        log.tool("read", {"file_path": "x"}, "text", usage=usage(step * by, cached=(step - 1) * by))
    return log


def what_if(run, sizes, *options):
    return run("usage", "--json", "--what-if", sizes, *options).json


def test_each_row_has_its_window_and_the_keys_of_the_total_and_the_window_that_ran_gives_the_total(log, run):
    grow(log, 200, 2_000)
    found = what_if(run, "128 K, 307,200,30万,Full")
    assert [row.pop("window") for row in found["what_if"]] == [131_072, 307_200, 300_000, "full"]
    assert all(row.keys() == found["total"].keys() for row in found["what_if"])
    assert found["what_if"][-1] | {"key": "total"} == found["total"]
    assert [row["windows"] for row in found["what_if"]] == [4, 2, 2, 1]


def test_a_long_session_is_cheapest_in_a_small_window_and_the_advice_is_a_line_of_config(log, run):
    grow(log, 1_000, 600)
    shown = run("usage", "--what-if", "128K,300K,full").out
    assert "The cheapest is 128K" in shown and "read again" in shown and "costs more" not in shown
    (line,) = (line for line in shown.splitlines() if line.startswith("  default"))
    assert tomllib.loads(line) == {"default": "128K"}


def test_it_says_when_a_smaller_window_costs_more(log, run):
    grow(log, 10, 14_000)
    shown = run("usage", "--what-if", "128K,full").out
    assert "A smaller window costs more here (128K)" in shown and "default = 0" in shown


def test_it_advises_no_window_that_costs_more_than_the_one_that_ran(log, run):
    grow(log, 10, 14_000)
    shown = run("usage", "--what-if", "64K,128K").out
    assert "cost less as it ran" in shown and "default =" not in shown


def test_a_narrowed_window_is_not_taken_for_the_models_own(log, run):
    open_window(log, 307_200, 76_800, model="gpt-5")
    our_message(log, **{"dsh_hooks/budget threshold=257664 band=0 full=400000": "[context] …"})
    for sizes in (range(10_000, 260_000, 10_000), range(20_000, 60_000, 10_000)):
        for size in sizes:
            log.tool("read", {"file_path": "x"}, "text", usage=usage(size, cached=size - 10_000))
        log.compact("a summary")
    narrow, full = what_if(run, "300K,full")["what_if"]
    assert narrow | {"key": "full", "window": "full"} != full


def test_without_a_price_none_is_called_the_cheapest(log, run):
    grow(log, 10, 14_000, model="homemade")
    assert "None can be called the cheapest" in run("usage", "--what-if", "128K,full").out


def test_it_keeps_to_the_session_and_the_days_and_leaves_out_what_a_fork_inherited(root, run):
    parent = grow(Log(root, "parent"), 10, 1_000)
    parent.fork("fork").assistant("Done.", usage=usage(11_000))
    grow(Log(root, "later", created_at=1_790_000_000_000), 3, 1_000)
    for options, requests in ([[], 14], [["parent"], 11], [["--since", "2026-01-01"], 3]):
        found = what_if(run, "128K", *options)
        assert found["what_if"][0]["requests"] == found["total"]["requests"] == requests


@pytest.mark.parametrize(
    "sizes", ["", "huge", "128", "128K,2K", "128,000,256,000", ",".join(f"{n}K" for n in range(100, 140))]
)
def test_wrong_sizes_are_refused(run, sizes):
    with pytest.raises(SystemExit):
        run("usage", "--what-if", sizes)


def test_the_estimate_is_near_a_real_run_in_the_other_window(tmp_path):
    runs = {window: read_files(tmp_path / window, window, 40, heeds=False) for window in ("48K", "full")}
    real = [totals.input_tokens for _, totals in runs.values()]
    assert real[0] < 0.6 * real[1]
    for own, (home, _) in enumerate(runs.values()):
        guessed = estimates(home, runs)
        assert guessed == pytest.approx(real, rel=0.15) and guessed[own] == pytest.approx(real[own], rel=0.02)
    assert replayed_blindly(runs["48K"][0], 48 * 1024) == pytest.approx(real[0], rel=0.15)


def test_the_largest_misses_are_named_with_their_causes(tmp_path, log, run, status):
    def reply(tokens, cached=0):
        return log.tool("read", {"file_path": "x"}, "text", usage=usage(tokens, cached=cached))[1]

    def header(**changed):
        log.event("request/header", {"header": {"config": {"model": changed.pop("model", "a")}, **changed}})

    header()
    log.system("Be brief.")
    reply(10_000)
    result = reply(11_000, 10_000)
    changes = [
        lambda: None,
        lambda: setattr(log, "time", log.time + 3 * 3_600_000),
        lambda: log.prune(result, "t"),
        lambda: log.system("Be thorough."),
        lambda: header(tools=[{"name": "new"}]),
        lambda: header(model="b", tools=[{"name": "new"}]),
        lambda: log.compact("a summary"),
    ]
    for number, change in enumerate(changes, 12):
        change()
        reply(number * 1_000, 64)
    causes = [miss["cause"] for miss in status()["cache_misses"]]
    assert causes == ["window", "model", "tools", "system", "pruning", "pause", None]
    assert "a change of model" in run("status", "s1").out
    run("report", "s1", "--out", tmp_path / "page.html")
    assert "a pause of 3 hours" in (tmp_path / "page.html").read_text("utf-8")


def test_a_provider_that_reports_no_cache_has_no_misses(log, status):
    for tokens in (10_000, 20_000):
        log.assistant("Done.", usage={"inputTokens": tokens})
    assert status()["cache_misses"] == []
