"""Folds the compactions out of a transcript, so that a request which was interrupted can be judged."""

from typing import ClassVar, NamedTuple

from dsh_hooks.transcripts import (
    CompactionBegan,
    CompactionEnded,
    Item,
    Reopened,
    Summary,
    TurnBegan,
    TurnEnded,
    types_of,
)
from dsh_realms import Compacted


class Closed(NamedTuple):
    """The end of a window, and what its compaction replaced."""

    last_seq: int
    shadowed: Compacted


class Compactions:
    """A fold of the windows that have been closed, and of whether a compaction is under way."""

    TYPES: ClassVar[frozenset[str]] = types_of(
        TurnBegan, TurnEnded, Reopened, CompactionBegan, Summary, CompactionEnded
    )

    def __init__(self) -> None:
        self.windows: list[Closed] = []
        self.compacting = False
        self._shadowed = Compacted(0, 0, 0)

    def add(self, item: Item) -> None:
        """Take in the next item."""
        self.compacting = isinstance(item, CompactionBegan | Summary)
        if isinstance(item, Summary):
            self._shadowed = item.replaced
        elif isinstance(item, CompactionEnded) and not item.error:
            self.windows.append(Closed(item.seq, self._shadowed))
