"""The owner of a session's search data. It opens, updates, checks and discards both stores, and nothing else does.

An `Index` is one transcript's data: a catalog of its events, their folded text for exact search, and their words for
ranked search. `IndexPool` lends indexes to threads, and replaces one that proves stale.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

import msgspec

from dsh_base import Refusal, may_rewrite_results
from dsh_hooks.archive import redaction_of
from dsh_hooks.caches import EDITION, Cache, Fingerprint, StaleError
from dsh_hooks.history import folding, texts
from dsh_hooks.history.catalog import Catalog, records_in
from dsh_hooks.history.entries import Classifier, Entry, Kind, reasoning_in, text_of
from dsh_hooks.history.folding import FoldedText, fold
from dsh_hooks.history.spills import Spill, Spills
from dsh_hooks.history.word_index import WordIndex, WordTables
from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts import MIB, Item, Record, read_chunks

MAX_MEMORY = 512 * MIB
MAX_KEPT = 32 * MIB
"""How much memory the indexes that are kept between uses may hold together."""
_ROWS_AT_ONCE = 200
_SAVE_EVERY = 256 * 1024
_BATCH = 192 * 1024
"""Decoding and folding are faster in long runs, as long as a run fits in the processor's cache."""
_LOST_LISTED = 5

Progress = Callable[[int], bool | None]
"""Called often during long work, with the bytes that are done. It returns True to have an answer from what is done."""


T = TypeVar("T")


class _SavedIndex(msgspec.Struct):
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
        self._cache = cache
        self._cache_error: Exception | None = None
        self._classifier = classifier
        self._spills = spills
        self._is_checked = False
        self._words = WordIndex()
        self._word_warnings: list[str] = []
        saved = cache.load(_SavedIndex) if cache and not rebuild else None
        reading = f"{classifier.tool_prefix} {spills.has_result_hooks} {redaction.stamp}"
        self._state = saved or _SavedIndex(reading)
        self._saved = self._state.indexed
        if self._state.reading != reading:
            self._start_over(reading, Fingerprint())

    def _start_over(self, reading: str, fingerprint: Fingerprint) -> None:
        """Discard both stores. The file of folded text is written over, and trimmed at the next save."""
        self._state = _SavedIndex(reading, fingerprint=fingerprint)
        self._saved = 0
        self._words.discard(self._cache)

    @property
    def catalog(self) -> Catalog:
        """The table of the transcript's events."""
        return self._state.catalog

    @property
    def size(self) -> int:
        """The size of the transcript at the last `refresh`."""
        return self._state.fingerprint.size

    @property
    def warnings(self) -> list[str]:
        """What could not be searched, and any trouble with the cache."""
        warnings = [*self._word_warnings, *self.catalog.mark.warnings]
        if lost := [seq for seq, spill in self._state.spills.items() if spill.lost]:
            listed = ", ".join([*map(str, lost[:_LOST_LISTED]), *["…"] * (len(lost) > _LOST_LISTED)])
            warnings.append(texts.SPILLS_LOST.fill(seqs=listed))
        if self._state.indexed < self.size:
            warnings.append(texts.PARTLY_INDEXED.fill(seq=self.catalog.last_seq))
        if self._cache_error:
            warnings.append(texts.NO_CACHE.fill(cause=self._cache_error))
        return warnings

    @property
    def memory(self) -> int:
        """Roughly how many bytes it holds."""
        catalog = self.catalog
        rows = len(catalog.seqs) + len(catalog.visible)
        others = len(catalog.kinds) + len(catalog.abandoned) + len(catalog.window_log.windows) + len(self._state.spills)
        return 4096 + len(self._state.text.tail) + 40 * rows + 400 * others + self._words.memory

    def _signature(self, size: int) -> str:
        """Identify the text that comes from the transcript's first `size` bytes."""
        return f"{EDITION} {self._state.reading} {self._state.fingerprint.of_first(self.path, size)}"

    def refresh(self, progress: Progress) -> None:
        """Take in what was appended. Start over if what was read before has changed, or a saved result has gone."""
        state = self._state
        is_intact = state.fingerprint.update(self.path, trust_growth=self._is_checked)
        self._is_checked = True
        if not is_intact or not all(Path(file).exists() for each in state.spills.values() for file in each.read):
            self._start_over(state.reading, state.fingerprint)
            state = self._state
        self._word_warnings = []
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
            if len(folded.tail) >= folding.SEGMENT:
                self._write(folded.write_tail)
                self._check_memory()
        self._check_memory()

    def _text_of(self, item: Item, kind: Kind) -> tuple[str, Spill | None]:
        text, spill = text_of(item, kind, self._spills)
        return self.redaction.blank(text) if spill else text, spill

    def _check_memory(self) -> None:
        if self.memory > MAX_MEMORY:
            cause = texts.BECAUSE_NO_CACHE.fill(cause=self._cache_error) if self._cache_error else ""
            raise Refusal(texts.TOO_LARGE.fill(most=MAX_MEMORY // MIB, cause=cause))

    def _write(self, write: Callable[[Cache], None]) -> None:
        """Write to the cache. After one failure nothing more is written, and the index lives in memory."""
        if self._cache and not self._cache_error:
            try:
                write(self._cache)
            except OSError as error:
                self._cache_error = error

    def _save(self, cache: Cache) -> None:
        if not self._saved:
            self._state.text.trim_file(cache)
        with suppress(OverflowError):  # the arguments of a call that waits may hold a number past 64 bits
            cache.save(self._state)
            self._saved = self._state.indexed

    def matches(self, needles: list[bytes]) -> list[int]:
        """List the rows whose text holds one of the needles, in order."""
        if not needles:
            return []
        rows = {row for row, text in self._uncalled() if any(needle in fold(text) for needle in needles)}
        return sorted(rows | self._state.text.rows_with(needles, self._cache))

    def consult_words(self, work: Callable[[WordTables], T], progress: Progress) -> T | None:
        """Bring the word tables up to date, for as long as `progress` allows, and run `work` on them.

        Damaged tables are built anew, and in memory if that fails too. Returns None, with a warning, if another process
        still has them when the time is up.
        """
        has_failed = False
        while True:
            cache = None if self._cache_error else self._cache
            try:
                with self._words.open(cache) as tables:
                    self._add_words(tables, progress)
                    return work(tables)
            except (sqlite3.DatabaseError, OSError) as error:
                if cache is None:
                    raise
                if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                    self._words.discard(cache)
                    self._cache_error = error if has_failed else None
                    has_failed = True
                elif progress(0):
                    self._word_warnings = [texts.BUILT_ELSEWHERE.fill()]
                    return None

    def _add_words(self, tables: WordTables, progress: Progress) -> None:
        """Add the rows that the tables lack. Raises `sqlite3.DatabaseError` if they were built from other text."""
        done, size, signature = tables.built()
        if signature not in (None, self._signature(size)):
            raise sqlite3.DatabaseError("the tables were built from other text")
        catalog = self.catalog
        rows = list(filter(self._state.text.has_text, range(done, len(catalog.seqs))))
        entries = zip(rows, self.entries(rows, with_uncalled=False), strict=True)
        while batch := list(islice(entries, _ROWS_AT_ONCE)):
            tables.add(batch)
            row, entry = batch[-1]
            tables.mark_built(row + 1, self.size, self._signature(self.size))
            if row != rows[-1] and progress(catalog.offsets[row]):
                self._word_warnings = [texts.PARTLY_RANKED.fill(seq=entry.seq, last=catalog.last_seq)]
                break
        tables.extend_layout(len(catalog.seqs))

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
            yield Entry(
                item.seq,
                kind,
                catalog.window_log.number_at(item.seq),
                state,
                item.time,
                text,
                reasoning_in(item),
                spill,
            )


class IndexPool:
    """Lends out indexes. Threads that use one transcript take turns, and those that use different ones do not wait."""

    def __init__(self, home: Path, tool_prefix: str = "context_", max_kept: int = MAX_KEPT) -> None:
        self._classifier = Classifier(tool_prefix)
        self._home = home
        self._max_kept = max_kept
        self._kept: dict[tuple[Path, bool], Index] = {}
        self.memory = 0
        """Bytes held by indexes that are not in use."""
        self._turns: WeakValueDictionary[Path, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def use(self, path: Path, work: Callable[[Index], T], progress: Progress, *, masks: bool = False) -> T:
        """Run `work` on an up-to-date index. If that proves stale, `work` runs again on a new one."""
        with self._lock:
            turn = self._turns.setdefault(path, threading.Semaphore())

        cache = Cache(self._home, "search", path.absolute(), masked=masks)
        with turn:
            for index in self._attempts(path, cache, masks=masks):
                try:
                    index.refresh(progress)
                    result = work(index)
                except StaleError:
                    continue
                finally:
                    if was_overtaken := self._has_missed_forgetting(index):  # it may have written the text meanwhile
                        cache.remove()
                if not was_overtaken:
                    self._keep(index)
                    return result
        raise Refusal(texts.BEING_REWRITTEN.fill(path=path))

    def _attempts(self, path: Path, cache: Cache, *, masks: bool) -> Iterator[Index]:
        """Yield the index as it was kept or saved, then one that is built anew, and at last one without a cache."""

        def opened(cache: Cache | None, *, rebuild: bool = False) -> Index:
            spills = Spills(path, has_result_hooks=may_rewrite_results(self._home))
            redaction = redaction_of(self._home, path, masks=masks)
            return Index(path, self._classifier, spills, redaction, cache, rebuild=rebuild)

        kept = self.release(path, masks=masks)
        yield kept if kept and not self._has_missed_forgetting(kept) else opened(cache)
        yield opened(cache, rebuild=True)
        yield opened(None)

    def _has_missed_forgetting(self, index: Index) -> bool:
        """Tell whether the user has had a text forgotten since the index was opened."""
        return index.redaction.stamp != redaction_of(self._home, index.path, masks=index.redaction.masks).stamp

    def release(self, path: Path, *, masks: bool = False) -> Index | None:
        """Stop holding a transcript's index in memory, and return it. Its cache stays."""
        with self._lock:
            index = self._kept.pop((path, masks), None)
            self.memory -= index.memory if index else 0
            return index

    def _keep(self, index: Index) -> None:
        with self._lock:
            self._kept[index.path, index.redaction.masks] = index
            self.memory += index.memory
            while self.memory > self._max_kept:
                self.memory -= self._kept.pop(next(iter(self._kept))).memory
