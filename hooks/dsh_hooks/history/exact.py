"""Exact search: the events and notes that hold the query as one substring, the newest first."""

from functools import partial

from dsh_hooks.archive import StoredSession
from dsh_hooks.history.cache import StaleError
from dsh_hooks.history.entries import Entry, Found, Hit
from dsh_hooks.history.folding import locate
from dsh_hooks.history.index import Index, Progress
from dsh_hooks.history.request import Request

_BEFORE = 60
_AFTER = 100
_LONGEST_MATCH = 200

Matched = dict[tuple[int, str], list[int]]
"""The notes ("n") or rows ("r") that hold the query, by the position of their session and that letter."""


class ExactSearch:
    """Fills a page with exact hits, session after session. A session's notes come before its events."""

    def __init__(self, request: Request, needles: list[bytes], limit: int) -> None:
        self.found = Found()
        self.matched: Matched = {}
        self._request = request
        self._needles = needles
        self._limit = limit

    def run(self) -> None:
        """Search every session, to count all the hits, and read only those on the page."""
        for position, session in self._request.walk():
            notes = self._request.notes(session)
            numbers = [number for number, entry in notes.items() if locate(entry.text, self._needles)]
            page = self._page(position, "n", numbers)
            self._add(position, "n", numbers, [self._hit(session, notes[n], f"n{n}") for n in page])
            if part := self._request.consult(session, partial(self._look, position, session)):
                self._add(position, "r", *part)

    def _look(self, position: int, session: StoredSession, index: Index, _: Progress) -> tuple[list[int], list[Hit]]:
        catalog = index.catalog
        rows = index.matches(self._needles)
        if wanted := self._request.wanted:
            rows = [row for row in rows if catalog.kind(row).is_among(wanted)]
        if first_seq := self._request.first_seq(session, index):
            rows = [row for row in rows if catalog.seqs[row] >= first_seq]
        page = self._page(position, "r", rows)
        return rows, [
            self._hit(session, entry, f"r{row}") for row, entry in zip(page, index.entries(page), strict=True)
        ]

    def _ahead(self, position: int, sort: str, numbers: list[int]) -> list[int]:
        """Keep the notes or rows that come after the cursor."""
        cursor = self._request.cursor
        if (position, sort) == (cursor.session, cursor.sort):
            return [number for number in numbers if number < cursor.number]
        return numbers if (position, sort) > (cursor.session, cursor.sort) else []

    def _page(self, position: int, sort: str, numbers: list[int]) -> list[int]:
        room = self._limit - len(self.found.hits)
        return self._ahead(position, sort, numbers)[-room:] if room else []

    def _add(self, position: int, sort: str, numbers: list[int], hits: list[Hit]) -> None:
        self.matched[position, sort] = numbers
        self.found.hits += reversed(hits)
        self.found.exact += len(numbers)
        self.found.remaining += len(self._ahead(position, sort, numbers)) - len(hits)

    def _hit(self, session: StoredSession, entry: Entry, cursor: str) -> Hit:
        if (span := locate(entry.text, self._needles)) is None:
            raise StaleError
        start, end = span[0], min(span[1], span[0] + _LONGEST_MATCH)
        offset = max(start - _BEFORE, 0)
        if len(self._request.sessions) > 1:
            cursor += f"@{session.id}"
        match = start - offset, end - offset
        return Hit(session.id, entry.cut(offset, end + _AFTER), offset, len(entry.text), match, cursor)
