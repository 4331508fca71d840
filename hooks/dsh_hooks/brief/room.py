"""How large a brief may be, and how that room is shared out among its parts. All of it is pure arithmetic."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from dsh_hooks.brief import texts
from dsh_hooks.brief.briefing import Brief
from dsh_hooks.brief.parts import Label, Part
from dsh_hooks.formatting import unused_mark
from dsh_realms import well_formed

SHARE_OF_THRESHOLD = 0.15
FLOOR_TOKENS = 3_000
CEILING_TOKENS = 40_000
EXTRA_FACTOR = 4
"""The request in hand may take this many times the usual room, on top of it."""

_LEAST_TOKENS = 1_000
_CHARS_PER_TOKEN = 1.5
"""That of dense text, such as Chinese."""


class Room(NamedTuple):
    """The limits of one brief, in the unit that `size` measures."""

    size: Callable[[str], int]
    usual: int
    extra: int
    """For the parts that go on top: the pins and the request in hand."""
    most: int
    """For all of it."""


def room_for(threshold: int | None, staying: int, max_chars: int | None, count: Callable[[str], int]) -> Room:
    """Work out the room from the compaction threshold, and from the tokens that stay in the window beside the brief.

    A brief never takes more than half of what is free, so that it cannot bring on the next compaction by itself.
    """
    most = max((threshold - staying) // 2, _LEAST_TOKENS) if threshold else (1 + EXTRA_FACTOR) * 2 * CEILING_TOKENS
    if max_chars:
        return Room(len, max_chars, EXTRA_FACTOR * max_chars, int(most * _CHARS_PER_TOKEN))
    usual = min(max(int((threshold or 0) * SHARE_OF_THRESHOLD), FLOOR_TOKENS), CEILING_TOKENS)
    return Room(count, usual, EXTRA_FACTOR * usual, most)


def share_out(parts: Sequence[Part], room: int, size: Callable[[Part, int], int]) -> list[int]:
    """Decide how many steps each part may grow. `size` measures a part after so many steps.

    Steps are granted from the highest priority down, and among equals to the part that has had least so far.
    A part whose next step does not fit stops growing, and the others go on.
    """
    waiting = [index for *_, index in sorted(_ranked_steps(parts))]
    granted = [0] * len(parts)
    size_of = cache(lambda index, steps: size(parts[index], steps) if steps else 0)

    def after(count: int) -> list[int]:
        return [steps + waiting[:count].count(index) for index, steps in enumerate(granted)]

    def total(count: int) -> int:
        return sum(size_of(index, steps) for index, steps in enumerate(after(count)))

    while waiting and total(len(waiting)) > room:
        fitting = bisect_right(range(1, len(waiting)), room, key=total)
        granted, stopped = after(fitting), waiting[fitting]
        waiting = [index for index in waiting[fitting:] if index != stopped]
    return after(len(waiting))


def _ranked_steps(parts: Sequence[Part]) -> Iterable[tuple[int, int, int]]:
    for index, part in enumerate(parts):
        growth = part.growth()
        for step, so_far in zip(growth, accumulate((step.chars for step in growth), initial=0), strict=False):
            yield -step.priority, so_far, index


def render(brief: Brief, room: Room, *, for_successor: bool = False) -> str:
    """Write a brief that keeps to its room. Its labels start with a mark that occurs nowhere in what it quotes."""
    parts = [part for part in brief.parts if part.growth()]
    mark = unused_mark(line for part in parts for line in part.lines(len(part.growth())))

    def spell(lines: Iterable[str]) -> str:
        return "".join(
            f"{mark} {' '.join(each.splitlines())}\n" if type(each) is Label else f"{each}\n" for each in lines
        )

    def size(part: Part, steps: int) -> int:
        return room.size(spell(part.lines(steps)))

    def ending(left_out: Iterable[Part]) -> str:
        names = ", ".join(dict.fromkeys(part.name for part in left_out))
        notices = [texts.PARTS_LEFT_OUT(brief.language, names=names)] if names else []
        return spell(map(Label, [*notices, texts.END(brief.language)])).rstrip()

    opening = (texts.OPENING_OF_A_HANDOFF if for_successor else texts.OPENING)(brief.language, mark=mark) + "\n"
    on_top = [part for part in parts if part.on_top]
    others = [part for part in parts if not part.on_top]
    pinned = sum(size(part, len(part.growth())) for part in on_top if part.name == "pins")
    top_steps = share_out(on_top, min(room.extra + pinned, room.most - min(room.usual, room.most // 3)), size)
    taken = sum(size(part, steps) for part, steps in zip(on_top, top_steps, strict=True) if steps)
    other_steps = share_out(others, min(room.usual, room.most - taken) - room.size(opening + ending(parts)), size)
    granted = dict(zip(map(id, [*on_top, *others]), [*top_steps, *other_steps], strict=True))
    body = "".join(spell(part.lines(granted[id(part)])) for part in parts if granted[id(part)])
    text = opening + body + ending(part for part in parts if not granted[id(part)])
    return well_formed(text)  # the name of a file can hold a lone surrogate
