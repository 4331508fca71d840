"""The `archive` hook, through which the other hooks reach what is stored: transcripts and the notebook.

It joins `archive/` and `notebook/`, which commands use without the bus, and so it lies in neither.
"""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from dsh_hooks.archive import (
    Scope,
    StoredSession,
    find_session,
    list_sessions,
    open_session,
    project_of,
    redaction_of,
    root_of,
    texts,
)
from dsh_hooks.config import HistoryConfig, NotesConfig, or_default
from dsh_hooks.formatting import quote
from dsh_hooks.notebook import Mentions, Notebook, chain_of, verify
from dsh_hooks.transcripts import Fold, Follower
from dsh_realms import Context, HookConfig, Refusal, Session, SessionClosed, Sessions

inject = ("sessions",)
provides = ("archive",)

_CLOSED_KEPT = 8

T = TypeVar("T")
F = TypeVar("F", bound=Fold)


@dataclass
class _Followed:
    """The folds that are kept for one session, by transcript, kind and whether they are masked."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    followers: dict[tuple[Path, type, bool], Follower[Any]] = field(default_factory=dict)


class Archive:
    """Gives the notebook, a live session's transcript, and the other sessions that its model may read.

    It keeps folds of a live transcript, so that each event is read only once.
    """

    service_name: ClassVar[str] = "archive"

    def __init__(self, ctx: Context, notebook: Notebook) -> None:
        self.notebook = notebook
        self._ctx = ctx
        self._sessions = ctx.service(Sessions)
        self._followed: defaultdict[str, _Followed] = defaultdict(_Followed)

    async def own(self, session: Session) -> StoredSession:
        """Return the session's transcript, brought up to date. Raises `Refusal` if it has none."""
        await self._sessions.flush(session.id)
        if session.transcript is None or not Path(session.transcript).exists():
            raise Refusal(texts.NO_TRANSCRIPT.fill())
        return open_session(Path(session.transcript))

    async def flush_if_live(self, session_id: str) -> None:
        """Bring another session's transcript up to date. On some profiles the file lags behind the running turn."""
        if self._ctx.session(session_id):
            await self._sessions.flush(session_id)

    async def consult(
        self, session: Session, kind: type[F], question: Callable[[StoredSession, F], T], *, masks: bool = True
    ) -> T:
        """Put a question to a fold of the session as it is now. It runs in a thread, and must not keep the fold."""
        stored = await self.own(session)
        return await self._ctx.offload(lambda: self.ask(stored, kind, partial(question, stored), masks=masks))

    def ask(
        self,
        stored: StoredSession,
        kind: type[F],
        question: Callable[[F], T],
        *,
        masks: bool = True,
        again: bool = False,
    ) -> T:
        """Do what `consult` does for any stored session, blocking.

        The fold of a session that is not open is kept only if it will be asked `again`, and only for the latest few.
        """
        redaction = partial(redaction_of, self._ctx.home, stored.path, masks=masks)
        if self._ctx.session(stored.id) is None:
            if not again:
                return question(Follower(stored.path, kind, redaction).read())
            closed = [id for id in list(self._followed) if id != stored.id and self._ctx.session(id) is None]
            for id in closed[: 1 - _CLOSED_KEPT]:
                self._followed.pop(id, None)
        followed = self._followed[stored.id]
        with followed.lock:
            if (stored.path, kind, masks) not in followed.followers:
                followed.followers[stored.path, kind, masks] = Follower(stored.path, kind, redaction)
            return question(followed.followers[stored.path, kind, masks].read())

    async def readable(self, session: Session, session_id: str | None) -> StoredSession:
        """Open the session that a model names, or with no id its own.

        One refusal serves for a session that is absent and one that is out of scope, so it gives nothing away.
        """
        own = await self.own(session)
        if not (wanted := (session_id or "").strip()) or wanted == session.id:
            return own
        await self.flush_if_live(wanted)
        scope = self._scope(session, own)

        def find() -> StoredSession | None:
            other = find_session(root_of(own.path), wanted)
            return other if other and (scope is None or other in scope) else None

        if found := await self._ctx.offload(find):
            return found
        text = texts.NO_SESSION if scope is None else texts.OUT_OF_SCOPE
        raise Refusal(text.fill(id=quote(wanted)))

    async def all_readable(self, session: Session) -> tuple[list[StoredSession], int]:
        """List the sessions in scope, and count those that could not be opened, whose folder is unknown."""
        own = await self.own(session)
        scope = self._scope(session, own)
        unreadable: list[str] = []

        def find() -> list[StoredSession]:
            return [each for each in list_sessions(root_of(own.path), unreadable) if scope is None or each in scope]

        found = await self._ctx.offload(find)
        for each in found:
            if each.id != session.id:
                await self.flush_if_live(each.id)
        return found, len(unreadable)

    def predecessors(self, stored: StoredSession) -> list[str]:
        """List the ids of the sessions whose task was handed to this one, the earliest first. This blocks."""
        mentions = self.ask(stored, Mentions, lambda fold: list(fold.found), masks=False)
        return chain_of(verify(mentions, self.notebook).values())

    def _scope(self, session: Session, own: StoredSession) -> Scope | None:
        if or_default(self._ctx.config_of("history", session.id), HistoryConfig).scope == "all":
            return None
        memory = self._ctx.config_of("memory", session.id)  # it names the whole project's sessions to the model
        return Scope(own, self.predecessors, project_of) if memory and memory.enabled else Scope(own, self.predecessors)

    def _forget(self, event: SessionClosed) -> None:
        self._followed.pop(event.session_id, None)


def apply(ctx: Context, config: HookConfig) -> None:
    """Provide the `Archive` service. The notebook is opened here, because it is needed even while `notes` is off."""
    folder = or_default(ctx.config_of("notes"), NotesConfig).folder(ctx.home)
    archive = ctx.provide(Archive, Archive(ctx, Notebook(folder, ctx.home)))
    ctx.on(SessionClosed)(archive._forget)
