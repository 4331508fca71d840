"""Opens a new window when a session reaches a threshold at which DSH does nothing, in each realm that has an engine.

That is a chosen window, a size that the provider has refused, or the limit of a model for which DSH's rule never
applies. Where the rule does apply, the guard acts only if a request would still be too long for the model.
"""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_hooks.measure import Threshold, Usage
from dsh_hooks.meter import Meter
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.compactor import Compactor
from dsh_hooks.rollover.outcomes import spell_outcome
from dsh_hooks.transcripts import section_name
from dsh_realms import Context, HookConfig, Next, Pressure, PreStep, Session, SessionClosed, Step

inject = ("compaction", "meter")
each_realm = True

_LEAST_USEFUL_ROOM = 0.1
"""An attempt that leaves less than this share of the window free would soon be followed by another, and so on."""
_MOST_UNDERCOUNT = 0.2
"""The provider refuses a request past the model's limit, so allow for an estimate that is this much too low."""
_GROWTH_BEFORE_RETRY = 0.25
"""After such an attempt, the next waits until the session has grown by this share of the window."""


class _Pause(NamedTuple):
    threshold: int
    until_used: int


def apply(ctx: Context, config: HookConfig) -> None:
    """Check each session before its step, and pause the attempts where they do not help."""
    meter = ctx.service(Meter)
    compactor = Compactor(ctx)
    paused: dict[str, _Pause] = {}
    ctx.on_unload(meter.guarded_by(ctx.serves))

    async def has_room(session: Session, incoming: Sequence[str] = (), preamble: str = "") -> bool:
        reading = await meter.read(session, incoming, preamble)
        usage = await meter.usage(session)
        limits = reading.threshold
        if not (limits.compacts and limits.tokens):
            return True
        threshold, used = limits.tokens, float(limits.tokens - (reading.room or 0))
        if _is_left_to_host(session, usage, limits):
            threshold, used = limits.limit or threshold, reading.used
        if limits.cause != "window":
            used += _latest_exchange(usage, incoming) * _MOST_UNDERCOUNT
        pause = paused.get(session.id)
        return used < (pause.until_used if pause and pause.threshold == limits.tokens else threshold)

    @ctx.on(PreStep, order=10, idle=has_room)
    async def guard(event: PreStep, next: Next[Step]) -> Step:
        session = event.session
        incoming = [each.text for each in event.messages]
        limits = meter.threshold(session)
        if not limits.tokens or await has_room(session, incoming, event.preamble):
            return await next()
        usage = await meter.usage(session)
        threshold = limits.tokens
        if _is_left_to_host(session, usage, limits):
            threshold = limits.limit or threshold
            if pressure := ctx.find(Pressure):
                await pressure.relieve(session.id)
                if await has_room(session, incoming, event.preamble):
                    return await next()
        result = await compactor.when_full(session, limits.limit)
        step = await next()
        after = await meter.read(session, (each.text for each in step.messages), event.preamble)
        language = ctx.language(session)
        if result and result.name == "failed":
            text = texts.WINDOW_NOT_COMPACTED(language, text=spell_outcome(ctx, session, result.name, result.text))
        elif after.used - _latest_exchange(usage, incoming) > threshold * (1 - _LEAST_USEFUL_ROOM):
            text = texts.WINDOW_TOO_SMALL(language, threshold=threshold, used=after.used, fixed=after.fixed)
        else:
            paused.pop(session.id, None)
            return step
        paused[session.id] = _Pause(limits.tokens, max(after.used, threshold) + int(threshold * _GROWTH_BEFORE_RETRY))
        if not after.is_too_small:  # the person is told of that once, by the hook `window`
            ctx.log(f"session {session.id!r}: {text}")
        return step.add(section_name("window"), text)

    @ctx.on(SessionClosed)
    def forget(event: SessionClosed) -> None:
        paused.pop(event.session_id, None)


def _is_left_to_host(session: Session, usage: Usage, limits: Threshold) -> bool:
    """Return whether DSH compacts at this threshold. It learns of a change of model only from the next request."""
    return limits.cause == "host" and session.model is not None and usage.model in ("", session.model.name)


def _latest_exchange(usage: Usage, incoming: Sequence[str]) -> float:
    """Count the latest reply and all that came after it. The model must see these before they can go."""
    reply = usage.last_reply
    logged = usage.nodes[usage.nodes.index(reply) :] if reply else []
    return sum(node.tokens for node in logged) + sum(map(usage.count, incoming))
