"""Figures, times, excerpts and tool calls, spelled the same way wherever a model or a person reads them."""

import json
import re
import shlex
import sys
import time
import unicodedata
from collections.abc import Container, Iterable, Sequence
from itertools import count

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def number(value: int) -> str:
    """Spell a number with thousands separators."""
    return f"{value:,}"


def short(value: int) -> str:
    """Spell a number with three digits at most: 950, 12.3k, 678k, 1M."""
    rounded = float(f"{value:.3g}")
    size, unit = next(pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")) if max(rounded, 1) >= pair[0])
    return f"{rounded / size:g}{unit}"


def percent(share: float) -> str:
    """Spell a share of 1 as a percentage with one decimal."""
    return f"{share:.1%}"


def counted(amount: int, thing: str) -> str:
    """Put a number before an English noun, in the plural where it must be."""
    return f"{amount:,} {thing}{'s' * (amount != 1)}"


def local_time(milliseconds: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    """Spell epoch milliseconds in local time. A damaged stamp is held to a range that every system can print."""
    return time.strftime(layout, time.localtime(min(max(milliseconds / 1000, 0), 2**34)))


def clip(text: str, limit: int) -> str:
    """Cut a text to `limit` characters, the last of which is an ellipsis if anything was cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def excerpt(text: str, limit: int = 160) -> str:
    """Return the start of a text, on one line."""
    return clip(" ".join(text[: 20 * limit].split()), limit)


def printable(text: str) -> str:
    """Spell out control characters, direction overrides and lone surrogates. Tabs and line ends stay."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def spell_command(*words: str) -> str:
    """Spell a command for the user to paste into their shell. On Windows both cmd and PowerShell take the spelling."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"' for word in words)


def table(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """Lay out rows of equal length as lines with aligned columns. Those numbered in `right` align to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def pad(column: int, cell: str) -> str:
        padding = " " * (widths[column] - _width(cell))
        return padding + cell if column in right else cell + padding

    return ["  ".join(pad(column, cell) for column, cell in enumerate(row)).rstrip() for row in rows]


def _width(text: str) -> int:
    """Count terminal cells, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def unused_mark(quoted: Iterable[str]) -> str:
    """Choose a mark for label lines that occurs in none of the quoted texts, so that none can pose as a label."""
    whole = "\n".join(quoted)
    return next(mark for number in count() if (mark := f"§{number or ''}") not in whole)


def quote(value: object) -> str:
    """Spell a value as JSON on one line, with letters as they are."""
    return json.dumps(value, ensure_ascii=False)


def spell_call(tool: str, **arguments: object) -> str:
    """Spell a tool call that the model can make as it stands. Arguments that are None are left out."""
    return f"{tool} {quote({key: value for key, value in arguments.items() if value is not None})}"
