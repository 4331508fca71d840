import asyncio
import contextlib
import errno
import json
import sys

import anyio
import pytest

from dsh_base.config.settings import configured_path
from dsh_realms import Compaction, NoArguments, PreStep, Section, SessionEvent, Step, Suite
from dsh_realms.core.supervisor import REST_SECONDS, STRIKES
from dsh_realms.testing import ScriptedModel, Sim, call
from tests.support.hooks import listening, module, states


def adding(text, order=0):
    async def handle(event, next):
        return (await next()).add(text, text)

    return listening(PreStep, handle, order)


def sim_of(home, config=None, **hooks):
    return Sim(
        home, home / "work", ScriptedModel(), suite=Suite(hooks), config=config, tools={"big": lambda: "x" * 9000}
    )


async def raises_first(event, next):
    raise ValueError("oops")


async def raises_after(event, next):
    await next()
    raise ValueError("oops")


async def exits(event, next):
    sys.exit(1)


async def hangs_first(event, next):
    await anyio.sleep_forever()


async def hangs_after(event, next):
    await next()
    await anyio.sleep_forever()


async def calls_twice(event, next):
    await next()
    return await next()


async def hides_the_second_call(event, next):
    step = await next()
    with contextlib.suppress(RuntimeError):
        await next()
    return step.add("bad", "bad")


async def forgets_to_return(event, next):
    await next()


async def returns_a_bad_step(event, next):
    await next()
    return Step(sections=(Section("bad", 5),))


async def awaits_a_cancelled_task(event, next):
    task = asyncio.ensure_future(asyncio.sleep(0))
    task.cancel()
    await task


@pytest.mark.parametrize(
    ("handler", "cause"),
    [
        (raises_first, "ValueError: oops (" + __file__),
        (raises_after, "ValueError: oops"),
        (exits, "SystemExit"),
        (hangs_first, "longer than its 3 s"),
        (hangs_after, "longer than its 3 s"),
        (calls_twice, "next() was called twice"),
        (hides_the_second_call, "next() was called twice"),
        (forgets_to_return, "returned NoneType, not Step"),
        (returns_a_bad_step, "returned a bad Step"),
        (awaits_a_cancelled_task, "CancelledError"),
    ],
)
async def test_a_faulty_hook_is_named_skipped_and_at_last_set_aside(tmp_path, handler, cause):
    async with sim_of(tmp_path, outer=adding("outer"), bad=listening(PreStep, handler), inner=adding("inner")) as sim:
        for _ in range(STRIKES + 2):
            assert (await sim.run("Go.")).reason == "completed"
            assert sim.model.steps()[-1].tail == "Go.\ninner\n\nouter"
        assert states(sim.runtime)["root", "bad"] == "set aside"
    assert sim.log.count("hook bad failed in agent/pre-step") == STRIKES and cause in sim.log
    assert "hook outer" not in sim.log and "hook inner" not in sim.log


async def test_a_hook_that_was_set_aside_gets_another_try(tmp_path):
    faults = [True] * STRIKES

    async def handle(event, next):
        assert not (faults and faults.pop())
        return (await next()).add("back", "Back again.")

    async with sim_of(tmp_path, shaky=listening(PreStep, handle)) as sim:
        for _ in range(STRIKES + 1):
            await sim.run("Go.")
        await sim.clock.advance(REST_SECONDS)
        await sim.run("Go.")
    assert ["Back again." in step.tail for step in sim.model.steps()] == [False] * (STRIKES + 1) + [True]


@pytest.mark.parametrize("faults", [[ValueError(), ValueError(), None] * 3, [OSError(errno.ENOSPC, "Full")] * 9])
async def test_a_rare_fault_or_a_full_disk_sets_no_hook_aside(tmp_path, faults):
    async def handle(event, next):
        if fault := faults[event.turn - 1]:
            raise fault
        return await next()

    async with sim_of(tmp_path, shaky=listening(PreStep, handle)) as sim:
        for _ in faults:
            await sim.run("Go.")
    assert "hook shaky failed" in sim.log and "set aside" not in sim.log


async def test_a_hook_that_keeps_missing_a_file_is_set_aside(tmp_path):
    async def handle(event, next):
        return (await next()).add("ticket", (tmp_path / "ticket.txt").read_text())

    async with sim_of(tmp_path, lost=listening(PreStep, handle)) as sim:
        for _ in range(STRIKES):
            await sim.run("Go.")
        assert states(sim.runtime) == {("root", "lost"): "set aside"}
    assert "FileNotFoundError" in sim.log


@pytest.mark.parametrize(("own_seconds", "in_time"), [(1.4, True), (1.6, False)])
async def test_a_deadline_counts_a_hooks_own_time_and_no_one_elses(tmp_path, own_seconds, in_time):
    def compactor(ctx, config):
        @ctx.on(PreStep)
        async def handle(event, next):
            await ctx.clock.sleep(own_seconds)
            if event.turn == 2:
                await ctx.service(Compaction).compact_if_needed(event.session_id)
            step = await next()
            await ctx.clock.sleep(own_seconds)
            return step.add("done", "In time.")

    def dawdler(ctx, config):
        @ctx.on(PreStep, order=1)
        async def handle(event, next):
            await ctx.clock.sleep(2.9)
            return await next()

    async with sim_of(tmp_path, a=module(compactor, inject=("compaction",)), b=module(dawdler)) as sim:
        sim.engines[""].seconds = 500
        sim.model.queue(call("big"))
        await sim.run("Go.")
        await sim.run("Go on.")
        assert sim.model.summaries and ("In time." in sim.model.steps()[-1].tail) == in_time
    assert (sim.log == "") == in_time


async def test_cancelling_a_turn_cancels_the_hooks_work_and_is_no_fault_of_theirs(tmp_path):
    ended = []

    def apply(ctx, config):
        @ctx.tool("wait", "Wait.")
        async def wait(args: NoArguments, session):
            try:
                await anyio.sleep_forever()
            finally:
                ended.append(ctx.clock.monotonic())

    async with sim_of(tmp_path, waiter=module(apply)) as sim:
        sim.model.queue(call("wait"))
        turn = sim.start("Go.")
        await sim.clock.advance(10)
        sim.cancel()
        assert (await sim.clock.until(turn)).reason == "aborted"
        assert (await sim.run("Again.")).reason == "completed"
    assert (ended, sim.log) == ([10], "")


async def test_the_trace_has_event_realm_hook_duration_and_outcome_and_no_ones_words(tmp_path):
    async def leaky(event, next):
        raise ValueError(event.messages)

    def apply(ctx, config):
        ctx.on(SessionEvent, types=["user/message"])(lambda event: event.data)

        @ctx.command("tell", "Tell.")
        async def tell(text, session):
            await ctx.clock.sleep(0.25)
            return text

    hooks = {"leaky": listening(PreStep, leaky), "teller": module(apply, each_realm=True)}
    async with sim_of(tmp_path, {"trace": "trace.jsonl"}, **hooks, bad=listening(PreStep, forgets_to_return)) as sim:
        sim.create_session("studio", session="secret-id")
        sim.model.queue(call("secret_tool", secret="secret argument"), "secret reply")
        await sim.run("secret prompt", "secret-id")
        await sim.command("/tell secret words", "secret-id")
    text = configured_path(tmp_path, "trace.jsonl").read_text()
    spans = [json.loads(line) for line in text.splitlines()]
    assert "secret" in sim.log and "secret" not in text
    assert {tuple(span) for span in spans} == {("ts", "event", "realm", "hook", "ms", "outcome")}
    assert {tuple(span.values())[1:] for span in spans if not span["event"].endswith("load")} == {
        ("agent/pre-step", "root", "leaky", 0, "error"),
        ("agent/pre-step", "root", "bad", 0, "error"),
        ("session/event", "studio", "teller", 0, "ok"),
        ("command tell", "studio", "teller", 250, "ok"),
    }


async def test_there_is_no_trace_unless_asked_for_and_a_broken_one_costs_one_line(tmp_path):
    async with sim_of(tmp_path, a=adding("a")) as sim:
        await sim.run("Go.")
    assert not (tmp_path / "context-budget").exists()
    async with sim_of(tmp_path, {"trace": str(tmp_path)}, a=adding("a")) as sim:
        assert (await sim.run("Go.", "other")).reason == "completed"
    assert sim.log.count("the trace is off") == 1
