import asyncio

import pytest

from dsh_realms import CompactionEnd, Event, Middleware, Session, SessionEvent
from tests.support.hooks import listening, module, running


class Ping(Event, frozen=True):
    name = "test/ping"


class LoudPing(Ping, frozen=True):
    name = "test/loud-ping"


class Wrap(Middleware[str], frozen=True):
    name = "test/wrap"
    result = str


async def core():
    return "core"


def sleeper(seen, name, seconds, value=None):
    def apply(ctx, config):
        @ctx.on(Ping)
        async def handle(event):
            seen.append(f"{name} starts")
            await ctx.clock.sleep(seconds)
            seen.append(f"{name} ends")
            return value

    return module(apply)


def wrapper(name, order=0):
    async def handle(event, next):
        return f"{name}({await next()})"

    return listening(Wrap, handle, order)


def logged(seq, kind="user/message", session="s1", **data):
    return SessionEvent(session_id=session, type=kind, seq=seq, data=data)


async def test_emit_starts_handlers_in_order_and_waits_for_none(tmp_path):
    seen = []
    async with running(tmp_path, a=sleeper(seen, "a", 2), b=sleeper(seen, "b", 1)) as runtime:
        runtime.bus.emit(Ping())
        assert seen == []
        await runtime.clock.advance(2)
    assert seen == ["a starts", "b starts", "b ends", "a ends"]


async def test_parallel_takes_as_long_as_its_slowest_handler(tmp_path):
    seen = []
    async with running(tmp_path, a=sleeper(seen, "a", 2), b=sleeper(seen, "b", 1)) as runtime:
        await runtime.clock.until(runtime.bus.parallel(Ping()))
        assert (seen, runtime.clock.monotonic()) == (["a starts", "b starts", "b ends", "a ends"], 2)


async def test_serial_goes_one_by_one_and_stops_at_the_first_answer(tmp_path):
    seen = []
    hooks = {"a": sleeper(seen, "a", 2, False), "b": sleeper(seen, "b", 1, 0), "c": sleeper(seen, "c", 1, "late")}
    async with running(tmp_path, **hooks) as runtime:
        assert await runtime.clock.until(runtime.bus.serial(Ping())) == 0
    assert seen == ["a starts", "a ends", "b starts", "b ends"]


async def test_bail_answers_without_waiting_and_names_an_async_handler(tmp_path):
    hooks = {"slow": sleeper([], "slow", 1, "never"), "mute": listening(Ping, lambda event: None)}
    async with running(tmp_path, **hooks, sure=listening(Ping, lambda event: "yes")) as runtime:
        assert runtime.bus.bail(Ping()) == "yes"
    (line,) = runtime.lines
    assert "hook slow failed in test/ping" in line and "async" in line


async def test_a_waterfall_nests_by_order_then_by_place_in_the_config(tmp_path):
    async with running(tmp_path, b=wrapper("b"), inner=wrapper("i", 5), a=wrapper("a"), outer=wrapper("o", -5)) as r:
        assert await r.bus.waterfall(Wrap(), core) == "o(b(a(i(core))))"


async def test_a_handler_that_does_not_call_next_cuts_the_waterfall_short(tmp_path):
    async def answer(event, next):
        return "mine"

    async with running(tmp_path, a=wrapper("a"), stop=listening(Wrap, answer), b=wrapper("b")) as runtime:
        assert await runtime.bus.waterfall(Wrap(), core) == "a(mine)"


async def test_an_error_of_the_host_passes_through_hooks_and_is_not_held_against_them(tmp_path):
    async def broken():
        raise KeyError("the host's own")

    async with running(tmp_path, a=wrapper("a")) as runtime:
        with pytest.raises(KeyError):
            await runtime.bus.waterfall(Wrap(), broken)
    assert runtime.lines == []


async def test_a_listener_hears_subclasses_and_not_base_classes(tmp_path):
    base, loud = [], []
    async with running(tmp_path, a=listening(Ping, base.append), b=listening(LoudPing, loud.append)) as runtime:
        await runtime.bus.parallel(Ping())
        await runtime.bus.parallel(LoudPing())
    assert (base, loud) == ([Ping(), LoudPing()], [LoudPing()])


async def test_logged_events_can_be_narrowed_by_type(tmp_path):
    heard = []
    narrow = module(lambda ctx, config: ctx.on(SessionEvent, types=["turn/end"])(lambda event: heard.append(event.seq)))
    async with running(tmp_path, narrow=narrow) as runtime:
        runtime.event_queue.push("s1", [logged(0), logged(1, "turn/end"), logged(2)])
        await runtime.event_queue.settle("s1")
    assert heard == [1]


async def test_a_logged_end_of_compaction_is_also_a_typed_event(tmp_path):
    ends = []
    async with running(tmp_path, a=listening(CompactionEnd, ends.append)) as runtime:
        runtime.event_queue.push("s1", [logged(4, "compaction/end"), logged(9, "compaction/end", error="no")])
        await runtime.event_queue.settle("s1")
    assert [(end.session_id, end.seq, end.error) for end in ends] == [("s1", 4, None), ("s1", 9, "no")]


async def test_a_sessions_events_keep_their_order_and_hold_up_no_other_session(tmp_path):
    done = []

    def apply(ctx, config):
        @ctx.on(SessionEvent)
        async def handle(event):
            await ctx.clock.sleep(event.data["seconds"])
            done.append((event.session_id, event.seq, ctx.clock.monotonic()))

    async with running(tmp_path, a=module(apply)) as runtime:
        runtime.event_queue.push("slow", [logged(0, session="slow", seconds=2), logged(1, session="slow", seconds=0.5)])
        runtime.event_queue.push("quick", [logged(0, session="quick", seconds=1)])
        await runtime.clock.until(asyncio.gather(*map(runtime.event_queue.settle, ["slow", "slow", "quick"])))
    assert done == [("quick", 0, 1), ("slow", 0, 2), ("slow", 1, 2.5)]


async def test_a_handler_whose_service_call_logs_events_does_not_deadlock(tmp_path):
    heard = []

    async def handle(event):
        if event.seq == 0:
            runtime.event_queue.push("s1", [logged(1)])
            await runtime.event_queue.settle("s1")
        heard.append(event.seq)

    async with running(tmp_path, a=listening(SessionEvent, handle)) as runtime:
        runtime.event_queue.push("s1", [logged(0)])
        await runtime.clock.until(runtime.event_queue.settle("s1"))
    assert (heard, runtime.lines) == ([0, 1], [])


async def test_nothing_is_kept_for_a_session_that_has_left(tmp_path):
    async with running(tmp_path, a=listening(Event, lambda event: None)) as runtime:
        runtime.enter(Session("s1"))
        runtime.event_queue.push("s1", [logged(0)])
        await runtime.leave("s1")
        assert not runtime.sessions and not runtime.event_queue._lanes


async def test_a_timer_repeats_until_its_hook_is_unloaded(tmp_path):
    ticks = []
    ticking = module(lambda ctx, config: ctx.every(10)(lambda: ticks.append(ctx.clock.monotonic())))
    async with running(tmp_path, a=ticking) as runtime:
        await runtime.clock.advance(25)
    await runtime.clock.advance(100)
    assert ticks == [0, 10, 20]
