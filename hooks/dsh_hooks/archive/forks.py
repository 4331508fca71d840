"""Where a fork left its parent's log."""

import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from dsh_hooks.archive.homes import StoredSession
from dsh_hooks.archive.lineage import ancestry
from dsh_hooks.transcripts import AssistantMessage, LogReader, Reopened, TurnBegan, types_of

_NEVER = sys.maxsize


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
