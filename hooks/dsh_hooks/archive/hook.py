"""The `archive` hook, which opens the transcripts of live sessions for the other hooks."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from dsh_hooks.archive import texts
from dsh_hooks.archive.homes import StoredSession, open_session
from dsh_hooks.archive.lineage import redaction_of
from dsh_hooks.transcripts import Fold, Follower
from dsh_realms import Context, HookConfig, Refusal, Session, SessionClosed, Sessions

inject = ("sessions",)
provides = ("archive",)

T = TypeVar("T")
F = TypeVar("F", bound=Fold)


@dataclass
class _Followed:
    """The folds that are kept for one live session, by transcript, kind and whether they are masked."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    followers: dict[tuple[Path, type, bool], Follower[Any]] = field(default_factory=dict)


class Archive:
    """Gives a live session's transcript, and keeps folds of it so that each event is read only once."""

    service_name: ClassVar[str] = "archive"

    def __init__(self, ctx: Context) -> None:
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

    def ask(self, stored: StoredSession, kind: type[F], question: Callable[[F], T], *, masks: bool = True) -> T:
        """Do what `consult` does for any stored session, blocking. Only a live session's fold is kept."""
        redaction = partial(redaction_of, self._ctx.home, stored.path, masks=masks)
        if self._ctx.session(stored.id) is None:
            return question(Follower(stored.path, kind, redaction).read())
        followed = self._followed[stored.id]
        with followed.lock:
            if (stored.path, kind, masks) not in followed.followers:
                followed.followers[stored.path, kind, masks] = Follower(stored.path, kind, redaction)
            return question(followed.followers[stored.path, kind, masks].read())

    def _forget(self, event: SessionClosed) -> None:
        self._followed.pop(event.session_id, None)


def apply(ctx: Context, config: HookConfig) -> None:
    """Provide the `Archive` service."""
    ctx.on(SessionClosed)(ctx.provide(Archive, Archive(ctx))._forget)
