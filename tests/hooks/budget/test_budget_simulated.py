"""The reminder beside other hooks, and with some of ours turned off, on the simulated host."""

import re
from dataclasses import replace

import pytest

from dsh_hooks.suite import SUITE
from dsh_realms.testing import ScriptedModel, Sim, call

WORK = call("work")
FULL = replace(WORK, prompt_tokens=500_000)
NAMESAKES = """
from dsh_realms import PreStep

def apply(ctx, config):
    @ctx.on(PreStep)
    async def add(event, next):
        step = await next()
        for name in ("budget", "reminder", "brief", "new-window", "window"):
            step = step.add(name, f"The user's own {name}.")
        return step
"""


def host(home, config=None, engines="ab"):
    tools = {"work": lambda: "bulky output " * 500}
    sim = Sim(home, home / "work", ScriptedModel(), suite=SUITE, config=config, engines=engines, tools=tools)
    for realm in "ab":
        sim.create_session(realm, session=realm)
    return sim


def off_in_b(*hooks):
    return {"realms": {"b": {"hooks": {hook: {"enabled": False} for hook in hooks}}}}


async def tails(sim, session, *replies):
    before = len(sim.model.steps(session))
    sim.model.queue(*replies, session=session)
    assert (await sim.clock.until(sim.start("Do the task.", session))).reason == "completed"
    return [request.tail for request in sim.model.steps(session)[before:]]


async def test_a_users_sections_with_our_names_stand_in_for_none_of_ours(tmp_path):
    (tmp_path / "namesakes.py").write_text(NAMESAKES)
    async with host(tmp_path, {"hooks": {"namesakes": {"path": str(tmp_path / "namesakes.py")}}}) as sim:
        first, reminded, opened = await tails(sim, "a", FULL, call("context_new_window"))
    assert "[context] " in first and "The user's own budget." in first
    assert "⚠ [context]" in reminded and "The user's own reminder." in reminded
    assert all(part in opened for part in ("[context brief]", "[new window: done]", "The user's own brief."))


@pytest.mark.parametrize(
    ("off", "named"),
    [
        (["rollover"], ["handoff"]),
        (["handoff"], ["new_window"]),
        (["rollover", "handoff"], ["notes"]),
        (["notes", "handoff"], []),
    ],
)
async def test_the_reminder_names_only_tools_that_the_sessions_realm_has(tmp_path, off, named):
    async with host(tmp_path, off_in_b(*off)) as sim:
        reminders = [(await tails(sim, session, FULL))[-1].partition("⚠")[2] for session in "ab"]
    assert [re.findall(r"context_(\w+)", each) for each in reminders] == [["new_window", "handoff"], named]
    assert all("If only your final answer remains, just give it." in each for each in reminders)


async def test_with_the_brief_off_nothing_is_promised_to_carry_over_and_the_summariser_runs(tmp_path):
    async with host(tmp_path, off_in_b("brief")) as sim:
        with_brief, without = [
            await tails(sim, each, FULL, call("context_new_window", checkpoint="x")) for each in "ab"
        ]
    assert "carry over by themselves" in with_brief[1] and "carry over" not in without[1]
    assert "the brief hook is off" in without[2] and "[context brief]" not in sim.model.steps("b")[-1].text
    assert [each.session_id for each in sim.model.summaries] == ["b"]


async def test_with_the_meter_off_there_are_no_frozen_figures_and_the_log_says_why(tmp_path):
    async with host(tmp_path, off_in_b("meter")) as sim:
        counted, uncounted = [await tails(sim, session, FULL) for session in "ab"]
    assert "⚠" in counted[-1] and not any("tokens used" in each for each in uncounted)
    assert re.search(r"budget.*meter", sim.log)


async def test_without_an_engine_the_reminder_promises_no_next_window(tmp_path):
    async with host(tmp_path, engines="a") as sim:
        *_, reminded = await tails(sim, "b", replace(WORK, prompt_tokens=600_000))
    assert "Nothing will make room" in reminded and "context_handoff" in reminded and "new_window" not in reminded
