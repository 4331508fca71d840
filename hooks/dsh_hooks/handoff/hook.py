"""The `handoff` tool: pass a task, with its brief and the key to its history, to another session."""

from msgspec import Struct

from dsh_hooks.brief import Briefs
from dsh_hooks.brief.compose import Brief
from dsh_hooks.handoff import texts
from dsh_hooks.handoff.prompt import hand_off
from dsh_hooks.notes import Access
from dsh_hooks.notes.texts import NOT_SAVED
from dsh_realms import Context, HookConfig, Refusal, Session

inject = ("archive", "briefs")


class Arguments(Struct):
    """The arguments of the `handoff` tool."""

    task: str
    checkpoint: str = ""


def apply(ctx: Context, config: HookConfig) -> None:
    """Offer the `handoff` tool."""
    briefs = ctx.service(Briefs)
    notebook = Access(ctx).notebook
    language = ctx.settings.language
    about = {"task": texts.TASK(language), "checkpoint": texts.CHECKPOINT(language)}

    @ctx.tool(f"{ctx.settings.tool_prefix}handoff", texts.TOOL(language), about)
    async def handoff(args: Arguments, session: Session) -> str:
        now = ctx.clock.millis()

        def write(brief: Brief) -> str:
            return hand_off(brief, notebook, args.task, args.checkpoint, source="model", ts=now, room=briefs.room)

        try:
            return f"{texts.SAVED(language)}\n\n{await briefs.use(session, write)}"
        except OSError as error:
            raise Refusal(NOT_SAVED(language, cause=error)) from error
