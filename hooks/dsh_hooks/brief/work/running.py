"""The parts of a brief that name what still runs beside the model: background jobs, subagents and schedules."""

from collections.abc import Iterator

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work import texts
from dsh_hooks.formatting import excerpt, quote
from dsh_realms import Text


def jobs(briefing: Briefing) -> Iterator[Part]:
    """List the running jobs, each with its id and its command."""
    labels = {job.id: job.label for job in briefing.digest.activity.jobs.values()}
    yield _by_id(briefing, "jobs", texts.JOBS, labels, Rank.ESSENTIAL)


def subagents(briefing: Briefing) -> Iterator[Part]:
    """List the subagents that have not been seen to end, each with its id and its task."""
    started = briefing.digest.activity.subagents
    for state, title, priority in (
        ("running", texts.SUBAGENTS_RUNNING, Rank.ESSENTIAL),
        ("unknown", texts.SUBAGENTS_UNKNOWN, Rank.STATE),
    ):
        labels = {session_id: each.label for session_id, each in started.items() if each.state == state}
        yield _by_id(briefing, "subagents", title, labels, priority)


def schedules(briefing: Briefing) -> Iterator[Part]:
    """List the active schedules, each with its id, its timing and what it will say."""
    active = briefing.digest.activity.schedules.active
    labels = {id: f"{quote(each.timing)} {each.title}: {each.prompt}" for id, each in active.items()}
    yield _by_id(briefing, "schedules", texts.SCHEDULES, labels, Rank.ESSENTIAL)


def _by_id(briefing: Briefing, name: str, title: Text, labels: dict[str, str], priority: Rank) -> Part:
    label = briefing.say(title)
    if briefing.for_successor:
        label = briefing.say(texts.OF_THE_PREDECESSOR, label=label)
    entries = [f"{id}: {excerpt(text, 300)}" for id, text in reversed(labels.items())]
    return briefing.listing(name, label, entries, priority=priority, rest_priority=Rank.STATE, first=10)
