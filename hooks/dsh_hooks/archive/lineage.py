"""How stored sessions descend from one another, and which of them belong to the same piece of work."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from dsh_base import Refusal
from dsh_hooks.archive.homes import StoredSession, find_session, open_session, root_of
from dsh_hooks.forgotten import Forgotten, records_folder
from dsh_hooks.redaction import Redaction


class Scope:
    """The sessions that one session's model may read while the setting `scope` is "workspace".

    They are those of its folder, its ancestors and descendants, and those that handed off to it or to an ancestor.
    `predecessors` reads a transcript, so it is called only when the cheaper tests have failed.
    """

    def __init__(self, session: StoredSession, predecessors: Callable[[StoredSession], list[str]]) -> None:
        self._session = session
        self._predecessors_of = predecessors

    def __contains__(self, other: StoredSession) -> bool:
        own = self._session
        if (folder := _folder(own)) is not None and folder == _folder(other):
            return True
        return (
            any(each.id == other.id for each in self._ancestry)
            or any(each.id == own.id for each in ancestry(other))
            or other.id in self._predecessors
        )

    @cached_property
    def _ancestry(self) -> list[StoredSession]:
        return list(ancestry(self._session))

    @cached_property
    def _predecessors(self) -> set[str]:
        return {earlier for each in self._ancestry for earlier in self._predecessors_of(each)}


def ancestry(session: StoredSession) -> Iterator[StoredSession]:
    """Yield the session, its parent and so on, as far as their transcripts can be opened."""
    seen: set[str] = set()
    current: StoredSession | None = session
    with suppress(Refusal, OSError):
        while current and current.id not in seen:
            seen.add(current.id)
            yield current
            current = find_session(root_of(session.path), current.header.parent) if current.header.parent else None


def redaction_of(home: Path, transcript: Path, *, masks: bool = True) -> Redaction:
    """Return what to keep from a transcript's reader: what its session or an ancestor has forgotten, and credentials.

    `masks=False` is for words that go only to the session's own model or its user. What is forgotten stays so.
    """
    forgotten = Forgotten.of(home, _lineage(transcript)) if records_folder(home).exists() else Forgotten()
    return Redaction(forgotten.prints, masks=masks)


@lru_cache(maxsize=256)
def _lineage(transcript: Path) -> list[str]:
    """List the ids of a session and its ancestors, down to the first that was deleted."""
    sessions = list(ancestry(open_session(transcript)))
    return [each.id for each in sessions] + list(filter(None, [sessions[-1].header.parent]))


def _folder(session: StoredSession) -> str | None:
    return os.path.normcase(os.path.normpath(session.header.cwd)) if session.header.cwd else None
