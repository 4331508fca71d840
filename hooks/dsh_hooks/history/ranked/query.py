"""Turns a query into weighted terms. Only letters and digits reach the engine, so no query can be its syntax."""

import re
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from dsh_hooks.history.ranked.words import UNSPACED, spell_out, split_humps

MAX_TERMS = 64
MINOR = 0.3
"""The weight of a term that helps to order hits but does not make one, such as a single Chinese character."""

_WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_QUOTED = re.compile(r'(?<![A-Za-z0-9])["“「]([^"“”「」]+)["”」](?![A-Za-z0-9])')
_COMMON = """
    a about again all also am an and any are as at be been being but by can could d did didn do does doesn doing don for
    from had has have having he her here hers him his how i if in into is isn it its just ll m many may me might much
    must my no not of on or our re s shall she should so some t than that the their them then there these they this
    those to too us ve very was wasn we were what when where which while who whom whose why will with would you your
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_QUESTION_WORDS = re.compile(
    "为什么|什么|怎么样|怎么|怎样|如何|多少|哪[个些里儿]?|是不是|有没有|是否|我们|[这那][个些]|[吗呢吧谁]"
)
_PARTICLES = frozenset("的了是在和与把被就也都还有个我你他它这那")


class Term(NamedTuple):
    """One word, or words that must stand side by side."""

    words: str
    weight: float = 1


class Query(NamedTuple):
    """The terms of a query, and which of them a hit must have."""

    terms: list[Term]
    phrases: list[int]
    """The positions of the terms that were quoted."""
    parts: list[int]
    """If the query is one name or path, the positions of its parts. A hit must hold most of them."""

    @property
    def major(self) -> list[int]:
        """The positions of the terms that can make a hit."""
        return [position for position, term in enumerate(self.terms) if term.weight > MINOR]


def parse_query(text: str) -> Query:
    """Find the terms of any text. One with no letter or digit has none."""
    text = normalize("NFKC", text)
    phrases = list(filter(None, map(_phrase, _QUOTED.findall(text))))
    words = _WORD.findall(text)
    telling = _WORD.findall(_QUESTION_WORDS.sub(" ", text))
    telling = [word for word in telling if word.casefold() not in _COMMON_WORDS] or words
    terms = [*map(Term, phrases), *(term for word in telling for term in _terms_of(word))]
    names = [name for name in text.split() if not _UNSPACED.search(name) and len(_WORD.findall(name)) > 1]
    terms += [Term(_phrase(name), 0.5) for name in names if "'" not in name and "’" not in name]
    weights: dict[str, float] = {}
    for term in sorted(terms, key=lambda term: -term.weight):
        if len(weights) < MAX_TERMS:
            weights.setdefault(term.words, term.weight)
    is_one_name = len(text.split()) == 1 and not _UNSPACED.search(text)
    parts = {part.casefold() for word in telling for part in split_humps(word).split()} if is_one_name else set()
    return Query(
        [Term(*each) for each in weights.items()],
        [position for position, words in enumerate(weights) if words in phrases],
        [position for position, words in enumerate(weights) if words in parts],
    )


def _phrase(text: str) -> str:
    return " ".join(_WORD.findall(spell_out(text)))


def _terms_of(word: str) -> list[Term]:
    """Give a name whole and in parts. Nobody knows where the words of unspaced text end, so give each pair of it."""
    if not _UNSPACED.match(word):
        parts = [part for part in split_humps(word).casefold().split() if part not in _COMMON_WORDS]
        return [Term(each) for each in (word.casefold(), *parts)]
    pairs = [
        Term(" ".join(pair), 1 if _PARTICLES.isdisjoint(pair) or len(word) == 2 else 0.4) for pair in pairwise(word)
    ]
    return [*pairs, *(Term(letter, MINOR) for letter in word if letter not in _PARTICLES)] if pairs else [Term(word)]
