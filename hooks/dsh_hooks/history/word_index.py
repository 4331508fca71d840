"""The store of ranked search: each passage's text and place, and FTS5's index of their words, in `words.db`.

A process has the file to itself while it uses it. When it has written, it sets the file's date to `_SEAL`. A file with
any other date was left half written or changed by something else, and is built anew, so no journal or sync is needed.
"""

import os
import sqlite3
import sys
from array import array
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh32_intdigest

from dsh_hooks.caches import Cache
from dsh_hooks.history.entries import Entry
from dsh_hooks.history.words import TOKENIZER, passages, spell_out

_FILE = "words.db"
_SEAL = 1_700_000_000 * 10**9
_WAIT_SECONDS = 0.25
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS built (rows, size, signature)",
    "CREATE TABLE IF NOT EXISTS passages"
    " (id INTEGER PRIMARY KEY, row, size, shape, role, time, start, length, shown, text)",
    f"CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, content='', columnsize=0, tokenize='{TOKENIZER}')",
)
_VARYING = b"0123456789abcdef"


class StoredPassage(NamedTuple):
    """A piece of an event's or a note's text."""

    time: int
    start: int
    length: int
    """The length of the whole text."""
    shown: bool
    """Whether its event was put before the model."""
    text: str


class PassageLayout:
    """What scoring needs to know of every passage, in columns by its id. It is kept in memory between queries."""

    def __init__(self) -> None:
        self.rows = array("i")
        self.sizes = array("i")
        self.shapes = array("I")
        """Equal for passages that differ only in numbers and hashes."""
        self.roles: list[str] = []

    @property
    def memory(self) -> int:
        """Roughly how many bytes it holds."""
        return 20 * len(self.rows)


class WordTables:
    """Adds to and reads from the tables, over a connection that somebody else opens and commits."""

    def __init__(self, connection: sqlite3.Connection, layout: PassageLayout) -> None:
        self.layout = layout
        self._run = connection.execute
        self._run_many = connection.executemany
        for statement in _SCHEMA:
            self._run(statement)

    def add(self, entries: Iterable[tuple[int, Entry]]) -> None:
        """Index some entries, each with its row. Passages get consecutive ids, so neighbours in time are so by id."""
        [first] = self._run("SELECT coalesce(max(id) + 1, 0) FROM passages").fetchone()
        stored: list[tuple[Any, ...]] = []
        for row, entry in entries:
            whole = len(entry.text), entry.state != "log-only"
            for start, text in passages(entry.text):
                encoded = text.encode()
                shape = xxh32_intdigest(encoded.translate(None, _VARYING))
                time = min(max(entry.time, 0), 2**53)
                stored.append(
                    (first + len(stored), row, len(encoded), shape, entry.kind.role, time, start, *whole, text)
                )
        self._run_many("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", stored)
        self._run_many(
            "INSERT INTO words (rowid, text) VALUES (?, ?)", [(row[0], spell_out(row[-1])) for row in stored]
        )

    def built(self) -> tuple[int, int, str | None]:
        """Return what `mark_built` last recorded."""
        return self._run("SELECT * FROM built").fetchone() or (0, 0, None)

    def mark_built(self, rows: int, size: int, signature: str) -> None:
        """Record how many rows the tables have, and the size and signature of the transcript that they came from."""
        self._run("DELETE FROM built")
        self._run("INSERT INTO built VALUES (?, ?, ?)", (rows, size, signature))

    def extend_layout(self, rows: int) -> None:
        """Add to the layout the passages that it lacks, of the first `rows` rows."""
        layout = self.layout
        roles: dict[str, str] = {}
        query = "SELECT row, size, shape, role FROM passages WHERE id >= ? AND row < ?"
        for row, size, shape, role in self._run(query, (len(layout.rows), rows)):
            layout.rows.append(row)
            layout.sizes.append(size)
            layout.shapes.append(shape)
            layout.roles.append(roles.setdefault(role, role))

    def last(self, before: int, until: int | None) -> tuple[int, int]:
        """Return the id and time of the last passage before an id, and no later than a time. (-1, 0) if none is."""
        query = "SELECT id, time FROM passages WHERE id < ? AND time <= coalesce(?, time) ORDER BY id DESC LIMIT 1"
        return self._run(query, (before, until)).fetchone() or (-1, 0)

    def holding(self, phrases: Iterable[str], last: int) -> list[int]:
        """List the passages, up to the id `last`, that hold any of some phrases."""
        query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ? AND rowid <= ?"
        any_of = " OR ".join(f'"{words}"' for words in phrases)
        return msgspec.json.decode(self._run(query, (any_of, last)).fetchone()[0], type=list[int])

    def passage(self, id: int) -> StoredPassage:
        """Read one passage. Raises `sqlite3.DatabaseError` if it is not there, since the tables are then damaged."""
        found = self._run("SELECT time, start, length, shown, text FROM passages WHERE id = ?", (id,)).fetchone()
        if found is None:
            raise sqlite3.DatabaseError(f"passage {id} is missing")
        return StoredPassage(*found)


class WordIndex:
    """Where one transcript's tables lie: in its cache or, if there is none to write to, in memory."""

    def __init__(self) -> None:
        self.memory = 0
        """Roughly how many bytes it holds."""
        self._layout = PassageLayout()
        self._in_memory: sqlite3.Connection | None = None

    @contextmanager
    def open(self, cache: Cache | None) -> Iterator[WordTables]:
        """Lend the tables, and commit what was added. Raises `sqlite3.DatabaseError` if they are in use or damaged."""
        if cache:
            with _exclusive_connection(cache) as connection:
                yield WordTables(connection, self._layout)
            self.memory = self._layout.memory
        else:
            self._in_memory = self._in_memory or sqlite3.connect(":memory:", check_same_thread=False)
            with self._in_memory as connection:
                yield WordTables(connection, self._layout)
            [size] = connection.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()
            self.memory = self._layout.memory + size

    def discard(self, cache: Cache | None) -> None:
        """Drop the tables. The file itself stays, since another process may wait for its lock."""
        self.memory, self._layout, self._in_memory = 0, PassageLayout(), None
        if cache:
            with suppress(OSError):
                os.truncate(cache.folder / _FILE, 0)


@contextmanager
def _exclusive_connection(cache: Cache) -> Iterator[sqlite3.Connection]:
    if not (path := cache.folder / _FILE).exists():
        cache.open(_FILE).close()
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE")
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the lock past the commit, until it is sealed
        status = path.stat()
        if status.st_size and status.st_mtime_ns != _SEAL:
            raise sqlite3.DatabaseError(f"{path} was not left whole")
        yield connection
        connection.commit()
        os.utime(path, ns=(_SEAL, _SEAL))
    if sys.platform == "win32":  # it may date a file once more when the handle that wrote to it is closed
        os.utime(path, ns=(_SEAL, _SEAL))
