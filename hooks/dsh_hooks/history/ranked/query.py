"""Turns a query into weighted terms. Only letters and digits reach the engine, so no query can be its syntax."""

import re
from collections.abc import Container
from typing import NamedTuple
from unicodedata import normalize

from dsh_hooks.history.folding import has_several_words
from dsh_hooks.history.ranked.synonyms import synonyms
from dsh_hooks.history.ranked.words import UNSPACED, WORD, phrase, split_humps

MINOR = 0.3
"""The weight of a term that helps to order hits but does not make one, such as a single Chinese character."""

_GROUP = 0.5
_WORD_BESIDE_GROUP = 0.6
_UNSPACED = re.compile(f"[{UNSPACED}]")
_NOT_IN_NAMES = re.compile(f"[{UNSPACED}'’]")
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
_PARTICLES = frozenset("的了是在和与把被就也都还有个我你他它这那里没要过之")


class Term(NamedTuple):
    """Something that a passage holds or lacks: any of some phrases, most of which are a single word."""

    phrases: tuple[str, ...]
    weight: float = 1


class Query(NamedTuple):
    """The terms of a query, and which of them a hit must have."""

    terms: list[Term]
    """Those of most weight come first, and else they are in the order of the text."""
    major: set[int]
    """The positions of the terms that can make a hit."""
    quoted: set[int]
    parts: set[int]
    """If the query is one name or path, its parts. A hit must hold most of them, or else one of `whole`."""
    whole: set[int]
    """That name in one word, as "github" is for `GitHub`."""
    has_several_words: bool


def parse_query(text: str) -> Query:
    """Find the terms of any text. One with no letter or digit has none."""
    text = normalize("NFKC", text)
    quoted = [(words,) for words in map(phrase, _QUOTED.findall(text)) if words]
    telling = [word for word in WORD.findall(_QUESTION_WORDS.sub(" ", text)) if word.casefold() not in _COMMON_WORDS]
    telling = telling or WORD.findall(text)
    names = [name for name in text.split() if not _NOT_IN_NAMES.search(name) and len(WORD.findall(name)) > 1]
    terms = [*map(Term, quoted), *(Term((phrase(name),), 0.5) for name in names)]
    for word in telling:
        terms += _unspaced_terms(word) if _UNSPACED.match(word) else _spaced_terms(word)
    weights: dict[tuple[str, ...], float] = {}
    for term in sorted(terms, key=lambda term: -term.weight):
        weights.setdefault(term.phrases, term.weight)
    parts = [(part,) for word in telling for part in _parts(word)]
    is_one_name = len(text.split()) == 1 and not _UNSPACED.search(text) and len(parts) > 1
    wholes = [(word.casefold(),) for word in telling if len(_parts(word)) > 1]

    def positions(among: Container[tuple[str, ...]]) -> set[int]:
        return {position for position, phrases in enumerate(weights) if phrases in among}

    return Query(
        terms=[Term(*each) for each in weights.items()],
        major=positions([phrases for phrases, weight in weights.items() if weight > MINOR]),
        quoted=positions(quoted),
        parts=positions(parts if is_one_name else ()),
        whole=positions(wholes),
        has_several_words=has_several_words(text),
    )


def _parts(word: str) -> list[str]:
    return [part for part in split_humps(word).casefold().split() if part not in _COMMON_WORDS]


def _spaced_terms(word: str) -> list[Term]:
    """Give a camel-case name whole and in parts."""
    return [term for each in {word.casefold(): None, **dict.fromkeys(_parts(word))} for term in _with_synonyms(each, 1)]


def _unspaced_terms(run: str) -> list[Term]:
    """Give each pair of letters, since nothing shows where the words end, and each letter as a minor term."""
    if len(run) == 1:
        return [Term((run,))]
    terms = [Term((letter,), MINOR) for letter in run if letter not in _PARTICLES]
    for start in range(len(run) - 1):
        pair = run[start : start + 2]
        terms += _with_synonyms(pair, 1 if _PARTICLES.isdisjoint(pair) or pair == run else 0.4)
        if group := synonyms(run[start : start + 3]):
            terms.append(Term(group, _GROUP))
    return terms


def _with_synonyms(word: str, weight: float) -> list[Term]:
    """A word's group holds the word too, so a passage with the word itself gains by both terms."""
    if group := synonyms(word):
        return [Term((phrase(word),), _WORD_BESIDE_GROUP * weight), Term(group, _GROUP)]
    return [Term((phrase(word),), weight)]
