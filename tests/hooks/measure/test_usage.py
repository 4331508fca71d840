"""The usage, fed from transcripts. Here a token is a character, so that every figure can be checked by eye."""

import pytest

from dsh_hooks.measure import Usage
from dsh_hooks.measure.view import FRAMING
from dsh_hooks.suite import SUITE
from dsh_hooks.transcripts import LogReader, Surface
from dsh_realms import Engine, HostError, Model, Session, SessionEvent, Sessions, Snapshot, load_plan, open_runtime
from tests.support.logs import Log


def used(prompt, **more):
    return {"inputTokens": prompt, "outputTokens": 10, **more}


def live(record):
    fields = {name: getattr(record, name) for name in ("type", "seq", "time", "data", "on_surface", "replaces")}
    return SessionEvent(**fields)


def followed(log):
    usage = Usage(len)
    for record in LogReader(log.path).read_new():
        usage.hear(live(record))
    return usage


def joined_late(log):
    records = {record.seq: record for record in LogReader(log.path).read_new()}
    surface = Surface()
    for record in records.values():
        surface.apply(record)
    summaries = [seq for seq, record in records.items() if record.type == "compaction/summary"]
    usage = Usage(len)
    usage.load(Snapshot(max(records), tuple(live(records[seq]) for seq in (*surface.seqs, *summaries))))
    return usage


@pytest.fixture
def log(tmp_path):
    log = Log(tmp_path)
    log.system("s" * 996)
    log.user("u" * 996)
    return log


@pytest.mark.parametrize("usage_of", [followed, joined_late])
def test_cached_tokens_are_part_of_the_anchor_and_only_what_is_new_is_counted(log, usage_of):
    log.assistant("a", usage=used(100, cacheReadTokens=2_000, cacheWriteTokens=200))
    log.user("n" * 500)
    usage = usage_of(log)
    assert (usage.used, usage.estimated) == (2_300 + 10 + 500 + 2 * FRAMING, False)


def test_a_compaction_takes_away_what_the_provider_charged_for_the_shadowed(log):
    log.assistant("a", usage=used(2_000))
    log.user("an image, which costs far more than its text")
    log.assistant("a", usage=used(90_000))
    log.compact("summary", first=1)
    assert 1_000 < followed(log).used < 1_300


def test_a_reply_that_outlived_a_compaction_is_no_anchor(log):
    log.user("x" * 50_000)
    log.assistant("kept", usage=used(52_000))
    log.compact("summary", first=1, keep=1)
    assert joined_late(log).used == pytest.approx(followed(log).used, abs=5)
    assert joined_late(log).used < 1_300


def test_a_provider_that_drops_old_reasoning_lowers_the_whole_count(log):
    log.assistant("a", reasoning="r" * 9_000, usage={"inputTokens": 2_000, "outputTokens": 9_000})
    log.user("more")
    log.assistant("a", usage=used(11_012))
    log.user("more")
    log.assistant("a", usage=used(2_050))
    usage = followed(log)
    assert usage.used == 2_050 + 10 + FRAMING and all(node.tokens > 0 for node in usage.nodes)
    assert usage.fixed == 1_000


def test_a_usage_of_zeros_is_no_usage(log):
    log.assistant("abc", usage={"inputTokens": 0, "outputTokens": 0})
    usage = followed(log)
    assert (usage.used, usage.estimated) == (2_003 + FRAMING, True)


def test_an_event_that_comes_twice_counts_once(log):
    usage = followed(log)
    for record in LogReader(log.path).read_new():
        usage.hear(live(record))
    assert usage.used == 2_000


async def test_remaining_falls_back_on_the_transcript_and_leaves_out_failed_compactions(log, tmp_path):
    class Forgetful:
        async def get(self, session_id): ...

        async def flush(self, session_id): ...

        async def snapshot(self, session_id):
            raise HostError("no meter here")

    log.fail_compaction()
    log.compact("summary", first=1)
    log.assistant("a", usage=used(168_000))
    session = Session(log.id, transcript=str(log.path), model=Model("p", "m", 1_000_000), engine=Engine())
    async with open_runtime(load_plan(tmp_path, SUITE, config={})) as runtime:
        runtime.provide(Sessions, Forgetful())
        runtime.enter(session)
        report = (await runtime.call_tool("context_remaining", {}, session)).value
    assert "Used: 168,014\n" in report and "Compactions: 1\n" in report
