"""How stored sessions descend from one another, where a fork left its parent, and which belong together."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from dsh_base import Refusal
from dsh_hooks.archive.homes import StoredSession, find_session, open_session, root_of
from dsh_hooks.forgotten import Forgotten, records_folder
from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts import AssistantMessage, LogReader, Reopened, TurnBegan, types_of

_NEVER = sys.maxsize


class Scope:
    """The sessions that one session's model may read while the setting `scope` is "workspace".

    They are those of its place, its ancestors and descendants, and those that handed off to it or to an ancestor.
    `predecessors` reads a transcript, so it is called only when the cheaper tests have failed.
    `place_of` says which place a folder belongs to.
    """

    def __init__(
        self,
        session: StoredSession,
        predecessors: Callable[[StoredSession], list[str]],
        place_of: Callable[[str], str | Path] = os.path.normpath,
    ) -> None:
        self._place_of = cache(place_of)
        self._session = session
        self._predecessors_of = predecessors

    def __contains__(self, other: StoredSession) -> bool:
        own = self._session
        if (place := self._place(own)) is not None and place == self._place(other):
            return True
        return (
            any(each.id == other.id for each in self._ancestry)
            or any(each.id == own.id for each in ancestry(other))
            or other.id in self._predecessors
        )

    def _place(self, session: StoredSession) -> str | None:
        cwd = session.header.cwd
        return os.path.normcase(self._place_of(cwd)) if cwd and "\0" not in cwd else None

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


class Fork(NamedTuple):
    """How much of one ancestor a session began with."""

    parent_id: str
    made_at: int
    """When the fork was made, in epoch milliseconds."""
    end_seq: int
    """The parent's first turn or reply that the fork lacks. What happened between turns before it still counts."""
    end_time: int

    def includes(self, seq: int | None, time: int) -> bool:
        """Tell whether something happened before the cut. It goes by the time only if the seq is not known."""
        return time < self.end_time if seq is None else seq < self.end_seq


def forks_behind(session: StoredSession) -> Iterator[Fork]:
    """Yield a `Fork` for each ancestor whose events the session began with, its parent first."""
    made_at = cut = _NEVER
    for child, parent in pairwise([*ancestry(session), None]):
        if not (child and child.header.is_seeded and child.header.parent):
            return
        made_at = min(made_at, child.header.created_at)
        cut = min(cut, child.header.seed_length or _cut_of(child))
        end = _first_left_out(parent.path, cut, made_at) if parent else (cut, _NEVER)
        yield Fork(child.header.parent, made_at, *end)


def _cut_of(fork: StoredSession) -> int:
    try:
        return _find_cut(fork.path)
    except ValueError:  # the mark is not on disk yet, so this must not be remembered
        return _NEVER


@lru_cache(maxsize=256)
def _find_cut(path: Path) -> int:
    """Find the mark that ends a fork's inherited events. It is the last, since a fork of a fork inherits one too."""
    marks = LogReader(path).read_items(types_of(Reopened))
    return max(mark.seq for mark in marks if isinstance(mark, Reopened) and mark.inherited)


@lru_cache(maxsize=256)
def _first_left_out(parent: Path, cut: int, made_at: int) -> tuple[int, int]:
    """Find the seq and time of the parent's first turn or reply from the cut on, if it came before the fork."""
    for item in LogReader(parent).read_items(types_of(TurnBegan, AssistantMessage)):
        if item.seq >= cut and item.time <= made_at:
            return item.seq, item.time
    return _NEVER, _NEVER
