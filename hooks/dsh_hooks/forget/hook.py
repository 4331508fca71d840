"""The `forget` hook: the user's `/forget`, and the passing on of what was forgotten to sessions that begin later."""

import re
from pathlib import Path

from dsh_hooks.archive import ancestry, find_session, root_of
from dsh_hooks.archive_hook import Archive
from dsh_hooks.caches import PURPOSES, sweep_caches
from dsh_hooks.forget import texts
from dsh_hooks.forget.forgetting import Forgetting
from dsh_hooks.forgotten import Forgotten, records_folder
from dsh_hooks.notebook import Notebook, chain_of, split_handoffs, verify
from dsh_realms import Context, HookConfig, Next, Opening, Session, Step, Summarised, translate

inject = ("archive",)

_SWEEP_SECONDS = 600
"""How often the caches of deleted sessions are removed, since they hold those sessions' words."""
_QUOTED = re.compile(r"""["'`“‘「](.+)["'`”’」]""", re.DOTALL)


def apply(ctx: Context, config: HookConfig) -> None:
    """Offer the command, blank the summariser's summaries, and pass the record on to forks and successors."""
    notebook = ctx.service(Archive).notebook

    @ctx.command("forget", texts.COMMAND.fill(), texts.HINT.fill(), private=True)
    async def forget(text: str, session: Session) -> str:
        typed = quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text
        stored = await ctx.service(Archive).own(session)
        forgetting = await ctx.offload(Forgetting, ctx.home, notebook, stored, typed)
        await ctx.offload(forgetting.carry_out, ctx.clock.millis())
        language = ctx.page_language(session)
        return " ".join(translate(each, language) for each in (*forgetting.outcome(), *forgetting.warnings))

    @ctx.every(_SWEEP_SECONDS)
    async def sweep() -> None:
        for purpose in PURPOSES:
            await ctx.offload(sweep_caches, ctx.home, purpose)

    @ctx.on(Summarised)
    async def blank_summary(event: Summarised) -> str | None:
        if not records_folder(ctx.home).exists():
            return None
        lineage = [event.session.id, *await ctx.offload(_ancestors, event.session)]
        blanked = (await ctx.offload(Forgotten.of, ctx.home, lineage)).blank(event.text)
        return None if blanked == event.text else blanked

    @ctx.on(Opening, order=-160, idle=lambda session: True)
    async def inherit(event: Opening, next: Next[Step]) -> Step:
        if event.messages and records_folder(ctx.home).exists():
            await ctx.offload(_inherit, ctx.home, notebook, event)
        return await next()


def _inherit(home: Path, notebook: Notebook, event: Opening) -> None:
    """Copy in the records of the session's ancestors, and of the sessions whose handoffs the step brings."""
    mentions = [mention for message in event.messages for mention in split_handoffs(message.text)[0]]
    earlier = [*_ancestors(event.session), *chain_of(verify(mentions, notebook).values())]
    Forgotten.of(home, earlier).save(home, event.session.id)


def _ancestors(session: Session) -> list[str]:
    if not session.parent:
        return []
    parent = find_session(root_of(Path(session.transcript)), session.parent) if session.transcript else None
    return [session.parent, *(each.id for each in (ancestry(parent) if parent else ()))]
