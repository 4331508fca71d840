"""A hook that ends or freezes its process inside a tool call or at the end of a turn, if the session's id says so."""

import os
import signal

from dsh_realms import AfterTool, BeforeTool, TurnStopping


def apply(ctx, config):
    def maybe_fail(event, moment):
        how, _, when = event.session_id.partition("-")
        if when == moment:
            os.kill(os.getpid(), {"die": signal.SIGKILL, "freeze": signal.SIGSTOP}[how])

    @ctx.on(BeforeTool, tools=("bash",))
    async def before(event, next):
        maybe_fail(event, "before")
        return await next()

    @ctx.on(AfterTool, tools=("bash",))
    async def after(event, next):
        maybe_fail(event, "after")
        return (await next()).with_text("Seen by the hook.")

    @ctx.on(TurnStopping)
    def stopping(event):
        maybe_fail(event, "stopping")
