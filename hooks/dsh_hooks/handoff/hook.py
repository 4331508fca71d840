"""The `handoff` tool, which passes a task to another session with its brief and the key to its history."""

from msgspec import Struct
from msgspec.structs import replace

from dsh_hooks.archive import StoredSession
from dsh_hooks.archive_hook import Archive
from dsh_hooks.brief import HANDOFF_SAVED, Briefs
from dsh_hooks.handoff import texts
from dsh_hooks.handoff.prompt import describe_handoff, with_note, write_prompt
from dsh_hooks.notebook import Note, Source
from dsh_realms import Context, HookConfig, Refusal, Session

inject = ("archive", "briefs")

MAX_TASK_CHARS = 16_000


class Arguments(Struct):
    """The arguments of the `handoff` tool."""

    task: str
    checkpoint: str = ""


async def hand_off(ctx: Context, session: Session, stored: StoredSession, args: Arguments, source: Source) -> str:
    """Save a handoff and return its prompt. Without a new checkpoint, its note is only a record of the task."""
    if not args.task.strip():
        raise Refusal(texts.NO_TASK.fill())
    if len(args.task) > MAX_TASK_CHARS:
        raise Refusal(texts.LONG_TASK.fill(length=len(args.task), most=MAX_TASK_CHARS))
    briefs = ctx.service(Briefs)
    args = Arguments(await briefs.blank(stored, args.task), await briefs.blank(stored, args.checkpoint))
    briefing = await briefs.prepare(session, stored)
    has_checkpoint = bool(args.checkpoint.strip())
    note = Note(
        ts=ctx.clock.millis(),
        source=source if has_checkpoint else "auto",
        tag="handoff",
        text=args.checkpoint if has_checkpoint else args.task,
        compactions=len(briefing.digest.window_starts) - 1,
        position=session.seq if session.seq >= 0 else None,
    )
    briefing = with_note(briefing, note)
    brief = await briefs.collect(briefing)
    handoff = await ctx.offload(describe_handoff, briefing, brief, args.task)
    await ctx.offload(briefs.notebook.append, session.id, replace(note, handoff=handoff))
    return await briefs.blank(stored, await ctx.offload(write_prompt, briefing, brief, handoff, briefs.max_chars))


def apply(ctx: Context, config: HookConfig) -> None:
    """Offer the `handoff` tool."""
    archive = ctx.service(Archive)
    language = ctx.language()
    about = {"task": texts.TASK(language), "checkpoint": texts.CHECKPOINT(language)}

    @ctx.tool(f"{ctx.settings.tool_prefix}handoff", texts.TOOL(language), about)
    async def handoff(args: Arguments, session: Session) -> str:
        try:
            prompt = await hand_off(ctx, session, await archive.own(session), args, "model")
        except (Refusal, OSError) as error:
            raise Refusal(texts.NOT_SAVED.fill(cause=error)) from error
        return f"{HANDOFF_SAVED(ctx.language(session))}\n\n{prompt}"
