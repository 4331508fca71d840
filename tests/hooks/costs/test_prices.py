"""Money with no set-up: each request at the list price of its model and its time."""

import os
import re
import socket
import subprocess
import sys
from datetime import datetime
from itertools import product

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers

from dsh_hooks.costs.published import PriceList
from dsh_hooks.costs.tally import TIERS, Spent, tier_of
from tests.hooks.report.events import usage
from tests.support.hooks import write_config
from tests.support.logs import Log

MILLION = 10**6
OFF_PEAK = "2026-12-16 12:00Z"


def spend(log, at=OFF_PEAK, *, model="deepseek-v4-flash", provider="deepseek-official", tokens=None):
    log.time = int(datetime.fromisoformat(at).timestamp() * 1000)
    log.event("request/header", {"header": {"config": {"provider": provider, "model": model}}})
    log.assistant("Done.", usage=tokens or usage(2 * MILLION, cached=MILLION, output=MILLION))
    return log


def cost(run):
    return run("usage", "--json").json["total"]["cost"]


@pytest.mark.parametrize(
    ("at", "dollars"),
    [
        (OFF_PEAK, 0.003 + 0.15 + 0.60),
        ("2026-12-16 02:00Z", 2 * (0.003 + 0.15 + 0.60)),
        ("2026-12-16 09:59Z", 2 * (0.003 + 0.15 + 0.60)),
        ("2026-12-19 02:00Z", 0.003 + 0.15 + 0.60),  # a Saturday
        ("2026-06-01 02:00Z", 0.0028 + 0.14 + 0.28),  # before there were peak hours
    ],
)
def test_deepseek_is_priced_by_the_hour_and_the_day_with_no_network(log, run, monkeypatch, at, dollars):
    monkeypatch.setattr(socket, "socket", None)
    spend(log, at)
    assert cost(run) == cost(run) == pytest.approx(dollars)  # the second time from the cache


def test_a_large_request_pays_its_tier_and_a_small_one_beside_it_does_not(log, run):
    for size in (100_000, 300_000):
        spend(log, "2026-06-01 12:00Z", model="gemini-2.5-pro", provider="google", tokens=usage(size, output=0))
    assert cost(run) == pytest.approx(0.1 * 1.25 + 0.3 * 2.5)


def test_the_slots_split_at_every_tier_of_the_list():
    def prices(model):
        return [each.prices for each in model.prices] if isinstance(model.prices, list) else [model.prices]

    rates = [
        rate
        for seller in providers
        for model in seller.models
        for each in prices(model)
        for rate in vars(each).values()
    ]
    starts = {tier.start for rate in rates for tier in getattr(rate, "tiers", ())}
    assert starts and all(any(abs(start - ours) <= 1 for ours in TIERS) for start in starts)


def test_what_is_read_from_the_cache_is_what_the_package_works_out_for_every_model_of_some_providers(tmp_path):
    sellers = [each for each in providers if each.id in ("anthropic", "google", "openai", "x-ai", "moonshotai")]
    named = [(seller.id, model.id) for seller in sellers for model in seller.models if model.is_match(model.id)]
    first, second, moment = PriceList(tmp_path), PriceList(tmp_path), datetime.fromisoformat(OFF_PEAK)
    priced = [each for each in named if (found := first.find(*each)) and found.periods[-1].by_tier[0]]
    assert len(priced) > 100
    for (provider, model), size in product(priced, (10_000, 300_000)):
        price = second.find(provider, model).price(int(moment.timestamp() * 1000), tier_of(size))
        used = Usage(input_tokens=size, cache_read_tokens=5_000, output_tokens=700)
        theirs = calc_price(used, model, provider_id=provider, genai_request_timestamp=moment)
        assert price.of(Spent(1, size, 5_000, 0, 700)) == pytest.approx(float(theirs.total_price)), model


def test_a_model_with_no_price_or_on_a_local_runner_is_marked_and_never_free(root, run, status):
    spend(spend(Log(root, "mixed")), model="homemade-7b")
    spend(Log(root, "local"), provider="ollama")
    rows = {row["key"]: (row["cost"], row["unpriced_models"]) for row in run("usage", "--json").json["rows"]}
    assert rows == {"mixed": (pytest.approx(0.753), ["homemade-7b"]), "local": (None, ["deepseek-v4-flash"])}
    assert "$0.7530+" in run("status", "mixed").out and "no price for homemade-7b" in run("status", "mixed").out
    assert re.search(r"local .* \? ", run("sessions").out) and status("local")["cost"] is None


@pytest.mark.parametrize("provider", ["my-gateway", "openai-compatible"])
def test_a_gateway_gets_the_makers_price(log, run, provider):
    spend(log, provider=provider)
    assert cost(run) == pytest.approx(0.753)


def test_a_reply_that_was_stopped_before_its_count_is_not_billed_as_all_new(log, run):
    spend(log, tokens=usage(300_000, cached=290_000))
    before = cost(run)
    log.assistant("Stopp")
    assert cost(run) - before == pytest.approx(0.3 * 0.003, rel=0.1)


def test_a_count_that_is_absurd_counts_as_none(log, run):
    spend(log, tokens={"inputTokens": 10**400}).assistant("No count.")
    assert run("usage", "--json").json["total"]["estimated_requests"] == 2


def test_the_users_prices_win_and_another_currency_is_not_mixed_with_dollars(tmp_path, log, run):
    spend(spend(log), model="mine")
    write_config(tmp_path, '[prices]\ncurrency = "USD"\nmine = {input = 1, output = 1}')
    assert cost(run) == pytest.approx(3.753) and "config.toml and from list prices" in run("usage").out
    write_config(tmp_path, '[prices]\ncurrency = "¥"\nmine = {input = 1, output = 1}')
    assert "¥3.00+" in run("usage").out and run("usage", "--json").json["prices_as_of"] is None
    write_config(tmp_path, '[prices]\ncurrency = "¥"\ndeepseek-v4-flash = {input = 2, output = 1}')
    assert cost(run) == 5


def test_every_command_gives_one_cost_with_the_subagents_and_says_what_it_rests_on(tmp_path, root, run, status):
    spend(Log(root, "parent"))
    spend(Log(root, "helper", parentSession="parent", origin="subagent"))
    spend(Log(root, "other"))
    listed = {each["session_id"]: each["cost"] for each in run("sessions", "--json").json["sessions"]}
    alone = run("usage", "parent", "--json").json["total"]["cost"]
    assert listed["parent"] == status("parent")["cost"] == alone == pytest.approx(2 * listed["helper"])
    run("report", "parent", "--out", tmp_path / "page.html")
    shown = [run(*command) for command in (["usage"], ["status", "parent"], ["sessions"])]
    for text in (*(each.out + each.err for each in shown), (tmp_path / "page.html").read_text("utf-8")):
        assert "$1.51" in text and re.search(r"estimates, from list prices as of 20\d\d-\d\d-\d\d", text)


def test_a_copied_home_keeps_each_sessions_date_and_place(root, run):
    for name, at, copied in (("old", "2026-03-01 12:00Z", 2e9), ("new", "2026-04-01 12:00Z", 1.9e9)):
        os.utime(spend(Log(root, name), at).path, (copied, copied))
    assert re.findall(r"(old|new) +(2026-0\d)", run("sessions").out) == [("new", "2026-04"), ("old", "2026-03")]


def test_the_hooks_start_without_the_price_list():
    code = "import importlib, sys; from dsh_hooks.suite import SUITE\n"
    code += "[importlib.import_module(each) for each in SUITE.hooks.values()]; print('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "False"
