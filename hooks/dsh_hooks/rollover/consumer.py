"""In each realm that has an engine: take a session's request at its next step, and open the new window."""

from dsh_hooks.meter import Meter
from dsh_hooks.rollover import Rollover
from dsh_hooks.rollover.compactor import Compactor
from dsh_realms import Context, HookConfig, Next, PreStep, Step

inject = ("compaction", "rollover", "meter")
each_realm = True


def apply(ctx: Context, config: HookConfig) -> None:
    rollover, meter, compactor = ctx.service(Rollover), ctx.service(Meter), Compactor(ctx)
    ctx.on_unload(rollover.attend(ctx.serves))

    @ctx.on(PreStep)
    async def consume(event: PreStep, next: Next[Step]) -> Step:
        """Before `next`: that is where DSH puts AGENTS.md back, if it has just left the window."""
        if claim := await rollover.claim(event.session):
            with claim:
                result = await compactor.on_request(event.session, with_checkpoint=claim.flag.get("checkpoint") is True)
                await rollover.outcomes.settle(claim, result, (await meter.usage(event.session)).compactions)
        return await next()
