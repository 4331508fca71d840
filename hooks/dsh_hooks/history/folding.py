"""The store of exact search: text made comparable whatever its letter case or width, and scanned in full.

Each character is folded on its own, never together with its neighbours. That is what lets any substring of a text be
found in the folded text, and a place in the folded text be traced back to the original letters.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from unicodedata import normalize

import msgspec
from xxhash import xxh3_64_intdigest

from dsh_base import Refusal
from dsh_hooks.caches import Cache, StaleError
from dsh_hooks.history import texts

MAX_QUERY = 2000

_ASCII = bytes(range(128))
_UNUSUAL = re.compile("[^\x00-\x7f\u4e00-\u9fff]")
"""Characters that may change. `bytes.lower` folds ASCII, and the common Chinese characters fold to themselves."""
_FEW = 24
_PIECE = 64 * 1024

SEGMENT = 512 * 1024
_FILE = "text"
_BETWEEN_ROWS = b"\xff"
"""Not a byte of UTF-8, so no match runs from one event into the next."""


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


class FoldedText(msgspec.Struct):
    """The rows' texts one after another, in the cache file `text`. They pass through memory one segment at a time.

    Only the last, unfinished segment stays in memory, and it goes on growing if the file cannot be written. The cache
    is passed to each method, since this struct is itself saved.
    """

    bounds: array = msgspec.field(default_factory=partial(array, "q", [0]))  # type: ignore[type-arg]
    """Row `n` has the bytes from `bounds[n]` to `bounds[n + 1]` of the whole text."""
    segments: list[tuple[int, int]] = []
    """The size and hash of each segment in the cache file."""
    tail: bytearray = bytearray()

    def add(self, text: str) -> None:
        """Add the next row's text."""
        size = len(self.tail)
        if text:
            self.tail += fold(text)
            self.tail += _BETWEEN_ROWS
        self.bounds.append(self.bounds[-1] + len(self.tail) - size)

    def write_tail(self, cache: Cache) -> None:
        """Move the tail to the cache file as a segment. After an `OSError` it is still in memory."""
        with cache.open(_FILE) as file:
            file.seek(self.bounds[-1] - len(self.tail))
            file.write(self.tail)
        self.segments.append((len(self.tail), xxh3_64_intdigest(self.tail)))
        self.tail.clear()

    def trim_file(self, cache: Cache) -> None:
        """Drop what the cache file has past these segments. It is left from an earlier, longer text."""
        with cache.open(_FILE) as file:
            file.truncate(sum(size for size, _ in self.segments))

    def has_text(self, row: int) -> bool:
        """Tell whether a row has any text."""
        return bool(self.bounds[row] < self.bounds[row + 1])

    def rows_with(self, needles: list[bytes], cache: Cache | None) -> set[int]:
        """Find the rows that hold one of the needles. Raises `StaleError` if the cache file was changed."""
        bounds = self.bounds
        rows = set()
        base = 0
        cached: Iterable[bytes | bytearray] = self._read_segments(cache) if cache and self.segments else ()
        for text in chain(cached, [self.tail]):
            for needle in needles:
                row = 0
                at = text.find(needle)
                while at >= 0:
                    row = bisect_right(bounds, base + at, row)
                    rows.add(row - 1)
                    at = text.find(needle, bounds[row] - base)
            base += len(text)
        return rows

    def _read_segments(self, cache: Cache) -> Iterator[bytes]:
        try:
            with (cache.folder / _FILE).open("rb") as file:
                for size, digest in self.segments:
                    if xxh3_64_intdigest(text := file.read(size)) != digest:
                        raise StaleError
                    yield text
        except OSError as error:
            raise StaleError from error
