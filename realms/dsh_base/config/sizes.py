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

_SIZE = re.compile(
    r"([0-9]{1,3}(?:[,_ ][0-9]{3}){1,3}|[0-9]{1,12})|([0-9]{1,10}(?:\.[0-9]{1,3})?|\.[0-9]{1,3}) ?([km万])"
)
_UNITS = {"k": (1024, 1000), "m": (1024 * 1024, 1_000_000), "万": (10_000, 10_000)}
"""What each is worth, and what a provider means by it."""
_PROVIDERS_SIZES = (128_000, 256_000)
"""These are 125K and 250K, but everybody knows them as the decimal twins of 128K and 256K."""


def parse_size(text: str, shown: Iterable[int] = ()) -> int:
    """Read a size such as 300K, .5m, 30万 or 307,200, or raise `Refusal`.

    `shown` holds sizes that a provider names in decimal units. So "1M" is 1,000,000 where that is the model's window,
    and 1,048,576 elsewhere.
    """
    typed = unicodedata.normalize("NFKC", text[:64]).strip().lower().replace("萬", "万")
    if not (match := _SIZE.fullmatch(typed)):
        raise Refusal(texts.NOT_A_SIZE.fill(text=repr(text[:40])))
    if match[1]:
        return int(re.sub("[,_ ]", "", match[1]))
    size, decimal = (round(float(match[2]) * unit) for unit in _UNITS[match[3]])
    return decimal if decimal in shown else size


def show_size(size: int) -> str:
    """Return a size's label, which no other size has. In a label M is always a million, and K always 1,024."""
    if size and size % 1_000_000 == 0:
        return f"{size // 1_000_000}M"
    return f"{size // 1024}K" if size and size % 1024 == 0 and size not in _PROVIDERS_SIZES else f"{size:,}"
