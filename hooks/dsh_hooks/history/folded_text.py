"""The folded text of a transcript's rows, which exact search scans in full.

The text lies in the cache file and passes through memory one segment at a time. Only the last, unfinished segment stays
in memory, and it goes on growing if the file cannot be written.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from itertools import chain

import msgspec

from dsh_hooks.history.cache import Cache
from dsh_hooks.history.folding import fold

SEGMENT = 512 * 1024
_BETWEEN_ROWS = b"\xff"
"""Not a byte of UTF-8, so no match runs from one event into the next."""


class FoldedText(msgspec.Struct):
    """The rows' texts one after another. The cache is passed to each method, since this struct is itself saved."""

    bounds: array = msgspec.field(default_factory=partial(array, "q", [0]))  # type: ignore[type-arg]
    """Row `n` has the bytes from `bounds[n]` to `bounds[n + 1]` of the whole text."""
    segments: list[tuple[int, int]] = []
    """The size and hash of each segment in the cache file."""
    tail: bytearray = bytearray()

    def add(self, text: str) -> None:
        """Add the next row's text."""
        size = len(self.tail)
        if text:
            self.tail += fold(text)
            self.tail += _BETWEEN_ROWS
        self.bounds.append(self.bounds[-1] + len(self.tail) - size)

    def write_tail(self, cache: Cache) -> None:
        """Move the tail to the cache file as a segment. After an `OSError` it is still in memory."""
        self.segments.append((len(self.tail), cache.write_text(self.bounds[-1] - len(self.tail), self.tail)))
        self.tail.clear()

    def has_text(self, row: int) -> bool:
        """Tell whether a row has any text."""
        return bool(self.bounds[row] < self.bounds[row + 1])

    def rows_with(self, needles: list[bytes], cache: Cache | None) -> set[int]:
        """Find the rows that hold one of the needles. Raises `StaleError` if the cache file was changed."""
        bounds = self.bounds
        rows = set()
        base = 0
        cached: Iterable[bytes | bytearray] = cache.read_text(self.segments) if cache else ()
        for text in chain(cached, [self.tail]):
            for needle in needles:
                row = 0
                at = text.find(needle)
                while at >= 0:
                    row = bisect_right(bounds, base + at, row)
                    rows.add(row - 1)
                    at = text.find(needle, bounds[row] - base)
            base += len(text)
        return rows
