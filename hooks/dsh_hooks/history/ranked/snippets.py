"""Chooses the part of a passage to show: that in which the most telling of the query's words meet."""

import re
import sqlite3
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from dsh_hooks.history.entries import Span
from dsh_hooks.history.ranked.query import Query
from dsh_hooks.history.ranked.words import TOKENIZER, UNSPACED

_MEETING = 160
_SNIPPET = 260
_MOST_PLACES = 20
_UNUSUAL = re.compile(f"[^\x00-\x7f{UNSPACED}]")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W\d_{UNSPACED}]{{3,}}")


class Snippet(NamedTuple):
    """A part of a passage, and the match within that part."""

    span: Span
    match: Span
    words: frozenset[str]

    def is_like(self, other: "Snippet") -> bool:
        """Tell whether two snippets say nearly the same, apart from their numbers."""
        return 4 * len(self.words & other.words) >= 3 * max(len(self.words), len(other.words))


class Snippets:
    """Finds a query's terms in original text, which the engine cannot do, as it has only seen text spelled out."""

    def __init__(self, query: Query, weights: list[float]) -> None:
        self._patterns = list(zip(map(_pattern, _stems(query)), weights, strict=True))

    def of(self, text: str) -> Snippet:
        """Choose the snippet of a passage. One that holds no term gives its start."""
        plain = _UNUSUAL.sub(lambda letter: _plain(letter[0]), text).lower()
        places = sorted(
            (*match.span(), position)
            for position, (pattern, _) in enumerate(self._patterns)
            for match in islice((each for each in pattern.finditer(plain) if _starts_word(text, each)), _MOST_PLACES)
        )
        best, start, end = 0.0, 0, 0
        for first, (begins, _, _) in enumerate(places):
            ends: dict[int, int] = {}
            for at, stop, position in places[first:]:
                if at > begins + _MEETING:
                    break
                ends.setdefault(position, stop)
            if (weight := sum(self._patterns[position][1] for position in ends)) > best:
                best, start, end = weight, begins, min(max(ends.values()), begins + _SNIPPET)
        offset = max(min(start - (_SNIPPET - (end - start)) // 3, len(text) - _SNIPPET), 0)
        words = frozenset(_WORD.findall(plain, offset, offset + _SNIPPET))
        return Snippet((offset, offset + _SNIPPET), (start - offset, end - offset) if end else (0, 0), words)


def _stems(query: Query) -> list[list[str]]:
    """Ask the engine for the stems of each term's words."""
    stems: list[list[str]] = [[] for _ in query.terms]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE VIRTUAL TABLE terms USING fts5(words, tokenize='{TOKENIZER}')")
        connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(terms, instance)")
        rows = [(position, term.words) for position, term in enumerate(query.terms)]
        connection.executemany("INSERT INTO terms (rowid, words) VALUES (?, ?)", rows)
        for position, stem in connection.execute("SELECT doc, CAST(term AS BLOB) FROM stems ORDER BY doc, offset"):
            stems[position].append(stem.decode(errors="ignore"))
    return stems


def _pattern(stems: list[str]) -> re.Pattern[str]:
    """Match words by their starts. A stem is the start of its word, except for a last e or i, as in "polici"."""
    starts = (stem[:-1] if stem.endswith(("e", "i")) and len(stem) > 3 else stem for stem in stems)
    words = (re.escape(start) + ("[a-z]{0,8}" if start.isascii() else "") for start in starts)
    return re.compile(r"[\W_]{0,4}".join(words) or "(?!)")


def _starts_word(text: str, match: re.Match[str]) -> bool:
    before, first = text[match.start() - 1 : match.start()], text[match.start()]
    return not (before.isascii() and before.isalpha() and first.islower())


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    """Return one small letter without its accent or its width, so that offsets stay as they were."""
    return normalize("NFKD", letter).casefold()[0]
