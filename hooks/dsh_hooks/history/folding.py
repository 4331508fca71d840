"""Make text comparable whatever its letter case or width.

Each character is folded on its own, never together with its neighbours. That is what lets any substring of a text be
found in the folded text, and a place in the folded text be traced back to the original letters.
"""

import re
from functools import lru_cache
from unicodedata import normalize

from dsh_hooks.history import texts
from dsh_realms import Refusal

MAX_QUERY = 2000

_ASCII = bytes(range(128))
_UNUSUAL = re.compile("[^\x00-\x7f\u4e00-\u9fff]")
"""Characters that may change. `bytes.lower` folds ASCII, and the common Chinese characters fold to themselves."""
_FEW = 24
_PIECE = 64 * 1024


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    """Fold one character. Turkish has a dotted capital I and a dotless small one, and both count as i."""
    small = normalize("NFKC", character).casefold()
    return normalize("NFKC", small).replace("i\u0307", "i").replace("ı", "i")


def fold(text: str) -> bytes:
    """Return a text as UTF-8 in lower case and plain forms.

    As a rule few characters change, and replacing just those is many times faster than visiting each.
    """
    if text.isascii():
        return text.encode().lower()
    encoded = text.encode()
    if len(encoded) > _PIECE * 4:  # or `findall` could make millions of strings at once
        return b"".join(fold(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))
    unusual = set(_UNUSUAL.findall(encoded.translate(None, _ASCII).decode()))
    changes = [(old, new) for old in unusual if (new := _fold_character(old)) != old]
    if len(changes) > _FEW:
        return text.translate(str.maketrans(dict(changes))).encode().lower()
    for old, new in changes:
        text = text.replace(old, new)
    return (text.encode() if changes else encoded).lower()


def needles_for(query: str) -> list[bytes]:
    """Fold a query in each spelling that a reader could not tell from it: accents joined or apart, LF or CRLF."""
    if len(query) > MAX_QUERY:
        raise Refusal(texts.LONG_QUERY.fill(length=len(query), most=MAX_QUERY))
    query = re.sub("[\ud800-\udfff]", "\ufffd", query)
    if not query:
        raise Refusal(texts.EMPTY_QUERY.fill())
    unix = query.replace("\r\n", "\n")
    spellings = [query, unix, unix.replace("\n", "\r\n"), query.replace("i\u0307", "i")]
    spellings += [normalize(form, spelling) for spelling in spellings for form in ("NFKC", "NFKD")]
    return list(dict.fromkeys(map(fold, spellings)))


def has_several_words(query: str) -> bool:
    """Tell whether a query is more than one word. Chinese has no spaces, and few of its words have four letters."""
    return len(query.split()) > 1 or len(re.findall("[\u4e00-\u9fff]", query)) > 3


def locate(text: str, needles: list[bytes]) -> tuple[int, int] | None:
    """Return the start and end of the first match, in characters of the original."""
    folded = fold(text)
    spans = [(at, at + len(needle)) for needle in needles if (at := folded.find(needle)) >= 0]
    if not spans:
        return None
    start, end = min(spans)
    return _character_at(text, start), _character_at(text, end - 1) + 1


def _character_at(text: str, folded_at: int) -> int:
    """Find the character that gave this byte of the folded text. Halving the range folds the text once in all."""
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
