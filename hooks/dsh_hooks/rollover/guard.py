"""Opens a new window when a session reaches a threshold at which DSH does nothing, in each realm that has an engine.

That is a chosen window, since DSH knows only the model's, or the limit of a model for which DSH's rule never applies.
"""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_hooks.meter import Meter, Usage, section_name
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.compactor import Compactor
from dsh_hooks.rollover.settling import spell_outcome
from dsh_realms import Context, HookConfig, Next, PreStep, Session, SessionClosed, Step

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
    language = ctx.settings.language
    paused: dict[str, _Pause] = {}
    ctx.on_unload(meter.guarded_by(ctx.serves))

    async def has_room(session: Session, incoming: Sequence[str] = (), preamble: str = "") -> bool:
        limits = meter.threshold(session)
        if limits.cause == "host" or not limits.compacts or not (threshold := limits.tokens):
            return True
        used: float = (await meter.read(session, incoming, preamble)).used
        if limits.cause == "model":
            used += _latest_exchange(await meter.usage(session), incoming) * _MOST_UNDERCOUNT
        pause = paused.get(session.id)
        return used < (pause.until_used if pause and pause.threshold == threshold else threshold)

    @ctx.on(PreStep, order=10, idle=has_room)
    async def guard(event: PreStep, next: Next[Step]) -> Step:
        session = event.session
        incoming = [each.text for each in event.messages]
        threshold = meter.threshold(session).tokens
        if not threshold or await has_room(session, incoming, event.preamble):
            return await next()
        usage = await meter.usage(session)
        result = await compactor.when_full(session)
        step = await next()
        after = await meter.read(session, (each.text for each in step.messages), event.preamble)
        if result.name == "failed":
            text = texts.WINDOW_NOT_COMPACTED(language, text=spell_outcome(ctx, session, result.name, result.text))
        elif after.used - _latest_exchange(usage, incoming) > threshold * (1 - _LEAST_USEFUL_ROOM):
            text = texts.WINDOW_TOO_SMALL(language, threshold=threshold, used=after.used, fixed=after.fixed)
        else:
            paused.pop(session.id, None)
            return step
        paused[session.id] = _Pause(threshold, max(after.used, threshold) + int(threshold * _GROWTH_BEFORE_RETRY))
        ctx.log(f"session {session.id!r}: {text}")
        return step.add(section_name("window"), text)

    @ctx.on(SessionClosed)
    def forget(event: SessionClosed) -> None:
        paused.pop(event.session_id, None)


def _latest_exchange(usage: Usage, incoming: Sequence[str]) -> float:
    """Count the latest reply and all that came after it. The model must see these before they can go."""
    reply = usage.last_reply
    logged = usage.nodes[usage.nodes.index(reply) :] if reply else []
    return sum(node.tokens for node in logged) + sum(map(usage.count, incoming))
