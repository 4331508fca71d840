"""The `handoff` tool, which passes a task to another session with its brief and the key to its history."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from dsh_hooks.archive import StoredSession
from dsh_hooks.archive_hook import Archive
from dsh_hooks.brief import (
    HANDOFF_SAVED,
    Brief,
    Briefing,
    Briefs,
    Label,
    Room,
    context_to_hand_over,
    excerpts_of,
    render,
    words_to_hand_over,
)
from dsh_hooks.formatting import clip, quote
from dsh_hooks.handoff import texts
from dsh_hooks.notebook import MAX_NOTE_CHARS, Excerpt, Handoff, Note, Source, chain_of, enclose
from dsh_realms import Context, HookConfig, Refusal, Session

inject = ("archive", "briefs")

MAX_TASK_CHARS = 16_000
_PROMPT_CHARS = 46_000
"""For the task and the brief together. DSH cuts a tool's result at about 50,000 characters."""
_BRIEF_CHARS = 32_000
_GOAL_CHARS = 16_000
_REQUEST_CHARS = 12_000
_NOT_EXCERPTED = (
    "pins",
    "messages",
    "request",
    "handed over",
    "sessions",
    "done since",
    "names",
    "text in hand",
    "masks",
)
"""The parts that reach the successor's own briefs in another form, or that would soon be out of date there."""


class HandoffArguments(Struct):
    """The arguments of the `handoff` tool."""

    task: str
    checkpoint: str = ""


async def hand_off(
    ctx: Context, briefs: Briefs, session: Session, stored: StoredSession, args: HandoffArguments, source: Source
) -> str:
    """Save a handoff and return its prompt. Without a new checkpoint, its note is only a record of the task."""
    if not args.task.strip():
        raise Refusal(texts.NO_TASK.fill())
    if len(args.task) > MAX_TASK_CHARS:
        raise Refusal(texts.LONG_TASK.fill(length=len(args.task), most=MAX_TASK_CHARS))
    args = HandoffArguments(await briefs.blank(stored, args.task), await briefs.blank(stored, args.checkpoint))
    briefing = await briefs.prepare(session, stored)
    has_checkpoint = bool(args.checkpoint.strip())
    note = Note(
        ts=ctx.clock.millis(),
        source=source if has_checkpoint else "auto",
        tag="handoff",
        text=args.checkpoint if has_checkpoint else args.task,
        compactions=len(briefing.digest.window_log.windows) - 1,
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
    async def handoff(args: HandoffArguments, session: Session) -> str:
        try:
            prompt = await hand_off(ctx, ctx.service(Briefs), session, await archive.own(session), args, "model")
        except (Refusal, OSError) as error:
            raise Refusal(texts.NOT_SAVED.fill(cause=error)) from error
        return f"{HANDOFF_SAVED(ctx.language(session))}\n\n{prompt}"


def describe_handoff(briefing: Briefing, brief: Brief, task: str) -> Handoff:
    """Collect what the successor keeps through its own windows, under a new token."""
    said = tuple(words_to_hand_over(briefing))
    return Handoff(
        token=os.urandom(8).hex(),
        task=task,
        goal=replace(said[0], text=said[0].text[:_GOAL_CHARS], after=None) if said else None,
        chain=tuple(chain_of(briefing.received.values())),
        pins=tuple(pin for _, pin in briefing.pages.pins),
        said=said,
        excerpts=tuple(_excerpts(briefing, brief)),
    )


def write_prompt(briefing: Briefing, brief: Brief, handoff: Handoff, max_chars: int | None) -> str:
    """Write the prompt, between the two lines that name its token."""
    room = Room(len, min(max_chars or _BRIEF_CHARS, _BRIEF_CHARS), _REQUEST_CHARS, _PROMPT_CHARS - len(handoff.task))
    notes = briefing.call("notes", action="read")
    prompt = briefing.say(
        texts.PROMPT,
        id=quote(briefing.session_id),
        task=handoff.task,
        notes=briefing.say(texts.NOTES, call=notes) if notes else "",
        brief=render(brief, room, for_successor=True),
    )
    return enclose(prompt, handoff.token, briefing.session_id)


def with_note(briefing: Briefing, note: Note) -> Briefing:
    """Return the briefing for a successor, as it will be once the handoff's note is saved."""
    return replace(briefing, pages=briefing.pages._replace(notes=[*briefing.pages.notes, note]), for_successor=True)


def _excerpts(briefing: Briefing, brief: Brief) -> Iterator[Excerpt]:
    """Yield the notes and the work in hand. A session that wrote no note passes on those that it was handed."""
    if not briefing.pages.standing():
        for received in briefing.received.values():
            yield from (each for each in excerpts_of(briefing, received) if each.name == "notes")
    yield from context_to_hand_over(briefing)
    for part in brief.parts:
        if part.name not in _NOT_EXCERPTED and (steps := len(part.growth())):
            label, *lines = part.lines(steps)
            if text := "\n".join(line for line in lines if not isinstance(line, Label)):
                yield Excerpt(briefing.session_id, part.name, str(label), clip(text, MAX_NOTE_CHARS))
