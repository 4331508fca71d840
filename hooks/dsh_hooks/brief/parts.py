"""The parts that a brief is made of. Each can be shown at several sizes, and says what it has left out."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import ceil
from typing import NamedTuple, Protocol, Self

from dsh_hooks.brief.ranking import Priority

_STEP_CHARS = 300


class Label(str):
    """A line in our own voice. It gets a mark that no quoted text has, while a plain `str` is shown as a quotation."""


class Growth(NamedTuple):
    """One step by which a part can grow."""

    priority: int
    chars: int
    """Roughly what it adds. Parts of equal priority grow at the same pace."""


class Deed(NamedTuple):
    """A line of the outline of the work. It stands among the messages, at the place of its `seq`."""

    seq: int
    text: str
    rank: int


class Part(Protocol):
    """Something in a brief that grows step by step for as long as there is room."""

    @property
    def name(self) -> str:
        """What a hook knows it by."""

    def growth(self) -> Sequence[Growth]:
        """List its steps. No step has a higher priority than the one before it."""

    def lines(self, steps: int) -> Iterator[str]:
        """Yield its labels and quotations after one or more steps."""


@dataclass(frozen=True)
class Passage:
    """A text under a label. It is cut at its end."""

    name: str
    label: str
    text: str
    notice: Callable[[int], str]
    """Says that the text was cut after so many characters."""
    priority: int = Priority.NORMAL
    """That of the label and the first few lines."""
    rest_priority: int = Priority.LOW
    length: int = 0
    """The length of the original, if `text` is only its start."""
    whole: bool = False
    """Whether to show none of the text unless all of it fits."""

    def growth(self) -> list[Growth]:
        """Grow by a few lines at a time."""
        rest_priority = min(self.priority, self.rest_priority)
        if self.whole:
            return [Growth(self.priority, len(self.label)), Growth(rest_priority, len(self.text))]
        later = (len(self.text) - 1) // _STEP_CHARS
        return [Growth(self.priority, _STEP_CHARS), *[Growth(rest_priority, _STEP_CHARS)] * later]

    def lines(self, steps: int) -> Iterator[str]:
        """Yield the label, the start of the text, and the notice if that is not all."""
        kept = self.text[: (steps - 1) * len(self.text) if self.whole else steps * _STEP_CHARS]
        yield Label(self.label)
        if kept:
            yield kept
        if len(kept) < max(len(self.text), self.length):
            yield Label(self.notice(len(kept)))


@dataclass(frozen=True)
class Listing:
    """Entries under one label. They are dropped from the end, and a listing without any is not shown."""

    name: str
    label: str
    entries: Sequence[str]
    notice: Callable[[int], str]
    """Says that so many entries were left out."""
    priority: int = Priority.NORMAL
    """That of the label and the `first` entries."""
    rest_priority: int = Priority.LOW
    first: int = 5

    def growth(self) -> list[Growth]:
        """Grow by one entry at a time."""
        rest_priority = min(self.priority, self.rest_priority)
        return [
            Growth(self.priority if index < self.first else rest_priority, len(entry))
            for index, entry in enumerate(self.entries)
        ]

    def lines(self, steps: int) -> Iterator[str]:
        """Yield the label, the first entries, and the notice if there are more."""
        yield Label(self.label)
        yield from self.entries[:steps]
        if steps < len(self.entries):
            yield Label(self.notice(len(self.entries) - steps))


@dataclass(frozen=True)
class WordList:
    """Words on one line, the most wanted first. A brief shows only those that none of its other parts has."""

    name: str
    label: str
    words: Sequence[str]
    priority: int
    max_chars: int

    def growth(self) -> list[Growth]:
        """Grow by a few words at a time."""
        chars = min(sum(len(word) + 1 for word in self.words), self.max_chars)
        return [Growth(self.priority, _STEP_CHARS)] * ceil(chars / _STEP_CHARS)

    def lines(self, steps: int) -> Iterator[str]:
        """Yield the label and the first words, or nothing if there are none."""
        ends = list(accumulate(len(word) + 1 for word in self.words))
        if shown := self.words[: bisect_right(ends, steps * _STEP_CHARS)]:
            yield Label(self.label)
            yield " ".join(shown)

    def not_in(self, text: str) -> Self:
        """Return the list without the words that a text has."""
        return replace(self, words=[word for word in self.words if word not in text])
