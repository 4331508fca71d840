"""Chooses the part of a passage to show: that in which the most telling of the query's words meet."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from dsh_hooks.history.entries import Span
from dsh_hooks.history.ranked.query import Term
from dsh_hooks.history.words import UNSPACED, compiled, stems

_MEETING = 160
_SNIPPET = 260
_MOST_PLACES = 20
_UNUSUAL = f"[^\x00-\x7f{UNSPACED}]"
_INSIDE_WORD = re.compile("(?<=[A-Za-z])[a-z]")
_HUMP = re.compile("[A-Z]")
_WORD = rf"[{UNSPACED}]{{1,2}}|[^\W\d_{UNSPACED}]{{3,}}"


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

    def __init__(self, weighted_terms: Iterable[tuple[Term, float]]) -> None:
        self._patterns = [(_pattern(term), weight) for term, weight in weighted_terms]

    def of(self, text: str) -> Snippet:
        """Choose the snippet of a passage. One that holds no term gives its start."""
        plain = compiled(_UNUSUAL).sub(lambda letter: _plain(letter[0]), text).lower()
        places = sorted(
            (*match.span(), position)
            for position, (pattern, _) in enumerate(self._patterns)
            for match in islice((each for each in pattern.finditer(plain) if _is_word(text, each)), _MOST_PLACES)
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
        words = frozenset(compiled(_WORD).findall(plain, offset, offset + _SNIPPET))
        return Snippet((offset, offset + _SNIPPET), (start - offset, end - offset) if end else (0, 0), words)


def _pattern(term: Term) -> re.Pattern[str]:
    """Match a term's words by their starts. A stem is its word's start, except for a last e or i, as in "polici"."""

    def word(stem: str) -> str:
        start = stem[:-1] if stem.endswith(("e", "i")) and len(stem) > 3 else stem
        return re.escape(start) + (f"[a-z]{{0,{min(len(start) + 1, 8)}}}" if start.isascii() else "")

    phrases = (r"[\W_]{0,4}".join(map(word, stems(words))) for words in term.phrases)
    return re.compile("|".join(filter(None, phrases)) or "(?!)")


def _is_word(text: str, match: re.Match[str]) -> bool:
    """Tell whether a match lies between the edges of a word, or of a part of a camel-case name."""
    start, end = match.span()
    hump = _HUMP.search(text, start + 1, end)
    return not _INSIDE_WORD.match(text, start) and bool(hump or not _INSIDE_WORD.match(text, end))


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    """Return one small letter without its accent or its width, so that offsets stay as they were."""
    return normalize("NFKD", letter).casefold()[0]
