"""Which other sessions a model may read when the scope is "workspace"."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

from dsh_hooks.archive.homes import StoredSession, find_session, root_of
from dsh_realms import Refusal


class Scope:
    """The same folder, ancestors and descendants, and whoever handed off to the session or to an ancestor.

    `handed_by` reads a transcript, so it is called only when the cheaper tests have failed.
    """

    def __init__(self, session: StoredSession, handed_by: Callable[[StoredSession], list[str]]) -> None:
        self._session, self._handed_by = session, handed_by

    def __contains__(self, other: StoredSession) -> bool:
        own = self._session
        if (folder := _folder(own)) is not None and folder == _folder(other):
            return True
        return (
            any(each.id == other.id for each in self._line)
            or any(each.id == own.id for each in _line_of(other))
            or other.id in self._predecessors
        )

    @cached_property
    def _line(self) -> list[StoredSession]:
        return list(_line_of(self._session))

    @cached_property
    def _predecessors(self) -> set[str]:
        return {earlier for each in self._line for earlier in self._handed_by(each)}


def _folder(session: StoredSession) -> str | None:
    return os.path.normcase(os.path.normpath(session.header.cwd)) if session.header.cwd else None


def _line_of(session: StoredSession) -> Iterator[StoredSession]:
    """The session and its ancestors, as far as their transcripts can be opened."""
    seen: set[str] = set()
    current: StoredSession | None = session
    with suppress(Refusal, OSError):
        while current and current.id not in seen:
            seen.add(current.id)
            yield current
            current = find_session(root_of(session.path), current.header.parent) if current.header.parent else None
