"""One transcript's index: its folded text, scanned in full at each query, and a catalog that leads back to events.

The text lies in the cache file and passes through memory one segment at a time. Only the catalog and the last,
unfinished segment stay in memory.
"""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

import msgspec
from xxhash import xxh3_64

from dsh_hooks.history import texts
from dsh_hooks.history.cache import Cache, StaleError
from dsh_hooks.history.catalog import DECODER, Catalog
from dsh_hooks.history.folding import fold
from dsh_hooks.history.kinds import Classifier, Kind, text_of
from dsh_hooks.transcripts import Bookmark, Interpreter, Record, ToolCall, ToolResult, decode_records, read_chunks
from dsh_hooks.transcripts.frames import MIB
from dsh_realms import Refusal

SEGMENT = 512 * 1024
MAX_MEMORY = 512 * MIB
_SAVE_EVERY = 256 * 1024
_BETWEEN_ROWS = b"\xff"
"""Not a byte of UTF-8, so no match runs from one event into the next."""

Progress = Callable[[int], None]
"""Called often during long work, with the bytes of the transcript that are done. It may raise to stop the work."""
State = Literal["current", "shadowed", "log-only"]
"""Whether the model sees an event now, saw it before a compaction or pruning, or sees only a copy of it."""


class Entry(msgspec.Struct, frozen=True):
    """An event as a reader gets it."""

    seq: int
    kind: Kind
    window: int
    state: State
    time: int
    text: str


class _State(msgspec.Struct):
    """All of an index that is saved in the cache file `index`."""

    tool_prefix: str
    catalog: Catalog = msgspec.field(default_factory=Catalog)
    bounds: array = msgspec.field(default_factory=partial(array, "q", [0]))  # type: ignore[type-arg]
    """Row `n` has the bytes from `bounds[n]` to `bounds[n + 1]` of the whole text."""
    segments: list[tuple[int, int]] = []
    """The size and hash of each finished segment."""
    tail: bytearray = bytearray()
    size: int = 0
    digest: int = xxh3_64().intdigest()
    """The hash of the transcript's first `size` bytes."""


class Index:
    """Finds the events of one transcript that hold a text, and reads them back.

    It is not for two threads at once. After any exception it may be half updated, and must be thrown away.
    """

    def __init__(self, path: Path, classifier: Classifier, cache: Cache | None, *, rebuild: bool = False) -> None:
        self.path = path
        self._classifier = classifier
        self._cache = cache
        self._cache_error: OSError | None = None
        self._adopt(None if rebuild or not cache else cache.load(_State))

    def _adopt(self, state: _State | None) -> None:
        prefix = self._classifier.tool_prefix
        self._state = state if state and state.tool_prefix == prefix else _State(prefix)
        self.catalog = self._state.catalog
        self._saved = self._state.size
        self._uncached: list[bytes] = []

    @property
    def warnings(self) -> list[str]:
        """The damage in the transcript, and any trouble with the cache."""
        slow = [texts.NO_CACHE.fill(cause=self._cache_error)] if self._cache_error else []
        return [*self.catalog.mark.warnings, *slow]

    @property
    def memory(self) -> int:
        """Roughly how many bytes it holds."""
        catalog = self.catalog
        text = len(self._state.tail) + sum(map(len, self._uncached))
        rows = len(catalog.seqs) + len(catalog.visible)
        return 4096 + text + 40 * rows + 400 * (len(catalog.kinds) + len(catalog.abandoned))

    def refresh(self, progress: Progress) -> None:
        """Take in what was appended. Start over if any byte read before has changed: sizes and dates can deceive."""
        size = self.path.stat().st_size
        before, now = _digests(self.path, min(self._state.size, size), size)
        if size < self._state.size or before != self._state.digest:
            self._adopt(None)
        state = self._state
        if size > state.size:
            self._extend(size, progress)
            state.size, state.digest = size, now
            if not self._saved or size - self._saved >= _SAVE_EVERY:
                self._save()

    def _extend(self, size: int, progress: Progress) -> None:
        """Index the transcript up to `size`, a MiB at a time: decoding and folding are faster in long runs."""
        mark = self.catalog.mark
        batch = []
        begun = mark.unpacked + mark.offset
        for offset, skip, lines in read_chunks(self.path, mark, size):
            batch.append((offset, skip, decode_records(lines, DECODER, mark)))
            if mark.unpacked + offset - begun >= MIB:
                self._take(batch)
                batch.clear()
                begun = mark.unpacked + offset
                self._check_memory()
                progress(offset)
        self._take(batch)

    def _take(self, batch: list[tuple[int, int, list[Record]]]) -> None:
        bounds, tail = self._state.bounds, self._state.tail
        sealed = bounds[-1] - len(tail)
        for text in self.catalog.add(batch, self._classifier):
            if text:
                tail += fold(text)
                tail += _BETWEEN_ROWS
            bounds.append(sealed + len(tail))
            if len(tail) >= SEGMENT:
                self._seal(sealed, tail)
                sealed += len(tail)
                tail.clear()

    def _seal(self, at: int, text: bytearray) -> None:
        if self._cache and not self._cache_error:
            try:
                self._state.segments.append((len(text), self._cache.write_text(at, text)))
                return
            except OSError as error:
                self._cache_error = error
        self._uncached.append(bytes(text))

    def _check_memory(self) -> None:
        if self.memory > MAX_MEMORY:
            cause = texts.BECAUSE_NO_CACHE.fill(cause=self._cache_error) if self._cache_error else ""
            raise Refusal(texts.TOO_LARGE.fill(most=MAX_MEMORY // MIB, cause=cause))

    def _save(self) -> None:
        if not self._cache or self._cache_error:
            return
        try:
            if not self._saved:  # text left from a longer file that this one replaced
                self._cache.cut_text(sum(size for size, _ in self._state.segments))
            self._cache.save(self._state)
            self._saved = self._state.size
        except OSError as error:
            self._cache_error = error

    def matches(self, needles: list[bytes]) -> list[int]:
        """List the rows whose text holds one of the needles, in order."""
        state, bounds = self._state, self._state.bounds
        rows = {row for row, text in self._uncalled() if any(needle in fold(text) for needle in needles)}
        cached = self._cache.read_text(state.segments) if self._cache else ()
        base = 0
        for text in chain(cached, self._uncached, [bytes(state.tail)]):
            for needle in needles:
                row = 0
                at = text.find(needle)
                while at >= 0:
                    row = bisect_right(bounds, base + at, row)
                    rows.add(row - 1)
                    at = text.find(needle, bounds[row] - base)
            base += len(text)
        return sorted(rows)

    def rows_between(self, first: int, last: int) -> list[int]:
        """List the rows in a range of seqs that have text and are not copies."""
        bounds = self._state.bounds
        uncalled = dict(self._uncalled())
        rows = (row for row, seq in enumerate(self.catalog.seqs) if first <= seq <= last)
        return [row for row in rows if bounds[row] < bounds[row + 1] or row in uncalled]

    def _uncalled(self) -> list[tuple[int, str]]:
        """List the calls that were asked for and not made. They count as text of the reply in the row given."""
        calls = [*self.catalog.abandoned, *self.catalog.pending.values()]
        return [(row, call.text) for row, call in calls if not self._classifier.kind_of(call, "tool/call").copy]

    def entries(self, rows: Iterable[int]) -> Iterator[Entry]:
        """Read these rows again from the transcript, in order, since the index keeps no original letters."""
        catalog = self.catalog
        visible = set(catalog.visible)
        uncalled = self._uncalled()
        for row, record in self._records(sorted(rows)):
            kind = catalog.kind(row)
            if item := Interpreter().read(record):
                if isinstance(item, ToolResult):  # its call stands in another event, but its name is enough
                    item.call = item.call or ToolCall(item.seq, item.time, False, None, item.call_id, kind.tool, None)
                text = "\n".join(filter(None, [text_of(item, kind), *(call for at, call in uncalled if at == row)]))
                state: State = "current" if item.seq in visible else "shadowed" if item.on_surface else "log-only"
                yield Entry(item.seq, kind, catalog.window(item.seq), state, item.time, text)

    def _records(self, rows: list[int]) -> Iterator[tuple[int, Record]]:
        """Yield each row with its record. Nothing is unpacked twice, which matters as a fork's seed is one frame."""
        seqs, offsets, skips = self.catalog.seqs, self.catalog.offsets, self.catalog.skips
        waiting = rows[::-1]
        while waiting:
            mark = Bookmark(offsets[waiting[-1]], skips[waiting[-1]])
            for at, skip, lines in read_chunks(self.path, mark, self._state.size):
                if at == offsets[waiting[-1]] and skip < skips[waiting[-1]]:
                    continue
                for record in decode_records(lines, DECODER, mark):
                    if waiting and record.seq == seqs[waiting[-1]]:
                        yield waiting.pop(), record
                if not waiting or offsets[waiting[-1]] > mark.offset:
                    break
            else:
                raise StaleError


def _digests(path: Path, *ends: int) -> list[int]:
    """Hash the file up to each end, in one pass."""
    digest = xxh3_64()
    digests = []
    with path.open("rb", buffering=0) as file:
        for end in ends:
            while data := file.read(min(SEGMENT, end - file.tell())):
                digest.update(data)
            digests.append(digest.intdigest())
    return digests
