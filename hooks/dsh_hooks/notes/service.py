"""The `Notes` service, by which hooks write and read a session's notes and pins."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from msgspec.structs import asdict, replace

from dsh_hooks.archive import find_session, open_session
from dsh_hooks.measure import Usage
from dsh_hooks.meter import Meter
from dsh_hooks.notebook import Note, Notebook, Pages, Pins, Source
from dsh_hooks.notes import texts
from dsh_realms import Context, Refusal, Session


class Notes:
    """Writes and reads the notes of any session, open or not. What it writes is on disk when the call returns."""

    service_name: ClassVar[str] = "notes"

    def __init__(self, ctx: Context, notebook: Notebook) -> None:
        self.notebook = notebook
        self._ctx = ctx

    async def append(
        self, session_id: str, text: str, *, tag: str | None = None, source: Source = "auto", seq: int | None = None
    ) -> Note:
        """Add a note. One whose source is "model", "user" or "hook" goes into the next window."""
        note = await self._stamp(session_id, text, source, tag, seq)
        await self._ctx.offload(self.notebook.append, session_id, note)
        return note

    async def read(self, session_id: str) -> Pages:
        """Read a session's notes, the earliest first, with those that a fork inherited."""
        return await self._ctx.offload(self._read, session_id)

    async def save_checkpoint(self, session: Session, text: str, *, tool: str, tag: str | None = None) -> None:
        """Save what the model passed to `tool`. The note names the call's message, so a brief need not repeat it."""
        usage = await self._usage(session)
        reply = usage.last_reply if usage else None
        seq = reply.seq if reply and tool in reply.calls else None
        try:
            await self.append(session.id, text, tag=tag, source="model", seq=seq)
        except Refusal as error:
            raise Refusal(texts.NOT_SAVED.fill(cause=error)) from error

    async def record_compaction(self, session: Session, end_seq: int) -> None:
        """Add the automatic note for a compaction that has just ended, with its reason and its sizes."""
        if not (usage := await self._usage(session)):
            return
        text = texts.COMPACTED(self._ctx.language(session), count=usage.compactions, seq=end_seq)
        note = await self._stamp(session.id, text, "auto", "compaction", end_seq)
        await self._ctx.offload(self.notebook.append, session.id, replace(note, **asdict(usage.change)))

    async def pin(self, session_id: str, text: str, source: Source = "hook", *, tag: str | None = None) -> int:
        """Pin a text for every later window, and return its number. Raises `Refusal` past the limits on pins."""
        return await self._ctx.offload(self.pins(session_id).add, await self._stamp(session_id, text, source, tag))

    async def unpin(self, session_id: str, which: int | str, source: Source = "hook") -> int:
        """Remove the pin with that number, tag or text, and return its number. Only "user" can remove the user's."""
        return await self._ctx.offload(self.pins(session_id).remove, which, await self._stamp(session_id, "", source))

    def pins(self, session_id: str) -> Pins:
        """Return a session's pins, whose methods block."""
        return Pins(self.notebook, session_id, partial(self._read, session_id))

    async def _stamp(
        self, session_id: str, text: str, source: Source, tag: str | None = None, seq: int | None = None
    ) -> Note:
        """Make a note that records when, and in an open session also where, it was written."""
        session = self._ctx.session(session_id)
        usage = await self._usage(session) if session else None
        compactions = usage.compactions if usage else None
        position = session.seq if session else None
        now = self._ctx.clock.millis()
        return Note(ts=now, source=source, tag=tag, text=text, compactions=compactions, seq=seq, position=position)

    async def _usage(self, session: Session) -> Usage | None:
        """Ask the meter, if it is on. Without it notes still work, and do not record their window."""
        meter = self._ctx.find(Meter, session)
        return await meter.usage(session) if meter else None

    def _read(self, session_id: str) -> Pages:
        session = self._ctx.session(session_id)
        if session is None:
            stored = find_session(self._ctx.home / "sessions", session_id)
        elif session.parent and session.transcript and Path(session.transcript).exists():
            stored = open_session(Path(session.transcript))
        else:
            stored = None
        return self.notebook.read_with_inherited(stored) if stored else self.notebook.read(session_id)
