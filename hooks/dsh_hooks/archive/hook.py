"""Open stored sessions for the other hooks: a session's own digest, and those that it may read."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, TypeVar

from dsh_hooks.archive.homes import StoredSession, find_session, list_sessions, open_session, root_of
from dsh_hooks.archive.lineage import Scope
from dsh_hooks.brief.digest import Digest, Follower
from dsh_hooks.config import HistoryConfig, NotesConfig, or_default
from dsh_hooks.formatting import quote
from dsh_hooks.notes import texts
from dsh_hooks.notes.handoffs import chain_of, verify
from dsh_hooks.notes.notebook import Notebook
from dsh_realms import Context, HookConfig, Refusal, Session, SessionClosed, Sessions

inject = ("sessions",)
provides = ("archive",)

T = TypeVar("T")


class Archive:
    service_name: ClassVar[str] = "archive"

    def __init__(self, ctx: Context) -> None:
        self.notebook = Notebook(or_default(ctx.config_of("notes"), NotesConfig).folder(ctx.home))
        self._ctx, self._sessions = ctx, ctx.service(Sessions)
        self._followers: dict[str, Follower] = {}
        self._turns: dict[str, threading.Lock] = {}

    async def own(self, session: Session) -> StoredSession:
        """The session's transcript, up to date: on some profiles the file lags behind the running turn."""
        await self._sessions.flush(session.id)
        if session.transcript is None or not Path(session.transcript).exists():
            raise Refusal(texts.NO_TRANSCRIPT(self._ctx.settings.language))
        return open_session(Path(session.transcript))

    async def consult(self, session: Session, question: Callable[[StoredSession, Digest], T]) -> T:
        """`question` runs in a thread, and must not keep the digest."""
        stored = await self.own(session)
        return await self._ctx.offload(self._with_digest, stored, lambda digest: question(stored, digest))

    async def readable(self, session: Session, session_id: str | None) -> StoredSession:
        """One message serves for a session that is absent and one that is out of scope, so it gives nothing away."""
        own = await self.own(session)
        if not (wanted := (session_id or "").strip()) or wanted == session.id:
            return own
        await self._flush_if_live(wanted)
        scope = self._scope(session, own)

        def find() -> StoredSession | None:
            other = find_session(root_of(own.path), wanted)
            return other if other and (scope is None or other in scope) else None

        if found := await self._ctx.offload(find):
            return found
        text = texts.NO_SESSION if scope is None else texts.OUT_OF_SCOPE
        raise Refusal(text(self._ctx.settings.language, id=quote(wanted)))

    async def all_readable(self, session: Session) -> tuple[list[StoredSession], int]:
        """With the number that could not be opened. Their folder is unknown, so they are not named."""
        own = await self.own(session)
        scope, unreadable = self._scope(session, own), list[str]()

        def find() -> list[StoredSession]:
            return [each for each in list_sessions(root_of(own.path), unreadable) if scope is None or each in scope]

        found = await self._ctx.offload(find)
        for each in found:
            if each.id != session.id:
                await self._flush_if_live(each.id)
        return found, len(unreadable)

    async def _flush_if_live(self, session_id: str) -> None:
        if self._ctx.session(session_id):
            await self._sessions.flush(session_id)

    def _scope(self, session: Session, own: StoredSession) -> Scope | None:
        if or_default(self._ctx.config_of("history", session.id), HistoryConfig).scope == "all":
            return None
        return Scope(own, self._handed_by)

    def _handed_by(self, stored: StoredSession) -> list[str]:
        return chain_of(verify(self._with_digest(stored, lambda each: list(each.mentions)), self.notebook).values())

    def _with_digest(self, stored: StoredSession, question: Callable[[Digest], T]) -> T:
        if self._ctx.session(stored.id) is None:
            return question(Follower(stored.path).read())
        with self._turns.setdefault(stored.id, threading.Lock()):
            follower = self._followers.get(stored.id)
            if follower is None or follower.path != stored.path:
                follower = self._followers[stored.id] = Follower(stored.path)
            return question(follower.read())

    def _forget(self, event: SessionClosed) -> None:
        self._followers.pop(event.session_id, None)
        self._turns.pop(event.session_id, None)


def apply(ctx: Context, config: HookConfig) -> None:
    ctx.on(SessionClosed)(ctx.provide(Archive, Archive(ctx))._forget)
