"""The parts of a brief that say which day and which window this is, and how to look back into the earlier ones."""

from collections.abc import Iterator

from dsh_hooks.brief import texts
from dsh_hooks.brief.briefing import Brief, Briefing
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.credentials import MASK_PREFIX

_WINDOWS_SHOWN = 5


def today(briefing: Briefing) -> Iterator[Part]:
    """Give today's date, against which the dates of the messages are read."""
    if briefing.now:
        label = briefing.say(texts.TODAY, day=briefing.day(briefing.now))
        yield briefing.passage("date", label, "", priority=Rank.GUIDANCE)


def windows(briefing: Briefing) -> Iterator[Part]:
    """Give the window's number and the calls that look back. Only starts are named: the last end is not logged yet."""
    if briefing.stored is None:
        return
    starts = [window.first_seq for window in briefing.digest.window_log.windows]
    closed = list(enumerate(starts if briefing.replaces_window else starts[:-1], 1))
    if closed and not briefing.for_successor:
        listed = [briefing.say(texts.WINDOW_START, number=number, seq=seq) for number, seq in closed[-_WINDOWS_SHOWN:]]
        label = briefing.say(texts.THIS_WINDOW, number=len(closed) + 1, starts=", ".join(listed))
        yield briefing.passage("windows", label, "", priority=Rank.GUIDANCE)
    if search := briefing.call("history_search", query="…"):
        read = briefing.call("history_read", from_seq=closed[-1][1] if closed and not briefing.for_successor else None)
        label = briefing.say(texts.LOOK_BACK, search=search, read=read)
        yield briefing.passage("history", label, "", priority=Rank.ESSENTIAL)


def about_masks(briefing: Briefing, brief: Brief) -> Iterator[Part]:
    """Say what a mask is and how to get what it hides, if a part of the brief has one."""
    lines = (line for part in brief.parts if (steps := len(part.growth())) for line in part.lines(steps))
    if any(MASK_PREFIX in line for line in lines):
        read = "" if briefing.for_successor else briefing.call("history_read")
        how = briefing.say(texts.UNMASK, read=read) if read else briefing.say(texts.ASK_FOR_IT)
        yield briefing.passage("masks", briefing.say(texts.MASKS, how=how), "", priority=Rank.ESSENTIAL)
