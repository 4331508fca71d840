"""The parts of a brief that steer the work (goal, plan, to-dos, skills, folder rules), and name what still runs."""

import os
from collections.abc import Iterator
from pathlib import PurePath

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work import texts
from dsh_hooks.brief.work.files import has_changed
from dsh_hooks.formatting import excerpt, quote, spell_call
from dsh_realms import Text

_TODO_CHARS = 300


def goal(briefing: Briefing) -> Iterator[Part]:
    """Show the goal until it is complete or cleared."""
    if goal := briefing.digest.activity.goal:
        label = briefing.say(texts.GOAL, id=quote(goal.id), phase=quote(goal.phase))
        yield briefing.passage("goal", label, goal.objective, priority=Rank.GUIDANCE, rest_priority=Rank.GUIDANCE)


def plan(briefing: Briefing) -> Iterator[Part]:
    """Show the plan that the user approved last. One of an earlier turn gives way to the user's rules."""
    activity = briefing.digest.activity
    if (plan := activity.plan) and plan.result_seq not in briefing.in_view:
        is_current = plan.seq > activity.turn_began
        label = briefing.say(texts.PLAN if is_current else texts.EARLIER_PLAN)
        rest = Rank.GUIDANCE if is_current else Rank.STATE
        source = briefing.read_call(plan.seq)
        yield briefing.passage("plan", label, plan.text, source=source, priority=Rank.GUIDANCE, rest_priority=rest)


def todos(briefing: Briefing) -> Iterator[Part]:
    """List the to-dos that are neither completed nor cleared by DSH."""
    if written := briefing.digest.activity.todos:
        left = [todo for todo in written.todos if todo.status != "completed"]
        entries = [f"[{todo.status}] {excerpt(todo.text, _TODO_CHARS)}" for todo in left]
        label = briefing.say(texts.TODOS)
        yield briefing.listing("todos", label, entries, priority=Rank.GUIDANCE, rest_priority=Rank.STATE, first=10)


def skills(briefing: Briefing) -> Iterator[Part]:
    """Show each loaded skill whole, or else the call that loads it again, since half of its instructions mislead."""
    activity = briefing.digest.activity
    for name, skill in reversed(activity.skills.items()):
        if skill.result_seq in briefing.in_view:
            continue
        is_current = skill.seq > activity.turn_began
        yield briefing.passage(
            "skill",
            briefing.say(texts.SKILL, name=quote(name)),
            skill.text,
            source=spell_call("skill", name=name) if skill.by_tool else skill.seq,
            priority=Rank.GUIDANCE if is_current else Rank.STATE,
            rest_priority=Rank.STATE if is_current else Rank.DETAIL,
            whole=True,
        )


def folder_rules(briefing: Briefing) -> Iterator[Part]:
    """Show the rules of each subfolder that holds one of the latest files. DSH adds the others when they are needed."""
    activity = briefing.digest.activity
    in_use = dict.fromkeys(folder for path in activity.files for folder in (briefing.workspace / path).parents)
    for name, rules in activity.folder_rules.items():
        path = PurePath(name)
        tail = path.parent.parts
        files = (folder / path.name for folder in in_use if folder.parts[-len(tail) :] == tail)
        if rules.seq in briefing.in_view or (file := next(filter(os.path.exists, files), None)) is None:
            continue
        label = briefing.say(texts.FOLDER_RULES, path=quote(name))
        label += briefing.say(texts.RULES_CHANGED) if has_changed(file, rules.time) else ""
        source = briefing.read_call(rules.seq)
        yield briefing.passage(
            "folder rules", label, rules.text, source=source, priority=Rank.GUIDANCE, rest_priority=Rank.GUIDANCE
        )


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
