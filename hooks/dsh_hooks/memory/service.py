"""The `Memories` service: a live session's way to its project's entries and earlier sessions."""

from itertools import islice
from pathlib import Path
from typing import ClassVar

from dsh_hooks.archive import StoredSession, find_session, project_of, redaction_of, resolve_session, root_of
from dsh_hooks.archive_hook import Archive
from dsh_hooks.brief import Briefs, session_of
from dsh_hooks.forgotten import Forgotten
from dsh_hooks.formatting import quote
from dsh_hooks.handoff.hook import HandoffArguments, hand_off
from dsh_hooks.memory import texts
from dsh_hooks.memory.earlier import EarlierSession, ask_to_continue, choose_earlier, earlier_sessions
from dsh_hooks.memory.store import Memory, Remembered
from dsh_hooks.notebook import Note, Pins, chain_of, split_handoffs, verify
from dsh_realms import Context, Refusal, Session


class Memories:
    """Remembers for the project in which a session began, and has it continue an earlier session."""

    service_name: ClassVar[str] = "memory"

    def __init__(self, ctx: Context, archive: Archive) -> None:
        self._ctx = ctx
        self._archive = archive
        self._notebook = archive.notebook

    def of(self, session: Session) -> Memory:
        """Return the memory of a session's project. Raises `Refusal` if the session has no folder."""
        if not (folder := folder_of(session)):
            raise Refusal(texts.NO_FOLDER.fill())
        return Memory(self._ctx.home, project_of(folder))

    async def write(self, session: Session, text: str, source: str, which: int | str | None = None) -> Remembered:
        """Add an entry, or change the entry `which`. What the session has forgotten stays out of it."""
        memory, now = self.of(session), self._ctx.clock.millis()
        text = await self._ctx.offload(lambda: self._forgotten(session).blank(text))
        if which is None:
            return await self._ctx.offload(memory.add, text, source, now)
        return await self._ctx.offload(memory.change, which, text, source, now)

    async def write_for_model(self, session: Session, text: str, which: str) -> str:
        """Carry out the action `remember`, and leave a note by which the person is shown what the model wrote."""
        language = self._ctx.language(session)
        if which and not text.strip():
            removed = await self._ctx.offload(self.of(session).remove, which, "model")
            return texts.REMOVED(language, number=removed.number)
        now = self._ctx.clock.millis()
        entry = await self.write(session, text, "model", which or None)
        if entry.ts >= now and not entry.is_users:
            note = Note(ts=now, source="auto", tag="remembered", text=f"#{entry.number} {entry.text}")
            await self._ctx.offload(self._notebook.append, session.id, note)
        said = texts.REMEMBERED if entry.is_users else texts.REMEMBERED_FOR_MODEL
        return said(language, number=entry.number)

    async def keep_pin(self, session: Session, number: int) -> Remembered:
        """Make an entry of one of a session's pins, under the name of the pin's author."""
        pin = await self._ctx.offload(lambda: self._pins(session).find(str(number))[1])
        return await self.write(session, pin.text, pin.source)

    async def earlier(self, session: Session, most: int) -> list[EarlierSession]:
        """List the latest other conversations of a session's project."""
        if not (folder := folder_of(session)):
            return []
        found = earlier_sessions(self._ctx.home, self._root(session), folder, session.id)
        return await self._ctx.offload(lambda: list(islice(found, most)))

    async def ask_to_continue(self, session: Session, typed: str) -> EarlierSession:
        """Have a session take over, at its next step, from the one named or else from its project's latest."""
        self._briefs(session)
        root, now, language = self._root(session), self._ctx.clock.millis(), self._ctx.language(session)
        named = await self._ctx.offload(resolve_session, root, typed.strip()) if typed.strip() else None
        earlier = await self._ctx.offload(choose_earlier, self._ctx.home, root, folder_of(session), session.id, named)
        await self._ctx.offload(ask_to_continue, self._notebook, session.id, earlier, now, language)
        return earlier

    async def take_over(self, session: Session, earlier_id: str) -> str:
        """Make a handoff from an earlier session, pass on its pins and what it forgot, and return the prompt."""
        ctx = self._ctx
        await self._archive.flush_if_live(earlier_id)
        stored: StoredSession | None = await ctx.offload(find_session, self._root(session), earlier_id)
        if stored is None:
            raise Refusal(texts.DELETED.fill(id=quote(earlier_id)))
        earlier = ctx.session(earlier_id) or session_of(stored)
        task = HandoffArguments(texts.TASK(ctx.language(session)))
        prompt = await hand_off(ctx, self._briefs(session), earlier, stored, task, "user")

        def inherit() -> None:
            received = verify(split_handoffs(prompt)[0], self._notebook).values()
            Forgotten.of(ctx.home, chain_of(received)).save(ctx.home, session.id)
            self._pins(session).take_over(pin for each in received for pin in each.handoff.pins)

        await ctx.offload(inherit)
        return prompt

    def _briefs(self, session: Session) -> Briefs:
        if not (briefs := self._ctx.find(Briefs, session)):
            raise Refusal(texts.NEEDS_BRIEF.fill())
        return briefs

    def _pins(self, session: Session) -> Pins:
        if stored := find_session(self._root(session), session.id):
            return Pins.of(stored, self._notebook)
        return Pins(self._notebook, session.id, lambda: self._notebook.read(session.id))

    def _forgotten(self, session: Session) -> Forgotten:
        if session.transcript and Path(session.transcript).exists():
            return redaction_of(self._ctx.home, Path(session.transcript), masks=False)
        return self._notebook.forgotten(session.id)

    def _root(self, session: Session) -> Path:
        return root_of(Path(session.transcript)) if session.transcript else self._ctx.home / "sessions"


def folder_of(session: Session) -> str | None:
    """Return the folder in which a session began. Its project does not change when it moves to another."""
    return session.workspace or session.cwd
