"""A hook that ends or freezes its process at the moment that the session's id names, such as `die-after`."""

import os
import signal

from dsh_realms import AfterTool, BeforeTool, SessionOpened, TurnStopping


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

    @ctx.on(SessionOpened)
    def opened(event):
        maybe_fail(event, "opened")
