"""The `notes` hook: the model's `notes` tool, the user's `/pin` and `/unpin`, and a note for each compaction."""

from typing import ClassVar, Literal, Protocol

from msgspec import Struct

from dsh_hooks.archive_hook import Archive
from dsh_hooks.config import NotesConfig
from dsh_hooks.formatting import quote
from dsh_hooks.notebook import blank_pages, who
from dsh_hooks.notes import texts
from dsh_hooks.notes.pages import show_notes
from dsh_hooks.notes.pin_news import announce_pins
from dsh_hooks.notes.service import Notes
from dsh_hooks.redaction import Redaction
from dsh_realms import CompactionEnd, Context, Refusal, Session

inject = ("archive",)
provides = ("notes",)
Config = NotesConfig


class ProjectMemory(Protocol):
    """What the action `remember` needs of the `memory` hook, which stands on this one."""

    service_name: ClassVar[str] = "memory"

    async def write_for_model(self, session: Session, text: str, which: str) -> str:
        """Add an entry, or change or remove the model's entry `which`. Returns the tool's result."""


class NotesArguments(Struct):
    """The arguments of the `notes` tool."""

    action: Literal["write", "read", "pin", "unpin", "remember"]
    text: str = ""
    tag: str = ""
    session_id: str = ""


def apply(ctx: Context, config: NotesConfig) -> None:
    """Provide the `Notes` service, and offer it to the model and the user."""
    notes = ctx.provide(Notes, Notes(ctx, ctx.service(Archive).notebook))
    _offer_tool(ctx, notes)
    _offer_commands(ctx, notes)
    announce_pins(ctx, notes)

    @ctx.on(CompactionEnd)
    async def note_compaction(event: CompactionEnd) -> None:
        if event.error is not None or not (session := ctx.session(event.session_id)):
            return
        written = await ctx.offload(notes.notebook.read, session.id)
        if not any((note.tag, note.seq) == ("compaction", event.seq) for note in written.notes):  # events can repeat
            await notes.record_compaction(session, event.seq)


def _offer_tool(ctx: Context, notes: Notes) -> None:
    tool = f"{ctx.settings.tool_prefix}notes"
    about = {"text": texts.TEXT, "tag": texts.TAG, "session_id": texts.SESSION}

    @ctx.tool(tool, texts.TOOL(ctx.language()), {name: text(ctx.language()) for name, text in about.items()})
    async def use_notes(args: NotesArguments, session: Session) -> str:
        language = ctx.language(session)
        tag = args.tag.strip()
        other = None if args.session_id.strip() in ("", session.id) else args.session_id.strip()
        if args.action == "read":
            return await read(session, other, tag)
        if other:
            raise Refusal(texts.OWN_ONLY(language))
        if args.action == "unpin":
            return texts.UNPINNED(language, number=await notes.unpin(session.id, tag or args.text, "model"))
        if args.action == "remember":
            if not (memory := ctx.find(ProjectMemory, session)):
                raise Refusal(texts.NO_MEMORY(language))
            return await memory.write_for_model(session, args.text, tag if tag.startswith("#") else "")
        if not args.text.strip():
            raise Refusal(texts.NO_TEXT(language, action=args.action))
        if args.action == "pin":
            return texts.PINNED(language, number=await notes.pin(session.id, args.text, "model", tag=tag or None))
        await notes.save_checkpoint(session, args.text, tool=tool, tag=tag or None)
        return texts.SAVED(language)

    async def read(session: Session, other: str | None, tag: str) -> str:
        if other:
            stored = await ctx.service(Archive).readable(session, other)
            pages = await ctx.offload(notes.notebook.read_with_inherited, stored)
            pages = await ctx.offload(blank_pages, pages, Redaction(masks=True))
        else:
            pages = await notes.read(session.id)
        path = notes.notebook.path(other or session.id)
        return show_notes(pages, tag, language=ctx.language(session), tool=tool, session_id=other, path=path)


def _offer_commands(ctx: Context, notes: Notes) -> None:
    @ctx.command("pin", texts.PIN_COMMAND.fill(), texts.PIN_HINT.fill())
    async def pin(text: str, session: Session) -> str:
        language = ctx.page_language(session)
        if text.strip():
            number = await notes.pin(session.id, text, "user")
            return f"{texts.PINNED(language, number=number)} {texts.HOW_TO_UNPIN(language, number=number)}"
        listed = [
            texts.LISTED_PIN(language, number=number, who=who(note.source), text=quote(note.text))
            for number, note in (await notes.read(session.id)).pins
        ]
        return "\n".join(listed) or texts.HOW_TO_PIN(language)

    @ctx.command("unpin", texts.UNPIN_COMMAND.fill(), texts.UNPIN_HINT.fill())
    async def unpin(text: str, session: Session) -> str:
        return texts.UNPINNED(ctx.page_language(session), number=await notes.unpin(session.id, text, "user"))
