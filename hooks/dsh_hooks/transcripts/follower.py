"""Keeps a fold of a transcript's items up to date as the file grows."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, Generic, Protocol, TypeVar

from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts.items import Item
from dsh_hooks.transcripts.log import LogReader


class Fold(Protocol):
    """Something that is built up from items, one at a time. It is made without arguments."""

    TYPES: ClassVar[frozenset[str]]
    """The types of event that it needs, from `types_of`."""

    def add(self, item: Item) -> None:
        """Take in the next item."""


F = TypeVar("F", bound=Fold)


class Follower(Generic[F]):
    """One transcript and one fold of it. Only one thread may use it at a time."""

    def __init__(self, path: Path, kind: type[F], redaction: Callable[[], Redaction] = Redaction) -> None:
        self.reader = LogReader(path, redaction=redaction)
        self._fold = kind()

    def read(self) -> F:
        """Fold in what was appended since the last call. If the reader was rewound, it all is read afresh."""
        if self.reader.rewound():
            self._fold = type(self._fold)()
        for item in self.reader.read_items(self._fold.TYPES):
            self._fold.add(item)
        return self._fold
