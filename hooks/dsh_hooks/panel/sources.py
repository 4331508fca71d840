"""Finds the session that a page shows, and reads its log and notes whether or not DSH has it open."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from dsh_hooks.archive import StoredSession, find_session, open_session, redaction_of
from dsh_hooks.notebook import Pages
from dsh_hooks.notes import Notes
from dsh_hooks.panel import texts
from dsh_hooks.transcripts import Fold, Follower
from dsh_realms import Context, Language, Refusal, Session, Sessions, translate

T = TypeVar("T")
F = TypeVar("F", bound=Fold)

_FOLDS_KEPT = 16


class Shown(NamedTuple):
    """A session that a page shows. A blank one is not stored yet, and a finished subagent is no longer live."""

    id: str
    live: Session | None
    stored: StoredSession | None

    def transcript(self) -> StoredSession:
        """Return its transcript, or raise `Refusal` if it has none yet."""
        if self.stored is None:
            raise Refusal(texts.NOTHING_LOGGED.fill())
        return self.stored


class Sources:
    """Reads for the panel. It keeps the folds of the sessions last shown, so a poll reads only what is new."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._sessions = ctx.service(Sessions)
        self._followed = lru_cache(_FOLDS_KEPT)(
            lambda path, kind: (
                Follower(path, kind, partial(redaction_of, ctx.home, path, masks=False)),
                threading.Lock(),
            )
        )

    async def find(self, session_id: str) -> Shown:
        """Return a session for which the panel is on, or raise `Refusal`."""
        live = await self._sessions.get(session_id)
        if live is None:
            if stored := await self._ctx.offload(find_session, self._ctx.home / "sessions", session_id):
                return Shown(session_id, None, stored)
            raise Refusal(texts.NOT_OPEN.fill())
        if not self._ctx.serves(live):
            raise Refusal(texts.OFF.fill())
        await self._sessions.flush(session_id)
        path = Path(live.transcript or "")
        return Shown(session_id, live, open_session(path) if path.is_file() else None)

    async def ask(self, shown: Shown, kind: type[F], question: Callable[[F], T]) -> T:
        """Put a question to a fold of the session's log. It runs in a thread, and must not keep the fold."""
        if shown.stored is None:
            return question(kind())
        follower, lock = self._followed(shown.stored.path, kind)

        def answer() -> T:
            with lock:
                return question(follower.read())

        return await self._ctx.offload(answer)

    async def notes(self, shown: Shown, language: Language) -> Pages | None:
        """Read the session's notes, or return None if their hook is off. A failure becomes a warning."""
        if not (notes := self._ctx.find(Notes, shown.live)):
            return None
        try:
            pages = await notes.read(shown.id)
        except (Refusal, OSError) as error:
            return Pages([], [texts.NOTES_UNREADABLE(language, cause=error)])
        return pages._replace(warnings=[translate(warning, language) for warning in pages.warnings])
