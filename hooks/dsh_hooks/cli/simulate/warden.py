"""A hook for scenarios, which logs each opened session, guards a tool, masks a secret and has each turn checked once.

Each handler takes time, so that a fault can strike while it runs.
"""

from dsh_realms import (
    AfterTool,
    BeforeTool,
    Context,
    HookConfig,
    Next,
    Refusal,
    SessionOpened,
    ToolOutput,
    TurnStopping,
    Verdict,
)

SECRET = "hunter2"
CHECK = "Check your work before you stop."

_SECONDS = 0.5


def apply(ctx: Context, config: HookConfig) -> None:
    """Refuse the tool `forbidden`, mask what the tool `secret` returns, and continue each turn once."""

    @ctx.on(SessionOpened)
    async def greet(event: SessionOpened) -> None:
        await ctx.clock.sleep(_SECONDS)
        ctx.log(f"opened {event.session.id} as {event.kind}")

    @ctx.on(BeforeTool, tools=("forbidden", "work"))
    async def guard(event: BeforeTool, next: Next[Verdict]) -> Verdict:
        await ctx.clock.sleep(_SECONDS)
        if event.name == "forbidden":
            raise Refusal("That tool is forbidden.")
        return await next()

    @ctx.on(AfterTool, tools=("secret",))
    async def mask(event: AfterTool, next: Next[ToolOutput]) -> ToolOutput:
        result = await next()
        await ctx.clock.sleep(_SECONDS)
        return result.with_text(result.text.replace(SECRET, "[masked]"))

    @ctx.on(TurnStopping)
    async def insist(event: TurnStopping) -> str | None:
        await ctx.clock.sleep(_SECONDS)
        return None if event.continued else CHECK
