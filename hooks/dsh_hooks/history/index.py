"""One transcript's index: its folded text, and a catalog that leads from a place in that text back to the event."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import msgspec

from dsh_hooks.history import folded_text, texts
from dsh_hooks.history.cache import EDITION, Cache
from dsh_hooks.history.catalog import Catalog, records_in
from dsh_hooks.history.entries import Entry
from dsh_hooks.history.fingerprint import Fingerprint
from dsh_hooks.history.folded_text import FoldedText
from dsh_hooks.history.folding import fold
from dsh_hooks.history.kinds import Classifier, Kind
from dsh_hooks.history.spills import Spill, Spills
from dsh_hooks.history.wording import reasoning_in, text_of
from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts import MIB, Item, Record, read_chunks
from dsh_realms import Refusal

MAX_MEMORY = 512 * MIB
_SAVE_EVERY = 256 * 1024
_BATCH = 192 * 1024
"""Decoding and folding are faster in long runs, as long as a run fits in the processor's cache."""
_LOST_LISTED = 5

Progress = Callable[[int], bool | None]
"""Called often during long work, with the bytes that are done. It returns True to have an answer from what is done."""


class _Measured(Protocol):
    memory: int


class _State(msgspec.Struct):
    """All of an index that is saved in the cache file `index`."""

    reading: str
    """The settings that decide which text an event has. An index that was made under others is of no use."""
    catalog: Catalog = msgspec.field(default_factory=Catalog)
    text: FoldedText = msgspec.field(default_factory=FoldedText)
    fingerprint: Fingerprint = msgspec.field(default_factory=Fingerprint)
    spills: dict[int, Spill] = {}
    """For each result that DSH cut, by seq."""
    indexed: int = 0
    """The bytes of the transcript that are done. Fewer than the fingerprint has, if the time ran out."""


class Index:
    """Finds the events of one transcript that hold a text, and reads them back.

    It is not for two threads at once. After any exception it may be half updated, and must be thrown away.
    """

    def __init__(
        self,
        path: Path,
        classifier: Classifier,
        spills: Spills,
        redaction: Redaction,
        cache: Cache | None,
        *,
        rebuild: bool = False,
    ) -> None:
        self.path = path
        self.redaction = redaction
        self.cache = cache
        self.cache_error: Exception | None = None
        self._classifier = classifier
        self._spills = spills
        self._is_checked = False
        saved = cache.load(_State) if cache and not rebuild else None
        reading = f"{classifier.tool_prefix} {spills.has_result_hooks} {redaction.stamp}"
        if cache and saved and saved.reading != reading:
            cache.empty_words()
        self._adopt(saved if saved and saved.reading == reading else _State(reading))

    def _adopt(self, state: _State) -> None:
        self._state = state
        self._saved = state.indexed
        self.catalog = state.catalog
        self.ranked: _Measured | None = None
        """What ranked search keeps in memory for this index, once it has been used."""

    @property
    def size(self) -> int:
        """The size of the transcript at the last `refresh`."""
        return self._state.fingerprint.size

    @property
    def warnings(self) -> list[str]:
        """What could not be searched, and any trouble with the cache."""
        warnings = self.catalog.mark.warnings
        if lost := [seq for seq, spill in self._state.spills.items() if spill.lost]:
            listed = ", ".join([*map(str, lost[:_LOST_LISTED]), *["…"] * (len(lost) > _LOST_LISTED)])
            warnings.append(texts.SPILLS_LOST.fill(seqs=listed))
        if self._state.indexed < self.size:
            warnings.append(texts.PARTLY_INDEXED.fill(seq=self.catalog.last_seq))
        if self.cache_error:
            warnings.append(texts.NO_CACHE.fill(cause=self.cache_error))
        return warnings

    @property
    def memory(self) -> int:
        """Roughly how many bytes it holds."""
        catalog = self.catalog
        rows = len(catalog.seqs) + len(catalog.visible)
        others = len(catalog.kinds) + len(catalog.abandoned) + len(self._state.spills)
        return 4096 + len(self._state.text.tail) + 40 * rows + 400 * others + (self.ranked.memory if self.ranked else 0)

    def signature(self, size: int) -> str:
        """Identify the text that comes from the transcript's first `size` bytes."""
        return f"{EDITION} {self._state.reading} {self._state.fingerprint.of_first(self.path, size)}"

    def refresh(self, progress: Progress) -> None:
        """Take in what was appended. Start over if what was read before has changed, or a saved result has gone."""
        state = self._state
        is_intact = state.fingerprint.update(self.path, trust_growth=self._is_checked)
        self._is_checked = True
        if not is_intact or not all(Path(file).exists() for each in state.spills.values() for file in each.read):
            self._adopt(state := _State(state.reading, fingerprint=state.fingerprint))
            if self.cache:
                self.cache.empty_words()
        if state.indexed < self.size:
            state.indexed = self._extend(progress)
            if not self._saved or state.indexed - self._saved >= _SAVE_EVERY:
                self._write(self._save)

    def _extend(self, progress: Progress) -> int:
        """Index what is new a batch at a time, and return how far it got."""
        mark = self.catalog.mark
        batch = []
        begun = mark.unpacked + mark.offset
        for offset, skip, lines in read_chunks(self.path, mark, self.size):
            batch.append((offset, skip, records_in(lines, mark, self.redaction)))
            if mark.unpacked + offset - begun >= _BATCH:
                self._take(batch)
                batch.clear()
                begun = mark.unpacked + offset
                if progress(offset):
                    return mark.offset
        self._take(batch)
        return self.size

    def _take(self, batch: list[tuple[int, int, list[Record]]]) -> None:
        folded = self._state.text
        for item, kind in self.catalog.add(batch, self._classifier):
            text, spill = ("", None) if kind.copy else self._text_of(item, kind)
            folded.add(text)
            if spill:
                self._state.spills[item.seq] = spill
            if len(folded.tail) >= folded_text.SEGMENT:
                self._write(folded.write_tail)
                self._check_memory()
        self._check_memory()

    def _text_of(self, item: Item, kind: Kind) -> tuple[str, Spill | None]:
        text, spill = text_of(item, kind, self._spills)
        return self.redaction.blank(text) if spill else text, spill

    def _check_memory(self) -> None:
        if self.memory > MAX_MEMORY:
            cause = texts.BECAUSE_NO_CACHE.fill(cause=self.cache_error) if self.cache_error else ""
            raise Refusal(texts.TOO_LARGE.fill(most=MAX_MEMORY // MIB, cause=cause))

    def _write(self, write: Callable[[Cache], None]) -> None:
        """Write to the cache. After one failure nothing more is written, and the index lives in memory."""
        if self.cache and not self.cache_error:
            try:
                write(self.cache)
            except OSError as error:
                self.cache_error = error

    def _save(self, cache: Cache) -> None:
        if not self._saved:  # text may be left from a longer file that this one replaced
            cache.cut_text(sum(size for size, _ in self._state.text.segments))
        with suppress(OverflowError):  # the arguments of a call that waits may hold a number past 64 bits
            cache.save(self._state)
            self._saved = self._state.indexed

    def matches(self, needles: list[bytes]) -> list[int]:
        """List the rows whose text holds one of the needles, in order."""
        if not needles:
            return []
        rows = {row for row, text in self._uncalled() if any(needle in fold(text) for needle in needles)}
        return sorted(rows | self._state.text.rows_with(needles, self.cache))

    def rows_with_text(self, start: int) -> list[int]:
        """List the rows, from one on, that have text of their own and are not copies."""
        return list(filter(self._state.text.has_text, range(start, len(self.catalog.seqs))))

    def rows_between(self, first: int, last: int) -> list[int]:
        """List the rows in a range of seqs that have anything to read and are not copies."""
        uncalled = dict(self._uncalled())
        rows = (row for row, seq in enumerate(self.catalog.seqs) if first <= seq <= last)
        return [row for row in rows if self._state.text.has_text(row) or row in uncalled]

    def _uncalled(self) -> list[tuple[int, str]]:
        """List the calls that were asked for and not made. They count as text of the reply in the row given."""
        calls = [*self.catalog.abandoned, *self.catalog.pending.values()]
        return [(row, call.text) for row, call in calls if not self._classifier.kind_of(call, "tool/call").copy]

    def entries(self, rows: Iterable[int], *, with_uncalled: bool = True) -> Iterator[Entry]:
        """Read these rows again from the transcript, in order, since the index keeps no original letters."""
        catalog = self.catalog
        visible = set(catalog.visible)
        uncalled = self._uncalled() if with_uncalled else []
        for row, item in catalog.read_again(self.path, sorted(rows), self.size, self.redaction):
            kind = catalog.kind(row)
            text, spill = self._text_of(item, kind)
            text = "\n".join(filter(None, [text, *(call for at, call in uncalled if at == row)]))
            state = catalog.state(item.seq, is_visible=item.seq in visible, was_shown=item.on_surface)
            yield Entry(item.seq, kind, catalog.window(item.seq), state, item.time, text, reasoning_in(item), spill)
