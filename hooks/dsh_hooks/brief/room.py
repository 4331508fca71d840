"""How large a brief may be, and how that room is shared out among its parts. All of it is pure arithmetic."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import starmap
from typing import NamedTuple

from dsh_hooks.brief import texts
from dsh_hooks.brief.briefing import Brief
from dsh_hooks.brief.parts import Growth, Label, Part, WordList
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.formatting import unused_mark
from dsh_hooks.measure import LARGEST_BRIEF_ROOM, brief_room
from dsh_realms import well_formed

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
    """For the ranks above `ESSENTIAL`, which come on top: the pins and the request in hand."""
    most: int
    """For all of it."""


def room_for(threshold: int | None, staying: int, max_chars: int | None, count: Callable[[str], int]) -> Room:
    """Work out the room from the compaction threshold, and from the tokens that stay in the window beside the brief.

    A brief never takes more than half of what is free, so that it cannot bring on the next compaction by itself.
    """
    most = max((threshold - staying) // 2, _LEAST_TOKENS) if threshold else (1 + EXTRA_FACTOR) * 2 * LARGEST_BRIEF_ROOM
    if max_chars:
        return Room(len, max_chars, EXTRA_FACTOR * max_chars, int(most * _CHARS_PER_TOKEN))
    usual = brief_room(threshold or 0)
    return Room(count, usual, EXTRA_FACTOR * usual, most)


def share_out(
    growths: Sequence[Sequence[Growth]], granted: Sequence[int], room: int, size: Callable[[int, int], int]
) -> list[int]:
    """Decide how many steps each part has, from those `granted` on. `size` measures part `n` after so many steps.

    Steps are granted from the highest rank down, and among equals to the part that has had least of that rank.
    A part whose next step does not fit stops growing, and the others go on.
    """
    waiting = [index for *_, index in sorted(_ranked_steps(growths, granted))]

    def after(count: int) -> list[int]:
        more = Counter(waiting[:count])
        return [steps + more[index] for index, steps in enumerate(granted)]

    def total(count: int) -> int:
        return sum(size(index, steps) for index, steps in enumerate(after(count)) if steps)

    while waiting:
        reach = 1
        while reach < len(waiting) and total(reach) <= room:  # doubling spares measuring far more than fits
            reach *= 2
        fitting = bisect_right(range(1, len(waiting) + 1), room, reach // 2, min(reach, len(waiting)), key=total)
        granted, stopped = after(fitting), waiting[fitting : fitting + 1]
        waiting = [index for index in waiting[fitting:] if index not in stopped]
    return list(granted)


def _ranked_steps(growths: Sequence[Sequence[Growth]], granted: Sequence[int]) -> Iterable[tuple[int, int, int]]:
    for index, growth in enumerate(growths):
        so_far: Counter[int] = Counter()
        for step in growth[granted[index] :]:
            yield -step.priority, so_far[step.priority], index
            so_far[step.priority] += step.chars


def render(brief: Brief, room: Room, *, for_successor: bool = False) -> str:
    """Write a brief that keeps to its room. Its labels start with a mark that occurs nowhere in what it quotes."""
    growing = [(part, growth) for part in brief.parts if (growth := part.growth())]
    parts, growths = [part for part, _ in growing], [growth for _, growth in growing]
    mark = unused_mark(line for part, growth in growing for line in part.lines(len(growth)))

    def spell(lines: Iterable[str]) -> str:
        return "".join(
            f"{mark} {' '.join(each.splitlines())}\n" if type(each) is Label else f"{each}\n" for each in lines
        )

    @cache
    def size(index: int, steps: int) -> int:
        return room.size(spell(parts[index].lines(steps))) if steps else 0

    def ending(left_out: Iterable[Part]) -> str:
        names = ", ".join(dict.fromkeys(part.name for part in left_out))
        notices = [texts.PARTS_LEFT_OUT(brief.language, names=names)] if names else []
        return spell(map(Label, [*notices, texts.END(brief.language)])).rstrip()

    preamble = (texts.OPENING_OF_A_HANDOFF if for_successor else texts.OPENING)(brief.language, mark=mark) + "\n"
    on_top = [[step for step in growth if step.priority > Rank.ESSENTIAL] for growth in growths]
    pinned = sum(size(index, len(on_top[index])) for index, part in enumerate(parts) if part.name == "pins")
    extra = min(room.extra + pinned, room.most - min(room.usual, room.most // 3))
    granted = share_out(on_top, [0] * len(parts), extra, size)
    taken = sum(starmap(size, enumerate(granted)))
    # A part that has used up the extra room does not go on in the usual one.
    going_on = [
        growth if steps == len(top) else () for growth, top, steps in zip(growths, on_top, granted, strict=True)
    ]
    limit = min(taken + room.usual, room.most) - room.size(preamble + ending(parts))
    grown = list(zip(parts, share_out(going_on, granted, limit, size), strict=True))
    spelled = [spell(part.lines(steps)) if steps and type(part) is not WordList else "" for part, steps in grown]
    for index, (part, steps) in enumerate(grown):
        if type(part) is WordList:  # other words take the place of those that are shown elsewhere, in no more room
            rest = part.not_in("".join(spelled))
            versions = (spell(rest.lines(fewer)) for fewer in range(steps, -1, -1))
            spelled[index] = next(each for each in versions if not each or room.size(each) <= size(index, steps))
    text = preamble + "".join(spelled) + ending(part for part, steps in grown if not steps)
    return well_formed(text)  # the name of a file can hold a lone surrogate
