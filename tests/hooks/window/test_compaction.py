"""Where a narrowed session compacts on the real DSH, and that every figure agrees on it."""

import pytest

from dsh_hooks.setup import install
from dsh_realms.testing.model import Call, ScriptedModel, call, say
from dsh_realms.testing.web import WebDsh
from tests.support.windows import sent

STEP = 25_000


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compaction")
    install(folder / "home", config={"minimumWindow": "4K"})
    with WebDsh(folder / "home", folder / "work", ScriptedModel()) as running:
        yield running


def work(web, session, steps, tokens=STEP, prompt="work"):
    """One turn in which each step adds so many tokens. Returns the size of each request."""
    before = len(web.model.steps(session))
    reply = say("the " * tokens, calls=[Call("context_remaining")])
    web.model.queue(*[reply] * steps, session=session)
    assert web.run(prompt, session).reason == "completed"
    return [step.prompt_tokens for step in web.model.steps(session)[before:]]


def attempts(web, session):
    return sum(event["type"] == "compaction/end" for event in web.events(session))


def threshold(web, session):
    return web.http("GET", f"/dsh-window/api/state?sessionId={session}").json()["compaction"]["threshold"]


@pytest.mark.parametrize("preset", ["standard", "minimal"])
def test_a_session_compacts_on_reaching_its_window_and_not_before(web, preset):
    session = web.create_session(preset)
    web.command("/window 300K", session)
    sizes = work(web, session, 14, prompt="port the kiwi module")
    assert 307_200 - STEP - 500 < max(sizes) < 307_200
    assert attempts(web, session) == 1
    after = web.model.steps(session)[sizes.index(max(sizes)) + 1]
    assert after.prompt_tokens < 100_000
    assert "port the kiwi module" in after.text


def test_the_line_the_tool_the_route_and_the_log_name_the_same_window(web):
    session = web.create_session()

    def figures():
        web.model.queue(call("context_remaining"), session=session)
        web.run("how much is left?", session)
        asked, answered = web.model.steps(session)[-2:]
        return asked.tail, answered.results[0].text

    for size, window, point in ("300K", 307_200, 307_200), ("900K", 921_600, 704_064), ("default", 1_000_000, 678_464):
        web.command(f"/window {size}", session)
        line, report = figures()
        assert (sent(web, session)[0], threshold(web, session)) == (window, point)
        assert f"before compaction at {point:,}" in line
        assert f"Window: {window:,}" in report
        assert f"before compaction at {point:,}" in report


def test_narrowing_below_what_is_used_compacts_once_at_the_next_step(web):
    session = web.create_session()
    assert work(web, session, 4, tokens=100_000)[-1] > 400_000
    web.command("/window 128K", session)
    assert attempts(web, session) == 0
    sizes = work(web, session, 3, tokens=1000)
    assert max(sizes) < 131_072
    assert attempts(web, session) == 1


def test_dshs_own_rule_compacts_where_it_comes_before_the_chosen_window(web):
    session = web.create_session()
    web.command("/window 900K", session)
    sizes = work(web, session, 2, tokens=340_000) + work(web, session, 3, tokens=10_000)
    assert 678_464 < 704_064 - 10_500 < max(sizes) < 704_064
    assert attempts(web, session) == 1


def test_a_window_that_the_fixed_overhead_fills_ends_the_attempts_with_a_message(web):
    session = web.create_session()
    overhead = work(web, session, 0)[0]
    web.command(f"/window {overhead + 300}", session)
    summaries = len(web.model.summaries)
    sizes = work(web, session, 8, tokens=60)
    assert len(sizes) == 9
    assert max(sizes) > overhead + 300
    assert len(web.model.summaries) - summaries <= 1
    assert attempts(web, session) <= 1
    assert web.model.steps(session)[-1].text.count("is too small") == 1
    web.wait_for_log("is too small")
