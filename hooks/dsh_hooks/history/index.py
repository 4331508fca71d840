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

from dsh_hooks.history.cache import Cache, StaleError
from dsh_hooks.history.catalog import DECODER, Catalog, Request
from dsh_hooks.history.folding import fold
from dsh_hooks.history.kinds import Kind, Originals
from dsh_hooks.transcripts.events import Event, decode_events
from dsh_hooks.transcripts.frames import MIB, Bookmark, read_chunks
from dsh_hooks.transcripts.text import call_text, event_text
from dsh_realms import Refusal

SEGMENT = 512 * 1024
MAX_MEMORY = 512 * MIB
_SAVE_EVERY = 256 * 1024
_BETWEEN_ROWS = b"\xff"
"""Not a byte of UTF-8, so no match runs from one event into the next."""

Progress = Callable[[int], None]
"""Called often during long work, with the bytes of the transcript that are done. It may raise to stop the work."""


class Entry(msgspec.Struct, frozen=True):
    """An event as a reader gets it."""

    seq: int
    kind: Kind
    window: int
    state: Literal["current", "shadowed", "log-only"]
    time: int
    text: str


class _State(msgspec.Struct):
    catalog: Catalog = msgspec.field(default_factory=Catalog)
    bounds: array = msgspec.field(default_factory=partial(array, "q", [0]))  # type: ignore[type-arg]
    """Row `n` has the bytes from `bounds[n]` to `bounds[n + 1]` of the whole text."""
    segments: list[tuple[int, int]] = []
    tail: bytearray = bytearray()
    size: int = 0
    digest: int = xxh3_64().intdigest()
    """The hash of the transcript's first `size` bytes."""


class Index:
    """Not for two threads at once. After any exception it may be half updated, and must be thrown away."""

    def __init__(self, path: Path, cache: Cache | None, *, rebuild: bool = False) -> None:
        self.path = path
        self._cache = cache
        self._cache_error: OSError | None = None
        self._adopt(None if rebuild or not cache else cache.load(_State))

    def _adopt(self, state: _State | None) -> None:
        self._state = state or _State()
        self.catalog = self._state.catalog
        self._saved = self._state.size
        self._uncached: list[bytes] = []

    @property
    def warnings(self) -> list[str]:
        slow = f"The search cache could not be written, which costs time but no results: {self._cache_error}"
        return self.catalog.mark.warnings + ([slow] if self._cache_error else [])

    @property
    def memory(self) -> int:
        """Roughly, in bytes."""
        texts = len(self._state.tail) + sum(map(len, self._uncached))
        catalog = self.catalog
        return (
            4096
            + texts
            + 40 * (len(catalog.seqs) + len(catalog.visible))
            + 400 * (len(catalog.kinds) + len(catalog.abandoned))
        )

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
        """A MiB at a time: each stage runs faster when it does not take turns with the others at every frame."""
        mark, batch = self.catalog.mark, []
        begun = mark.unpacked + mark.offset
        for offset, skip, lines in read_chunks(self.path, mark, size):
            batch.append((offset, skip, decode_events(lines, DECODER, mark)))
            if mark.unpacked + offset - begun >= MIB:
                self._take(batch)
                batch, begun = [], mark.unpacked + offset
                self._check_memory()
                progress(offset)
        self._take(batch)

    def _take(self, batch: list[tuple[int, int, list[Event]]]) -> None:
        add, bounds, tail = self.catalog.add, self._state.bounds, self._state.tail
        sealed = bounds[-1] - len(tail)
        for text in [add(event, offset, skip) for offset, skip, events in batch for event in events]:
            if text is None:
                continue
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
            cause = f", because the cache cannot be written: {self._cache_error}" if self._cache_error else "."
            raise Refusal(f"The transcript's index would take more than {MAX_MEMORY // MIB} MiB of memory{cause}")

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

    def matches(self, needles: list[bytes], originals: Originals) -> list[int]:
        """The rows whose original text holds one of the needles, in order."""
        state, bounds, rows, base = self._state, self._state.bounds, set(), 0
        cached = self._cache.read_text(state.segments) if self._cache else ()
        for text in chain(cached, self._uncached, [bytes(state.tail)]):
            for needle in needles:
                at, row = text.find(needle), 0
                while at >= 0:
                    row = bisect_right(bounds, base + at, row)
                    rows.add(row - 1)
                    at = text.find(needle, bounds[row] - base)
            base += len(text)
        for request in self._uncalled(originals):
            if any(needle in fold(call_text(request.name, request.arguments)) for needle in needles):
                rows.add(request.row)
        return self._original(sorted(rows), originals)

    def rows_between(self, first: int, last: int, originals: Originals) -> list[int]:
        """The rows with original text in a range of seqs."""
        bounds, uncalled = self._state.bounds, {request.row for request in self._uncalled(originals)}
        rows = (row for row, seq in enumerate(self.catalog.seqs) if first <= seq <= last)
        return self._original((row for row in rows if bounds[row] < bounds[row + 1] or row in uncalled), originals)

    def _original(self, rows: Iterable[int], originals: Originals) -> list[int]:
        wanted, numbers = [kind in originals for kind in self.catalog.kinds], self.catalog.kind_numbers
        return [row for row in rows if wanted[numbers[row]]]

    def _uncalled(self, originals: Originals) -> list[Request]:
        return [request for request in self.catalog.uncalled if Kind("tool/call", request.name) in originals]

    def entries(self, rows: Iterable[int], originals: Originals) -> Iterator[Entry]:
        """These rows, in order, read again from the transcript: the index keeps no original letters."""
        catalog, visible, uncalled = self.catalog, set(self.catalog.visible), self._uncalled(originals)
        for row, event in self._events(sorted(rows)):
            texts = [event_text(event), *(call_text(r.name, r.arguments) for r in uncalled if r.row == row)]
            yield Entry(
                event.seq,
                catalog.kind(row),
                catalog.window(event.seq),
                "current" if event.seq in visible else "shadowed" if event.on_surface else "log-only",
                event.time,
                "\n".join(filter(None, texts)),
            )

    def _events(self, rows: list[int]) -> Iterator[tuple[int, Event]]:
        """A fork's seed is one huge frame, so nothing is unpacked twice, however many of the rows lie in it."""
        seqs, offsets, skips, waiting = self.catalog.seqs, self.catalog.offsets, self.catalog.skips, rows[::-1]
        while waiting:
            mark = Bookmark(offsets[waiting[-1]], skips[waiting[-1]])
            for at, skip, lines in read_chunks(self.path, mark, self._state.size):
                if at == offsets[waiting[-1]] and skip < skips[waiting[-1]]:
                    continue
                for event in decode_events(lines, DECODER, mark):
                    if waiting and event.seq == seqs[waiting[-1]]:
                        yield waiting.pop(), event
                if not waiting or offsets[waiting[-1]] > mark.offset:
                    break
            else:
                raise StaleError


def _digests(path: Path, *ends: int) -> list[int]:
    """The hash of the file up to each end, in one pass."""
    digest, digests = xxh3_64(), []
    with path.open("rb", buffering=0) as file:
        for end in ends:
            while data := file.read(min(SEGMENT, end - file.tell())):
                digest.update(data)
            digests.append(digest.intdigest())
    return digests
