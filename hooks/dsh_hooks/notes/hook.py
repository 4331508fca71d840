"""Notes that outlast a window: the `notes` tool, the service behind it, and a note for each compaction."""

from pathlib import Path
from typing import ClassVar, Literal

from msgspec import Struct

from dsh_hooks.archive import open_session
from dsh_hooks.config import NotesConfig
from dsh_hooks.meter import Meter
from dsh_hooks.notes import texts
from dsh_hooks.notes.access import Access
from dsh_hooks.notes.notebook import Note, Pages, Source
from dsh_hooks.notes.pages import show_notes
from dsh_realms import CompactionEnd, Context, Refusal, Session

__all__ = ["Access", "Notes"]

inject = ("archive", "meter")
provides = ("notes",)
Config = NotesConfig


class Notes:
    """The service by which hooks write and read a session's notes."""

    service_name: ClassVar[str] = "notes"

    def __init__(self, ctx: Context) -> None:
        self.notebook = Access(ctx).notebook
        self._ctx = ctx
        self._meter = ctx.service(Meter)

    async def append(
        self, session_id: str, text: str, *, tag: str | None = None, source: Source = "auto", seq: int | None = None
    ) -> Note:
        """Add a note, which is on disk when this returns. One by "model" or "user" is a checkpoint."""
        session = self._ctx.session(session_id)
        compactions = (await self._meter.usage(session)).compactions if session else None
        note = Note(ts=self._ctx.clock.millis(), source=source, tag=tag, text=text, compactions=compactions, seq=seq)
        await self._ctx.offload(self.notebook.append, session_id, note)
        return note

    async def read(self, session_id: str) -> Pages:
        """Read a session's notes, the earliest first, with those that a live fork inherited."""
        session = self._ctx.session(session_id)

        def read() -> Pages:
            if session and session.parent and session.transcript and Path(session.transcript).exists():
                return self.notebook.read_with_inherited(open_session(Path(session.transcript)))
            return self.notebook.read(session_id)

        return await self._ctx.offload(read)

    async def save_checkpoint(self, session: Session, text: str, *, tool: str, tag: str | None = None) -> None:
        """Save what the model passed to `tool`. The note names the call's message, so a brief need not repeat it."""
        reply = (await self._meter.usage(session)).last_reply
        try:
            await self.append(
                session.id, text, tag=tag, source="model", seq=reply.seq if reply and tool in reply.calls else None
            )
        except (Refusal, OSError) as error:
            raise Refusal(texts.NOT_SAVED(self._ctx.settings.language, cause=error)) from error


class Arguments(Struct):
    """The arguments of the `notes` tool."""

    action: Literal["write", "read"]
    text: str = ""
    tag: str = ""
    session_id: str = ""


def apply(ctx: Context, config: NotesConfig) -> None:
    """Provide the `Notes` service and the `notes` tool, and leave a note at each compaction."""
    notes = ctx.provide(Notes, Notes(ctx))
    language = ctx.settings.language
    tool = f"{ctx.settings.tool_prefix}notes"
    about = {"text": texts.TEXT(language), "tag": texts.TAG(language), "session_id": texts.SESSION(language)}

    @ctx.tool(tool, texts.TOOL(language), about)
    async def use_notes(args: Arguments, session: Session) -> str:
        tag = args.tag.strip()
        other = None if args.session_id.strip() in ("", session.id) else args.session_id.strip()
        if args.action == "write":
            if other or not args.text.strip():
                raise Refusal((texts.OWN_ONLY if other else texts.NO_TEXT)(language))
            await notes.save_checkpoint(session, args.text, tool=tool, tag=tag or None)
            return texts.SAVED(language)
        if other:
            pages = await ctx.offload(notes.notebook.read_with_inherited, await Access(ctx).readable(session, other))
        else:
            pages = await notes.read(session.id)
        path = notes.notebook.path(other or session.id)
        return show_notes(pages, tag, language=language, tool=tool, session_id=other, path=path)

    @ctx.on(CompactionEnd)
    async def note_compaction(event: CompactionEnd) -> None:
        if event.error is not None or not (session := ctx.session(event.session_id)):
            return
        written = await ctx.offload(notes.notebook.read, session.id)
        if not any((note.tag, note.seq) == ("compaction", event.seq) for note in written.notes):  # events can repeat
            text = texts.COMPACTED(language, count=(await ctx.service(Meter).usage(session)).compactions, seq=event.seq)
            await notes.append(session.id, text, tag="compaction", seq=event.seq)
