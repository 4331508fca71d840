"""The parts of a brief that say which day and which window this is, and how to look back into the earlier ones."""

from collections.abc import Iterator

from dsh_hooks.brief import texts
from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.ranking import Rank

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
    starts = briefing.digest.window_starts
    closed = list(enumerate(starts if briefing.replaces_window else starts[:-1], 1))
    if closed and not briefing.for_successor:
        listed = [briefing.say(texts.WINDOW_START, number=number, seq=seq) for number, seq in closed[-_WINDOWS_SHOWN:]]
        label = briefing.say(texts.THIS_WINDOW, number=len(closed) + 1, starts=", ".join(listed))
        yield briefing.passage("windows", label, "", priority=Rank.GUIDANCE)
    if search := briefing.call("history_search", query="…"):
        read = briefing.call("history_read", from_seq=closed[-1][1] if closed and not briefing.for_successor else None)
        label = briefing.say(texts.LOOK_BACK, search=search, read=read)
        yield briefing.passage("history", label, "", priority=Rank.ESSENTIAL)
