"""Make text comparable whatever its letter case or width.

Each character is folded on its own, never together with its neighbours. That is what lets any substring of a text be
found in the folded text, and a place in the folded text be traced back to the original letters.
"""

import re
from functools import lru_cache
from unicodedata import normalize

from dsh_realms.errors import Refusal

MAX_QUERY = 2000

_UNUSUAL = re.compile("[^\x00-\x7f\u4e00-\u9fff、。“”‘’—《》─│]+")
"""Runs that may change. The rest is ASCII, which `bytes.lower` folds, or is frequent and folds to itself."""
_FREQUENT = [(wide, normalize("NFKC", wide)) for wide in "，：；（）？！"]
_DOTS = {ord("ı"): "i", ord("\u0307"): None}
"""Turkish has a dotted capital I and a dotless small one; all four letters count as i."""


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    bare = normalize("NFKD", normalize("NFKD", character).casefold()).translate(_DOTS)
    return normalize("NFKC", bare)


def _fold_run(run: re.Match[str]) -> str:
    return "".join(map(_fold_character, run[0]))


def fold(text: str) -> bytes:
    if not text.isascii():
        for wide, narrow in _FREQUENT:
            text = text.replace(wide, narrow)
        text = _UNUSUAL.sub(_fold_run, text)
    return text.encode(errors="replace").lower()


def needles_for(query: str) -> list[bytes]:
    """The folded query, in each spelling that a reader could not tell from it: accents joined or apart, LF or CRLF."""
    if len(query) > MAX_QUERY:
        raise Refusal(f"The query has {len(query)} characters; the limit is {MAX_QUERY}. Search for a part of it.")
    query = re.sub("[\ud800-\udfff]", "\ufffd", query)
    if not fold(query):
        raise Refusal("The query is empty. Give a word or a phrase to find.")
    unix = query.replace("\r\n", "\n")
    spellings = [query, unix, unix.replace("\n", "\r\n")]
    spellings += [normalize(form, spelling) for spelling in spellings for form in ("NFKC", "NFKD")]
    return list(dict.fromkeys(map(fold, spellings)))


def locate(text: str, needles: list[bytes]) -> tuple[int, int] | None:
    """The start and end of the first match, in characters of the original."""
    folded = fold(text)
    spans = [(at, at + len(needle)) for needle in needles if (at := folded.find(needle)) >= 0]
    if not spans:
        return None
    start, end = min(spans)
    return _character_at(text, start), _character_at(text, end - 1) + 1


def _character_at(text: str, folded_at: int) -> int:
    """Which character gave this byte of the folded text. Halving the range folds the text once in all."""
    if text.isascii():
        return folded_at
    low, high = 0, len(text)
    while high - low > 1:
        middle = (low + high) // 2
        size = len(fold(text[low:middle]))
        if size <= folded_at:
            low, folded_at = middle, folded_at - size
        else:
            high = middle
    return low
