"""The parts of a brief that steer the work: the goal, the approved plan, the to-dos and the loaded skills."""

from collections.abc import Iterator

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part, Priority
from dsh_hooks.brief.work import texts
from dsh_hooks.formatting import excerpt, quote, spell_call

_TODO_CHARS = 300


def goal(briefing: Briefing) -> Iterator[Part]:
    """Show the goal until it is complete or cleared."""
    if goal := briefing.digest.activity.goal:
        label = briefing.say(texts.GOAL, id=quote(goal.id), phase=quote(goal.phase))
        yield briefing.passage("goal", label, goal.objective, priority=Priority.HIGH, rest_priority=Priority.HIGH)


def plan(briefing: Briefing) -> Iterator[Part]:
    """Show the plan that the user approved last. One of an earlier turn gives way to the user's rules."""
    activity = briefing.digest.activity
    if (plan := activity.plan) and plan.result_seq not in briefing.in_view:
        is_current = plan.seq > activity.turn_began
        label = briefing.say(texts.PLAN if is_current else texts.EARLIER_PLAN)
        rest = Priority.HIGH if is_current else Priority.NORMAL
        source = briefing.read_call(plan.seq)
        yield briefing.passage("plan", label, plan.text, source=source, priority=Priority.HIGH, rest_priority=rest)


def todos(briefing: Briefing) -> Iterator[Part]:
    """List the to-dos that are neither completed nor cleared by DSH."""
    if written := briefing.digest.activity.todos:
        left = [todo for todo in written.todos if todo.status != "completed"]
        entries = [f"[{todo.status}] {excerpt(todo.text, _TODO_CHARS)}" for todo in left]
        label = briefing.say(texts.TODOS)
        yield briefing.listing("todos", label, entries, priority=Priority.HIGH, rest_priority=Priority.NORMAL, first=10)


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
            priority=Priority.HIGH if is_current else Priority.NORMAL,
            rest_priority=Priority.NORMAL if is_current else Priority.LOW,
            whole=True,
        )
