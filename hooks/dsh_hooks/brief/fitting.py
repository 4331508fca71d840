"""Shares a limited number of characters among the parts of a brief. Whatever is cut says how to read the rest."""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

_WORTH_QUOTING = 40
_A_NOTICE, _A_START = 330, 600
"""Characters: of a label with the notice of a cut, and of those with a few lines of the text."""


class Part(Protocol):
    def render(self, room: int, mark: str) -> str:
        """At most `room` characters of whole lines, or nothing. Label lines start with `mark`."""


class Passage(NamedTuple):
    """Quoted text under a label. `text` is only its start if `length` is greater."""

    label: str
    text: str
    length: int
    rest: Callable[[int], str]
    """The notice for a cut after so many characters."""

    def render(self, room: int, mark: str) -> str:
        head = f"{mark} {self.label}\n"
        if len(self.text) == self.length and len(head) + self.length < room:
            return f"{head}{self.text}\n"
        space = room - len(head) - len(f"\n{mark} {self.rest(self.length)}\n") - len(f"{self.length:,}")
        if space < 0:
            return ""
        kept = self.text[:space] if space >= _WORTH_QUOTING else ""
        return f"{head}{kept}\n{mark} {self.rest(len(kept))}\n"


class Listing(NamedTuple):
    """Lines under one label. Those that do not fit are dropped from the end."""

    label: str
    lines: Sequence[str]
    rest: Callable[[int], str]
    """The notice for a cut after so many lines."""

    def render(self, room: int, mark: str) -> str:
        for count in range(len(self.lines), -1, -1) if self.lines else ():
            notice = [f"{mark} {self.rest(count)}"] if count < len(self.lines) else []
            if len(text := "\n".join([f"{mark} {self.label}", *self.lines[:count], *notice, ""])) <= room:
                return text
        return ""


class Series(NamedTuple):
    """Passages in the order of time. When room is short, the latest are kept, and a long one gives way first."""

    passages: Sequence[Passage]
    rest: Callable[[int], str]
    """The notice for leaving out so many of the earliest."""
    missing: int = 0
    """Earlier ones that are left out in any case."""

    def render(self, room: int, mark: str) -> str:
        least = [min(len(each.render(sys.maxsize, mark)), _A_START) for each in self.passages]
        for dropped in range(len(least) + 1):
            notice = f"{mark} {self.rest(dropped)}\n" if dropped or self.missing else ""
            if len(notice) + sum(least[dropped:]) <= room:
                return notice + "".join(fit([(1, each) for each in self.passages[dropped:]], room - len(notice), mark))
        return ""


def fit(parts: Sequence[tuple[float, Part]], room: int, mark: str) -> list[str]:
    """Each part is sure of its weight's share, and what it does not need goes to the others."""
    whole = [part.render(sys.maxsize, mark) for _, part in parts]
    weights = sum(weight for weight, _ in parts)
    waiting = sorted(range(len(parts)), key=lambda index: len(whole[index]) / parts[index][0], reverse=True)
    while waiting:
        index = waiting.pop()
        weight, part = parts[index]
        share = int(room * min(weight / weights, 1))
        if len(whole[index]) > share:
            # A share too small even for the notice is stretched, though not at the cost of a weightier part's start.
            spare = room - sum(min(len(whole[other]), _A_START) for other in waiting if parts[other][0] > weight)
            whole[index] = part.render(share, mark) or part.render(min(spare, _A_NOTICE), mark)
        room, weights = room - len(whole[index]), weights - weight
    return whole
