"""Mask secrets in the results of tools, before the model or the transcript gets them."""

import re

from dsh_realms import AfterTool, Context, HookConfig, Next, ToolOutput


class Config(HookConfig):
    """Regular expressions that match a secret."""

    patterns: tuple[str, ...] = (
        r"\bsk-[A-Za-z0-9_-]{20,}",
        r"\bgh[pousr]_[A-Za-z0-9]{30,}",
        r"\bAKIA[0-9A-Z]{16}\b",
    )


def apply(ctx: Context, config: Config) -> None:
    """Listen to every tool, since a secret can come from any."""
    patterns = [re.compile(pattern) for pattern in config.patterns]

    @ctx.on(AfterTool)
    async def mask(event: AfterTool, next: Next[ToolOutput]) -> ToolOutput:
        result = await next()
        for pattern in patterns:
            result = result.mask(pattern)
        return result
