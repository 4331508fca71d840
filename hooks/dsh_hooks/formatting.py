"""Figures, times, excerpts and tool calls, spelled the same way wherever a model or a person reads them."""

import json
import time
from collections.abc import Iterable
from itertools import count


def number(value: int) -> str:
    return f"{value:,}"


def short(value: int) -> str:
    """Three digits at most: 950, 12.3k, 678k, 1M."""
    rounded = float(f"{value:.3g}")
    size, unit = next(pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")) if max(rounded, 1) >= pair[0])
    return f"{rounded / size:g}{unit}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def counted(amount: int, thing: str) -> str:
    return f"{amount:,} {thing}{'s' * (amount != 1)}"


def clock(milliseconds: float) -> str:
    """Local time. A damaged stamp is held to a range that every system can print."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(min(max(milliseconds / 1000, 0), 2**34)))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def excerpt(text: str, limit: int = 160) -> str:
    """The start of a text, on one line."""
    return clip(" ".join(text[: 20 * limit].split()), limit)


def unused_mark(quoted: Iterable[str]) -> str:
    """Quoted text stays unchanged, so the labels give way: a tool's output cannot pose as a line about the user."""
    whole = "\n".join(quoted)
    return next(mark for number in count() if (mark := f"§{number or ''}") not in whole)


def quote(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def spell_call(tool: str, **arguments: object) -> str:
    """An exact call. Arguments that are None are left out."""
    return f"{tool} {quote({key: value for key, value in arguments.items() if value is not None})}"
