"""The tables of ranked search: each passage's text and place, and FTS5's index of their words."""

import sqlite3
from array import array
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh32_intdigest

from dsh_hooks.history.entries import Entry
from dsh_hooks.history.ranked.words import TOKENIZER, passages, spell_out

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS passages"
    " (id INTEGER PRIMARY KEY, row, size, shape, role, time, start, length, shown, text)",
    f"CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, content='', columnsize=0, tokenize='{TOKENIZER}')",
)
_VARYING = b"0123456789abcdef"


class Passage(NamedTuple):
    """A piece of an event's or a note's text."""

    time: int
    start: int
    length: int
    """The length of the whole text."""
    shown: bool
    """Whether its event was put before the model."""
    text: str


class Layout:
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


class Store:
    """Adds to and reads from the tables, over a connection that somebody else opens and commits."""

    def __init__(self, connection: sqlite3.Connection) -> None:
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

    def extend(self, layout: Layout, rows: int) -> None:
        """Add to a layout the passages that it lacks, of the first `rows` rows."""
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

    def passage(self, id: int) -> Passage:
        """Read one passage. Raises `sqlite3.DatabaseError` if it is not there, since the tables are then damaged."""
        found = self._run("SELECT time, start, length, shown, text FROM passages WHERE id = ?", (id,)).fetchone()
        if found is None:
            raise sqlite3.DatabaseError(f"passage {id} is missing")
        return Passage(*found)
