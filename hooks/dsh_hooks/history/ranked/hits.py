"""Ranks the passages of all the searched sessions and their notes together, and makes a page of hits from them."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import compress, islice
from typing import NamedTuple

from msgspec import structs

from dsh_hooks.archive import StoredSession
from dsh_hooks.history import texts
from dsh_hooks.history.entries import Entry, Found, Hit
from dsh_hooks.history.index import Index, Progress
from dsh_hooks.history.ranked.query import Query, parse_query
from dsh_hooks.history.ranked.scoring import MAX_RANKED, Scored, Scorer, rarities, score
from dsh_hooks.history.ranked.snippets import Snippet, Snippets
from dsh_hooks.history.request import Matched, SearchRequest
from dsh_hooks.history.word_index import PassageLayout, StoredPassage, WordTables

MAX_TERMS = 64
"""How many of a query's terms rank the hits of one session. One that occurs nowhere in it does not count."""

_ALIKE_IN_PLACE = 2
"""So many hits that say nearly the same keep their rank. The others go to the end."""


class _Candidate(NamedTuple):
    session_id: str
    entry: Entry
    """Its text is the passage's."""
    passage: StoredPassage
    scored: Scored


class _Share(NamedTuple):
    """What one transcript, or one session's notes, has for the query."""

    candidates: list[_Candidate]
    counts: list[int]
    total: int
    latest: int


def add_ranked_hits(found: Found, request: SearchRequest, text: str, limit: int, matched: Matched) -> None:
    """Fill the rest of a page with ranked hits. The notes and rows in `matched` are exact hits, and are left out."""
    query = parse_query(text)
    if not query.terms:
        return
    counts = [0] * len(query.terms)
    total = latest = 0
    weights: list[float] = []
    candidates: list[_Candidate] = []
    for share in _Gatherer(request, query, matched).shares():
        counts = [sum(pair) for pair in zip(counts, share.counts, strict=True)]
        total += share.total
        latest = max(latest, share.latest)
        weights = rarities(query, counts, total)
        candidates = sorted(candidates + share.candidates, key=partial(_rank, weights))[: 3 * MAX_RANKED]
    # A quoted phrase that stands nowhere was misremembered, so then its words must do.
    candidates = [each for each in candidates if each.scored.has_phrases] or candidates
    if not candidates:
        return
    skipped = request.cursor.number if request.cursor.sort == "k" else 0
    until = latest if request.cursor.until is None else request.cursor.until
    found.ranked = min(len(candidates), MAX_RANKED)
    end = min(skipped + limit - len(found.hits), found.ranked)
    snippets = Snippets(compress(zip(query.terms, weights, strict=True), counts))
    page = islice(enumerate(_varied(candidates, snippets), 1), skipped, end)
    found.hits += [_hit(candidate, snippet, f"k{rank}t{until}") for rank, (candidate, snippet) in page]
    found.remaining += found.ranked - end


def _rank(weights: list[float], candidate: _Candidate) -> tuple[bool, float, int, int]:
    scored = candidate.scored
    return not scored.has_phrases, -score(scored.strengths, weights), -candidate.passage.time, -scored.id


def _varied(candidates: list[_Candidate], snippets: Snippets) -> Iterator[tuple[_Candidate, Snippet]]:
    """Yield the candidates with their snippets, and keep back those that say what earlier ones have said."""
    shown: list[Snippet] = []
    kept_back = []
    for candidate in candidates:
        snippet = snippets.of(candidate.passage.text)
        if sum(map(snippet.is_like, shown)) >= _ALIKE_IN_PLACE:
            kept_back.append((candidate, snippet))
        else:
            shown.append(snippet)
            yield candidate, snippet
    yield from kept_back


def _hit(candidate: _Candidate, snippet: Snippet, cursor: str) -> Hit:
    offset = candidate.passage.start + snippet.span[0]
    entry = candidate.entry.cut(*snippet.span)
    return Hit(candidate.session_id, entry, offset, candidate.passage.length, snippet.match, cursor, ranked=True)


class _Gatherer(NamedTuple):
    request: SearchRequest
    query: Query
    matched: Matched

    def shares(self) -> Iterator[_Share]:
        for position, session in self.request.walk():
            if notes := self.request.notes(session):
                yield self._in_notes(session, notes, set(self.matched.get((position, "n"), ())))
            exact = set(self.matched.get((position, "r"), ()))
            if share := self.request.consult(session, partial(self._in_transcript, session, exact)):
                yield share

    def _in_notes(self, session: StoredSession, notes: dict[int, Entry], exact: set[int]) -> _Share:
        """Notes are few and short, so they are indexed anew for each query."""

        def entry_of(number: int, passage: StoredPassage) -> Entry:
            return structs.replace(notes[number], text=passage.text)

        with closing(sqlite3.connect(":memory:")) as connection:
            tables = WordTables(connection, PassageLayout())
            tables.add(notes.items())
            tables.extend_layout(max(notes) + 1)
            return self._share(session, tables, lambda number: number not in exact, entry_of, related=False)

    def _in_transcript(
        self, session: StoredSession, exact: set[int], index: Index, progress: Progress
    ) -> _Share | None:
        catalog = index.catalog
        first_seq = self.request.first_seq(session, index)
        wanted = [kind.is_among(self.request.wanted) for kind in catalog.kinds]
        visible = set(catalog.visible)

        def is_wanted(row: int) -> bool:
            return wanted[catalog.kind_numbers[row]] and row not in exact and catalog.seqs[row] >= first_seq

        def entry_of(row: int, passage: StoredPassage) -> Entry:
            seq = catalog.seqs[row]
            state = catalog.state(seq, is_visible=seq in visible, was_shown=passage.shown)
            return Entry(seq, catalog.kind(row), catalog.window_log.number_at(seq), state, passage.time, passage.text)

        return index.consult_words(
            lambda tables: self._share(session, tables, is_wanted, entry_of, related=True), progress
        )

    def _holders(self, tables: WordTables, last: int) -> list[list[int]]:
        """List the passages that hold each term. Those past the limit get none, with a warning if they matter."""
        holders: list[list[int]] = [[] for _ in self.query.terms]
        used = 0
        for position, term in enumerate(self.query.terms):
            if not (passages := tables.holding(term.phrases, last)):
                continue
            if used == MAX_TERMS:
                if position in self.query.major:
                    self.request.warnings[texts.TERMS_LEFT_OUT.fill(most=MAX_TERMS, first=term.phrases[0])] = None
                break
            holders[position] = passages
            used += 1
        return holders

    def _share(
        self,
        session: StoredSession,
        tables: WordTables,
        is_wanted: Callable[[int], bool],
        entry_of: Callable[[int, StoredPassage], Entry],
        *,
        related: bool,
    ) -> _Share:
        layout = tables.layout
        last, latest = tables.last(len(layout.rows), self.request.cursor.until)
        holders = self._holders(tables, last)
        candidates = []
        for scored in Scorer(self.query, holders, layout, last + 1, related=related).best(is_wanted):
            passage = tables.passage(scored.id)
            candidates.append(_Candidate(session.id, entry_of(layout.rows[scored.id], passage), passage, scored))
        return _Share(candidates, list(map(len, holders)), last + 1, latest)
