"""Find a text in one session or many, a page at a time: exactly, by its words, or first one and then the other."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from dsh_base import Refusal
from dsh_hooks.archive import StoredSession
from dsh_hooks.caches import StaleError
from dsh_hooks.history import texts
from dsh_hooks.history.entries import Entry, Found, Hit, parse_types
from dsh_hooks.history.folding import has_several_words, locate, needles_for
from dsh_hooks.history.index import Index, IndexPool, Progress
from dsh_hooks.history.ranked.hits import add_ranked_hits
from dsh_hooks.history.request import Cursor, Matched, SearchRequest
from dsh_hooks.notebook import Notebook

Match = Literal["auto", "exact", "ranked"]

_BEFORE = 60
_AFTER = 100
_LONGEST_MATCH = 200


def search(
    pool: IndexPool,
    sessions: Sequence[StoredSession],
    query: str,
    *,
    limit: int,
    match: Match = "exact",
    types: str | None = None,
    cursor: str | None = None,
    notebook: Notebook | None = None,
    progress: Progress = lambda done: None,
    reader: str | None = None,
) -> Found:
    """Find a page of hits. The sessions must come in the same order for each page, as `newest_first` gives them.

    Notes are searched if there is a `notebook`. `progress` counts the sessions' bytes twice if hits are ranked.
    `reader` is the id of the session whose model searches: credentials in the other sessions are masked.
    Raises `Refusal` for a bad query, type or cursor, and if the only session cannot be read.
    """
    needles = needles_for(query)
    request = SearchRequest(
        pool, sessions, parse_types(types), Cursor.parse(cursor, sessions), notebook, progress, reader
    )
    resumes_ranked = request.cursor.sort == "k"
    if request.cursor.sort and match == ("exact" if resumes_ranked else "ranked"):
        raise Refusal(texts.BAD_CURSOR.fill())
    exact = _ExactSearch(request, [] if match == "ranked" else needles, limit)
    exact.run()
    found = exact.found
    if not found.remaining and match != "exact" and (resumes_ranked or not found.exact or has_several_words(query)):
        add_ranked_hits(found, request, query, limit, exact.matched)
    found.warnings = list(request.warnings)
    return found


def newest_first(sessions: Sequence[StoredSession]) -> list[StoredSession]:
    """Sort sessions for `search` by when they began, so that writing to one does not change the order."""
    return sorted(sessions, key=lambda session: (-session.header.created_at, session.id, session.path))


class _ExactSearch:
    """Fills a page with what holds the query as one substring: session after session, its notes and then its events."""

    def __init__(self, request: SearchRequest, needles: list[bytes], limit: int) -> None:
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
