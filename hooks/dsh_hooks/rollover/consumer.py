"""Opens new windows in each realm that has an engine: those that were asked for, and those that DSH is about to."""

from dsh_hooks.rollover.compactor import Compactor
from dsh_hooks.rollover.hook import Rollover
from dsh_hooks.rollover.requests import asker_of
from dsh_realms import Context, HookConfig, Next, PreStep, Session, Step

inject = ("compaction", "rollover", "meter")
each_realm = True


def apply(ctx: Context, config: HookConfig) -> None:
    """Take each session's request at its next step."""
    rollover = ctx.service(Rollover)
    compactor = Compactor(ctx)
    ctx.on_unload(rollover.attend(ctx.serves))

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
