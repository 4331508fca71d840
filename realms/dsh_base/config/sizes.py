"""Token counts as people type and read them. K is 1,024, so 300K is 307,200."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from dsh_base.config import texts
from dsh_base.errors import Refusal

ACCEPTS_SIZE = Meta(extra={"size": True})
"""Put this in the `Annotated` type of an integer field, and the field also accepts a size such as "300K"."""
Size = Annotated[int, ACCEPTS_SIZE]
"""An integer config field that also accepts a size such as "300K"."""

_SIZE = re.compile(r"([0-9]{1,3}(?:[,_ ][0-9]{3}){1,3}|[0-9]{1,12})|([0-9]{1,9}(?:\.[0-9]{1,2})?) ?([km])")
_UNITS = {"k": 1024, "m": 1024 * 1024}


def parse_size(text: str, shown: Iterable[int] = ()) -> int:
    """Read a size such as 300K or 307,200, or raise `Refusal`.

    `shown` holds the sizes that the user was offered. Typing the label of one gives exactly that size, so "1M" is
    1,000,000 where that is the model's window, and 1,048,576 elsewhere.
    """
    typed = unicodedata.normalize("NFKC", text[:64]).strip().lower()
    if not (match := _SIZE.fullmatch(typed)):
        raise Refusal(texts.NOT_A_SIZE.fill(text=repr(text[:40])))
    if match[1]:
        return int(re.sub("[,_ ]", "", match[1]))
    label = f"{float(match[2]):.12g}{match[3].upper()}"
    return next((size for size in shown if show_size(size) == label), round(float(match[2]) * _UNITS[match[3]]))


def show_size(size: int) -> str:
    """Return the shortest label that is exact in binary or in decimal units."""
    for unit, label in ((1024 * 1024, "M"), (1_000_000, "M"), (1024, "K"), (1000, "K")):
        if size and size % unit == 0:
            return f"{size // unit}{label}"
    return f"{size:,}"
