"""In each realm that has an engine: compact a session that has filled its chosen window. DSH knows only the model's."""

from typing import NamedTuple

from dsh_hooks.meter import Meter, Reading, Usage, section_name
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.compactor import Compactor
from dsh_realms import Context, HookConfig, Limits, Next, PreStep, SessionClosed, Step

inject = ("compaction", "limits", "meter")
each_realm = True

_LEAST_USEFUL_ROOM = 0.1
"""Of the window. An attempt that leaves less would be followed by another a few steps later, and so on for ever."""
_GROWTH_BEFORE_RETRY = 0.25
"""Of the window. After such an attempt the next waits until there is this much new text to free."""


class _Pause(NamedTuple):
    point: int
    until_used: int


def _overfull(reading: Reading) -> int | None:
    """The point, if the session has reached it and it is ours to enforce."""
    threshold = reading.threshold
    ours = threshold.narrowed and threshold.cause != "host"
    return threshold.point if ours and threshold.point and reading.used >= threshold.point else None


def _latest_exchange(usage: Usage, event: PreStep) -> float:
    """Tokens that the model must see before they can be dropped. However many they are, they are no sign of a loop."""
    reply = usage.last_reply
    logged = usage.nodes[usage.nodes.index(reply) :] if reply else []
    return sum(node.tokens for node in logged) + sum(usage.count(each.text) for each in event.messages)


def apply(ctx: Context, config: HookConfig) -> None:
    meter, limits, compactor, language = ctx.service(Meter), ctx.service(Limits), Compactor(ctx), ctx.settings.language
    paused: dict[str, _Pause] = {}

    @ctx.on(PreStep, order=10)
    async def guard(event: PreStep, next: Next[Step]) -> Step:
        session = event.session
        if session.id not in limits.held:
            return await next()
        before = await meter.read(session, (each.text for each in event.messages), event.preamble)
        point, pause = _overfull(before), paused.get(session.id)
        if point is None or (pause and pause.point == point and before.used < pause.until_used):
            return await next()
        result = await compactor.when_full(session)
        step = await next()
        after = await meter.read(session, (each.text for each in step.messages), event.preamble)
        passing = _latest_exchange(await meter.usage(session), event)
        if result.name == "failed":
            text = texts.WINDOW_NOT_COMPACTED(language, text=result.text)
        elif after.used - passing > point * (1 - _LEAST_USEFUL_ROOM):
            text = texts.WINDOW_TOO_SMALL(language, window=after.threshold.window, used=after.used, fixed=after.fixed)
        else:
            paused.pop(session.id, None)
            return step
        paused[session.id] = _Pause(point, max(after.used, point) + int(point * _GROWTH_BEFORE_RETRY))
        ctx.log(f"session {session.id!r}: {text}")
        return step.add(section_name("window"), text)

    @ctx.on(SessionClosed)
    def forget(event: SessionClosed) -> None:
        paused.pop(event.session_id, None)
