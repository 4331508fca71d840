"""Opens new windows in each realm that has an engine: on request, after an overflow, and where DSH would."""

from dsh_hooks.flags import asker_of
from dsh_hooks.meter import Meter
from dsh_hooks.rollover.compactor import Compactor
from dsh_hooks.rollover.hook import Rollover
from dsh_realms import Context, HookConfig, Next, Overflow, PreStep, Session, Step, Summarising

inject = ("compaction", "rollover", "meter")
each_realm = True

_MOST_RECOVERIES = 3
"""For one step. After that DSH tries its own recovery, once."""


def apply(ctx: Context, config: HookConfig) -> None:
    """Take each session's request at its next step, and have a say in the compactions that DSH begins."""
    rollover = ctx.service(Rollover)
    meter = ctx.service(Meter)
    compactor = Compactor(ctx)
    ctx.on_unload(rollover.attend(ctx.serves))
    ctx.on(Summarising)(compactor.in_place_of_summariser)

    async def needs_no_window(session: Session) -> bool:
        return not (rollover.flags.is_raised(session.id) or await compactor.is_host_near_compacting(session))

    @ctx.on(PreStep, idle=needs_no_window)
    async def consume(event: PreStep, next: Next[Step]) -> Step:
        # Compact before `next`. There DSH compacts by itself, and puts back AGENTS.md if it has left the window.
        if claim := await rollover.claim(event.session):
            with claim:
                saved = claim.flag.get("checkpoint") is True
                result = await compactor.on_request(event.session, asker_of(claim.flag), with_checkpoint=saved)
                await rollover.outcomes.settle(claim, result)
        else:
            await compactor.before_host_compacts(event.session)
        return await next()

    @ctx.on(Overflow)
    async def recover(event: Overflow) -> None:
        session = event.session
        if event.count > _MOST_RECOVERIES or not (session.engine and session.engine.automatic):
            return
        refused, limit = (await meter.usage(session)).used, meter.threshold(session).limit
        await rollover.refusals.remember(session)
        await compactor.after_overflow(session, refused, limit, is_repeat=event.count > 1)
