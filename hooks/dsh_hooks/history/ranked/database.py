"""Keeps one transcript's tables in the cache file `words.db`, level with its index.

A process has the file to itself while it uses it. When it has written, it sets the file's date to `_SEAL`. A file with
any other date was left half written or changed by something else, and is built anew, so no journal or sync is needed.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar

from dsh_hooks.history import texts
from dsh_hooks.history.index import Index, Progress
from dsh_hooks.history.ranked.store import Layout, Store

_SEAL = 1_700_000_000 * 10**9
_ROWS_AT_ONCE = 200
_WAIT_SECONDS = 0.25

T = TypeVar("T")


class Database:
    """The ranked part of one `Index`, which holds it. Where the cache cannot be written, it lives in memory."""

    def __init__(self) -> None:
        self.layout = Layout()
        self.warnings: list[str] = []
        self.memory = 0
        self._in_memory: sqlite3.Connection | None = None

    def consult(self, index: Index, work: Callable[[Store], T], progress: Progress) -> T | None:
        """Index what is new, for as long as `progress` allows, and run `work`. None if another process was too slow."""
        self.warnings = []
        failures = 0
        while True:
            try:
                with self._connect(index) as connection:
                    result = work(self._catch_up(connection, index, progress))
                    self.memory = self.layout.memory + (_size(connection) if self._in_memory else 0)
                    return result
            except (sqlite3.DatabaseError, OSError) as error:
                if self._in_memory:
                    raise
                if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                    failures += 1
                    self._start_over(index, error if failures > 1 else None)
                elif progress(0):
                    self.warnings = [texts.BUILT_ELSEWHERE.fill()]
                    return None

    def _start_over(self, index: Index, lasting: Exception | None) -> None:
        self.layout = Layout()
        if index.cache:
            index.cache.empty_words()
        if lasting:
            index.cache_error = lasting

    @contextmanager
    def _connect(self, index: Index) -> Iterator[sqlite3.Connection]:
        if index.cache is None or index.cache_error:
            self._in_memory = self._in_memory or sqlite3.connect(":memory:", check_same_thread=False)
            with self._in_memory:
                yield self._in_memory
            return
        path = index.cache.words()
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE")
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the lock past the commit, until it is sealed
            if not _is_sealed(path):
                raise sqlite3.DatabaseError(f"{path} was not left whole")
            yield connection
            connection.commit()
            os.utime(path, ns=(_SEAL, _SEAL))

    def _catch_up(self, connection: sqlite3.Connection, index: Index, progress: Progress) -> Store:
        """Add the rows that the tables lack. The table `built` says how many they have, and from what text."""
        store = Store(connection)
        connection.execute("CREATE TABLE IF NOT EXISTS built (rows, size, signature)")
        done, size, signature = connection.execute("SELECT * FROM built").fetchone() or (0, 0, None)
        if signature not in (None, index.signature(size)):
            raise sqlite3.DatabaseError("the tables were built from other text")
        catalog = index.catalog
        rows = index.rows_with_text(done)
        entries = zip(rows, index.entries(rows, with_uncalled=False), strict=True)
        while batch := list(islice(entries, _ROWS_AT_ONCE)):
            store.add(batch)
            row, entry = batch[-1]
            connection.execute("DELETE FROM built")
            connection.execute("INSERT INTO built VALUES (?, ?, ?)", (row + 1, index.size, index.signature(index.size)))
            if row != rows[-1] and progress(catalog.offsets[row]):
                self.warnings = [texts.PARTLY_RANKED.fill(seq=entry.seq, last=catalog.last_seq)]
                break
        store.extend(self.layout, len(catalog.seqs))
        return store


def _is_sealed(path: Path) -> bool:
    status = path.stat()
    return not status.st_size or status.st_mtime_ns == _SEAL


def _size(connection: sqlite3.Connection) -> int:
    return int(
        connection.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
    )
