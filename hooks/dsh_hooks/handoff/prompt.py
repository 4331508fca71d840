"""Hands a task to another session: saves the handoff's note, and makes the prompt that names it."""

import os
from dataclasses import replace

import msgspec

from dsh_hooks.brief.compose import Brief
from dsh_hooks.formatting import quote
from dsh_hooks.handoff import texts
from dsh_hooks.notes import Handoff, Note, Notebook, Pages, Source
from dsh_hooks.notes.handoffs import chain_of, enclose
from dsh_realms import Refusal

MAX_TASK_CHARS = 16_000
_MOST_FOR_THE_BRIEF, _MOST_FOR_THE_REQUEST = 16_000, 12_000
"""With the task, these keep a prompt under the 50,000 characters at which DSH cuts a tool's result."""


def hand_off(
    brief: Brief, notebook: Notebook, task: str, checkpoint: str, *, source: Source, ts: int, room: int
) -> str:
    """Save a handoff and return its prompt. Without a new checkpoint, its note repeats the latest one."""
    language, session_id, goal = brief.language, brief.session_id, brief.goal
    if not task.strip():
        raise Refusal(texts.NO_TASK(language))
    if len(task) > MAX_TASK_CHARS:
        raise Refusal(texts.LONG_TASK(language, length=len(task), most=MAX_TASK_CHARS))
    if goal:
        goal = msgspec.structs.replace(goal, text=goal.text[:_MOST_FOR_THE_BRIEF])
    handoff = Handoff(os.urandom(8).hex(), task, goal, tuple(chain_of(brief.received.values())))
    carried = None if checkpoint.strip() else brief.checkpoint
    text, author = (carried.text, carried.source) if carried else (checkpoint if checkpoint.strip() else task, source)
    note = Note(ts=ts, source=author, tag="handoff", text=text, compactions=len(brief.digest.windows), handoff=handoff)
    brief = replace(brief, pages=Pages([*brief.pages.notes, note], []), for_successor=True)
    prompt = texts.PROMPT(
        language,
        id=quote(session_id),
        task=task,
        brief=brief.render(min(room, _MOST_FOR_THE_BRIEF), _MOST_FOR_THE_REQUEST),
        notes=brief.call("notes", action="read"),
        search=brief.call("history_search", query="…"),
        read=brief.call("history_read"),
    )
    notebook.append(session_id, note)
    return enclose(prompt, handoff.token, session_id)
