"""What the simulated host offers to a test of a hook. The conformance tests hold it to the real DSH."""

import pytest

from dsh_hooks.suite import SUITE
from dsh_realms import (
    AfterTool,
    BeforeTool,
    ConfigError,
    PreStep,
    Refusal,
    SessionOpened,
    Step,
    Suite,
    TurnStopping,
    Verdict,
)
from dsh_realms.testing import ScriptedModel, Sim, call
from tests.support.hooks import listening, module, write_config


@pytest.fixture
def ran():
    """The commands that the stand-in for `bash` has run."""
    return []


@pytest.fixture
def make(tmp_path, ran):
    def bash(command):
        ran.append(command)
        return f"ran {command}"

    def make(hook=None, **options):
        options = {"suite": Suite({"mine": hook} if hook else {}), "tools": {"bash": bash}} | options
        return Sim(tmp_path, tmp_path / "work", ScriptedModel(), **options)

    return make


async def guard(event, next):
    if event.arguments["command"] == "push":
        raise Refusal("Pushing is the user's job.")
    return Verdict.ask("It deletes.") if event.arguments["command"] == "rm" else await next()


async def result_of(sim, command):
    sim.model.queue(call("bash", command=command))
    await sim.run("Go.")
    return sim.model.steps()[-1].results[0]


async def test_a_call_runs_or_is_refused_and_nobody_is_there_to_approve_one(make, ran):
    async with make(listening(BeforeTool, guard)) as sim:
        results = [await result_of(sim, each) for each in ("ls", "push", "rm")]
    assert [result.is_error for result in results] == [False, True, True]
    assert "Pushing is the user's job." in results[1].text and "It deletes." in results[2].text
    assert ran == ["ls"]


async def test_a_rewritten_result_is_all_that_the_log_has(make):
    async def mask(event, next):
        result = await next()
        return result.with_text(result.text.replace("ran", "masked"))

    async with make(listening(AfterTool, mask)) as sim:
        assert (await result_of(sim, "ls")).text == "masked ls"
    assert "ran ls" not in sim.agents["main"].log.path.read_text()


@pytest.mark.parametrize("event", [BeforeTool, AfterTool])
@pytest.mark.parametrize("required", [False, True])
async def test_hooks_that_die_in_a_call_neither_hang_it_nor_repeat_it(make, ran, event, required):
    async def slow(event, next):
        await sim.clock.sleep(2)
        return await next()

    async with make(listening(event, slow), config={"hooks": {"mine": {"required": required}}}) as sim:
        sim.model.queue(call("bash", command="during"), call("bash", command="after"))
        turn = sim.start("Go.")
        await sim.clock.advance(2)
        await sim.kill_hooks()
        assert (await sim.clock.until(turn)).reason == "completed"
    results = [request.results[0] for request in sim.model.steps()[1:]]
    assert [result.is_error and "mine: Python exited" in result.text for result in results] == [required] * 2
    assert ran == (["during", "after"] if not required else ["during"] if event is AfterTool else [])


async def test_a_turn_is_kept_going_at_most_eight_times_and_never_after_stop(make):
    async with make(listening(TurnStopping, lambda event: f"Again {event.continued}.")) as sim:
        await sim.run("Go.")
        assert [request.tail for request in sim.model.steps()[1:]] == [f"Again {n}." for n in range(8)]
        turn = sim.start("Go.", "stopped")
        await sim.clock.advance(0.5)
        sim.cancel("stopped")
        assert (await sim.clock.until(turn)).reason == "aborted"
    assert "Again" not in str(sim.events("stopped"))


async def test_a_hook_hears_how_each_session_was_opened(make):
    heard = []
    async with make(listening(SessionOpened, lambda event: heard.append(event.kind))) as sim:
        await sim.run("One.")
        await sim.run("Two.")
        await sim.close_session()
        await sim.run("Three.")
    assert heard == ["new", "resumed"]


async def test_a_hook_can_end_the_turn_before_its_request(make):
    async def stop(event, next):
        return Step(proceeds=False)

    async with make(listening(PreStep, stop)) as sim:
        assert (await sim.run("Go.")).reason == "blocked"
    assert sim.model.steps() == []


async def test_an_edit_holds_from_the_next_step_and_a_broken_one_keeps_the_last(make, tmp_path):
    def write_hook(ending):
        handler = f"async def add(event, next):\n    return (await next()).add('mine', {ending}\n"
        apply = "def apply(ctx, config):\n    ctx.on(PreStep)(add)\n"
        (tmp_path / "context-budget/mine.py").write_text(f"from dsh_realms import PreStep\n{handler}{apply}")

    write_config(tmp_path, '[hooks.mine]\npath = "mine.py"')
    write_hook("'First.')")
    async with make() as sim:
        for ending in ("'First.')", "'And second.')", "'Third"):
            write_hook(ending)
            await sim.run("Go.")
    assert [request.tail.split("\n")[-1] for request in sim.model.steps()] == ["First.", "And second.", "And second."]
    assert "SyntaxError" in sim.log


async def test_a_hook_that_cannot_start_fails_the_test_with_the_cause(make):
    broken = module(lambda ctx, config: 1 / 0)
    with pytest.raises(ConfigError, match=r"mine.*ZeroDivisionError"):
        await make(broken).__aenter__()
    async with make(broken, strict=False) as sim:
        assert (await sim.run("Go.")).reason == "completed"
    assert "ZeroDivisionError" in sim.log


async def test_a_hook_that_needs_a_built_in_service_says_what_to_pass(make):
    started = []
    hook = module(lambda ctx, config: started.append(True), inject=("notes",))
    with pytest.raises(ConfigError, match=r"mine.*notes.*suite=dsh_hooks.suite.SUITE"):
        await make(hook).__aenter__()
    async with make(suite=Suite({**SUITE.hooks, "mine": hook})):
        assert started == [True]


async def test_a_wake_up_begins_a_turn_or_joins_the_running_one(make):
    async with make() as sim:
        idle = await sim.clock.until(sim.wake("The job ended.", source="tool-jobs"))
        running = sim.start("Go.")
        await sim.clock.advance(0.5)
        assert sim.wake("The subagent reports.") is running
        joined = await sim.clock.until(running)
    sources = [
        [e["data"]["source"]["kind"] for e in turn.events if e["type"] == "user/message"] for turn in (idle, joined)
    ]
    assert sources == [["tool-jobs"], ["user", "subagent-settled"]]
    assert sim.model.steps()[-1].tail == "The subagent reports."
