"""The `forget` hook: the user's `/forget`."""

import re

from dsh_hooks.archive import Archive
from dsh_hooks.forget import texts
from dsh_hooks.forget.forgetting import Forgetting
from dsh_hooks.notes import Access
from dsh_realms import Context, HookConfig, Session, translate

inject = ("archive",)

_QUOTED = re.compile(r"""["'`“‘「](.+)["'`”’」]""", re.DOTALL)


def apply(ctx: Context, config: HookConfig) -> None:
    """Offer the command."""

    @ctx.command("forget", texts.COMMAND.fill(), texts.HINT.fill())
    async def forget(text: str, session: Session) -> str:
        typed = quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text
        stored = await ctx.service(Archive).own(session)
        forgetting = await ctx.offload(Forgetting, ctx.home, Access(ctx).notebook, stored, typed)
        await ctx.offload(forgetting.carry_out, ctx.clock.millis())
        language = ctx.page_language(session)
        return " ".join(translate(each, language) for each in (*forgetting.outcome(), *forgetting.warnings))
