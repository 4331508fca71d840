import pytest

from dsh_hooks.flags import post_request, rollover_flags
from dsh_hooks.notebook import Note
from dsh_hooks.setup.configured import notebook_of
from dsh_hooks.suite import SUITE
from dsh_realms.testing import Reply, ScriptedModel, Sim, call

WORK = call("work")
BARE = call("context_new_window")
WITH_CHECKPOINT = call("context_new_window", checkpoint="Next: mend the parser.")
DEAF = {"realms": {"b": {"hooks": {"rollover_consumer": {"enabled": False}}}}}


def host(home, config=None, workspace="work", **options):
    """Session A is in realm a and B in realm b, each with an engine. C's realm has none."""

    async def wait(seconds):
        await sim.clock.sleep(seconds)

    tools = {"work": lambda: "bulky output " * 500, "wait": wait}
    sim = Sim(home, home / workspace, ScriptedModel(), suite=SUITE, config=config, engines="ab", tools=tools, **options)
    for realm in "abc":
        sim.create_session(realm, session=realm.upper())
    return sim


def outcomes(sim, session):
    return [note.outcome for note in notebook_of(sim.runtime.plan).read(session).notes if note.outcome]


def compactions(sim, session):
    return sum(event["type"] == "compaction/summary" for event in sim.events(session))


def start(sim, session, *replies):
    sim.model.queue(*replies, session=session)
    return sim.start("Do the task.", session)


async def run(sim, session, *replies):
    """The last request of the turn."""
    assert (await sim.clock.until(start(sim, session, *replies))).reason == "completed"
    return sim.model.steps(session)[-1]


def raise_flag(sim, session):
    rollover_flags(sim.home).post(session, {"ts": sim.clock.millis()})


async def test_the_consumer_of_the_sessions_realm_opens_the_window_and_no_other(tmp_path):
    async with host(tmp_path) as sim:
        (sim.workspace / "AGENTS.md").write_text("Indent with tabs.")
        other = start(sim, "B", WORK, WORK, WORK)
        request = await run(sim, "A", WORK, WITH_CHECKPOINT)
        await sim.clock.until(other)
    assert "bulky output " * 500 not in request.text and "Next: mend the parser." in request.text
    assert "[new window: done]" in request.tail and "Indent with tabs." in request.tail
    assert [(outcomes(sim, each), compactions(sim, each)) for each in "AB"] == [(["done"], 1), ([], 0)]
    assert sim.log == ""


async def test_requests_that_pile_up_share_one_outcome(tmp_path):
    async with host(tmp_path) as sim:
        await run(sim, "A", WORK, Reply(calls=[*BARE.calls, *WITH_CHECKPOINT.calls]), WORK)
        await sim.clock.advance(700)
    assert (outcomes(sim, "A"), compactions(sim, "A")) == (["done"], 1)


async def test_without_a_consumer_the_flag_goes_stale_at_90_seconds_and_the_model_is_told(tmp_path):
    async with host(tmp_path, DEAF) as sim:
        await run(sim, "B", WORK)
        raise_flag(sim, "B")
        await sim.clock.advance(89)
        assert outcomes(sim, "B") == []
        await sim.clock.advance(2)
        assert outcomes(sim, "B") == ["stale"]
        request = await run(sim, "B")
        assert "[new window: stale]" in request.tail and "context_handoff" in request.tail
        assert "[new window" not in (await run(sim, "B")).tail


async def test_without_an_engine_the_model_hears_so_at_once(tmp_path):
    async with host(tmp_path) as sim:
        assert "[new window: no-engine]" in (await run(sim, "C", WORK, BARE)).tail
    assert outcomes(sim, "C") == ["no-engine"]


async def test_two_consumers_in_one_realm_compact_once(tmp_path):
    async with host(tmp_path, {"hooks": {"rival": {"module": "dsh_hooks.rollover.consumer"}}}) as sim:
        await run(sim, "A", WORK, BARE)
    assert (outcomes(sim, "A"), compactions(sim, "A")) == (["done"], 1)


async def test_two_hosts_that_race_for_one_flag_compact_once(tmp_path):
    async with host(tmp_path) as one, host(tmp_path, workspace="elsewhere", clock=one.clock) as two:
        await run(one, "A", WORK), await run(two, "A", WORK)
        raise_flag(one, "A")
        turns = [start(sim, "A") for sim in (one, two)]
        await one.clock.advance(10)
    assert [turn.result().reason for turn in turns] == ["completed"] * 2
    assert (outcomes(one, "A"), compactions(one, "A") + compactions(two, "A")) == (["done"], 1)


async def test_a_failing_engine_keeps_the_window_and_spoils_no_other_realm(tmp_path):
    async with host(tmp_path) as sim:
        sim.engines["a"].failure = "out of order"
        request = await run(sim, "A", WORK, BARE)
        await run(sim, "B", WORK, BARE)
        sim.engines["a"].failure = None
        await run(sim, "A", BARE)
    assert "[new window: failed]" in request.tail and "out of order" in request.tail and "bulky" in request.text
    assert [outcomes(sim, each) for each in "AB"] == [["failed", "done"], ["done"]]


async def test_a_slow_summariser_is_neither_stale_nor_expired(tmp_path):
    async with host(tmp_path) as sim:
        sim.engines["a"].seconds = 900
        await run(sim, "A", WORK, BARE)
    assert (outcomes(sim, "A"), sim.log) == (["done"], "")


@pytest.mark.parametrize(("seconds", "outcome"), [(590, "done"), (610, "expired")])
async def test_a_flag_waits_for_a_long_tool_call_until_it_expires(tmp_path, seconds, outcome):
    async with host(tmp_path) as sim:
        request = await run(sim, "A", WORK, Reply(calls=[*BARE.calls, *call("wait", seconds=seconds).calls]))
    assert outcomes(sim, "A") == [outcome] and f"[new window: {outcome}]" in request.tail


async def test_a_persons_request_never_expires(tmp_path):
    async with host(tmp_path) as sim:
        await run(sim, "A", WORK)
        post_request(rollover_flags(sim.home), "A", ts=sim.clock.millis(), source="user", checkpoint=False)
        await sim.clock.advance(1000)
        assert "[new window: done]" in (await run(sim, "A")).tail


async def test_another_hosts_flag_is_never_stale_but_does_expire(tmp_path):
    async with host(tmp_path) as sim:
        raise_flag(sim, "stranger")
        await sim.clock.advance(599)
        assert outcomes(sim, "stranger") == []
        await sim.clock.advance(2)
        assert outcomes(sim, "stranger") == ["expired"]


@pytest.mark.parametrize(("failure", "outcome", "count"), [(None, "done", 1), ("out of order", "failed", 0)])
async def test_a_dead_claimants_claim_is_settled_from_the_transcript(tmp_path, failure, outcome, count):
    async with host(tmp_path) as sim:
        sim.engines["a"].seconds, sim.engines["a"].failure = 50, failure
        turn = start(sim, "A", WORK, BARE, WORK)
        await sim.clock.advance(10)
        await sim.start_hooks()
        await sim.clock.advance(10)
        assert outcomes(sim, "A") == [], "the compaction is still open"
        assert (await sim.clock.until(turn)).reason == "completed"
    assert (outcomes(sim, "A"), compactions(sim, "A")) == ([outcome], count)
    assert sim.model.steps("A")[-1].text.count(f"[new window: {outcome}]") == 1


async def test_a_flag_outlives_the_hooks(tmp_path):
    async with host(tmp_path) as sim:
        turn = start(sim, "A", WORK, Reply(calls=[*WITH_CHECKPOINT.calls, *call("wait", seconds=20).calls]))
        await sim.clock.advance(10)
        await sim.start_hooks()
        await sim.clock.until(turn)
    assert outcomes(sim, "A") == ["done"] and "Next: mend the parser." in sim.model.steps("A")[-1].text


async def test_stopping_a_turn_in_its_compaction_still_gives_one_outcome(tmp_path):
    async with host(tmp_path) as sim:
        sim.engines["a"].seconds = 50
        turn = start(sim, "A", WORK, BARE)
        await sim.clock.advance(10)
        sim.cancel("A")
        assert (await sim.clock.until(turn)).reason == "aborted"
        assert "[new window: failed]" in (await run(sim, "A")).tail
    assert (outcomes(sim, "A"), compactions(sim, "A")) == (["failed"], 0)


async def test_a_request_that_opened_no_window_is_recorded_with_its_asker_and_cause(tmp_path):
    async with host(tmp_path, DEAF | {"language": "zh", "hooks": {"handoff": {"enabled": False}}}) as sim:
        await run(sim, "B", WORK)
        post_request(rollover_flags(sim.home), "B", ts=sim.clock.millis(), source="user", checkpoint=False)
        await sim.clock.advance(91)
        request = await run(sim, "B")
    (note,) = notebook_of(sim.runtime.plan).read("B").notes
    assert (note.outcome, note.why, note.cause) == ("stale", "user", "90 秒内没有组件处理该请求。")
    assert note.tokens_before > 1_000 and note.position > 0
    assert note.cause in request.tail and "handoff" not in request.tail


async def test_a_hooks_checkpoint_is_the_hooks_and_its_request_waits(tmp_path):
    (tmp_path / "committer.py").write_text(
        "from dsh_hooks.rollover import Rollover\n"
        "inject = ('rollover',)\n"
        "def apply(ctx, config):\n"
        "    @ctx.command('committed', 'Start afresh')\n"
        "    async def committed(text, session):\n"
        "        await ctx.service(Rollover).request(session, checkpoint='Committed.')\n"
        "        return 'ok'\n"
    )
    async with host(tmp_path, {"hooks": {"committer": {"path": str(tmp_path / "committer.py")}}}) as sim:
        await run(sim, "A", WORK)
        await sim.command("/committed", "A")
        await sim.clock.advance(1000)
        request = await run(sim, "A")
    checkpoint, opened, outcome = notebook_of(sim.runtime.plan).read("A").notes
    assert (checkpoint.source, opened.why, outcome.why, outcome.outcome) == ("hook", "hook", "hook", "done")
    assert "Committed." in request.text and "by the user" not in request.text and not sim.model.summaries


@pytest.mark.parametrize(("tag", "summaries"), [("checkpoint", 0), ("lint", 1)])
async def test_a_hooks_note_spares_the_summariser_only_if_it_is_tagged_as_a_checkpoint(tmp_path, tag, summaries):
    async with host(tmp_path) as sim:
        await run(sim, "A", WORK, WORK, WORK, "done")
        note = Note(ts=sim.clock.millis(), source="hook", tag=tag, text="Clean.", position=sim.events("A")[-1]["seq"])
        notebook_of(sim.runtime.plan).append("A", note)
        await run(sim, "A", BARE, "done")
        assert (outcomes(sim, "A"), len(sim.model.summaries)) == (["done"], summaries)
