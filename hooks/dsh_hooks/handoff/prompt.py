"""Makes a handoff: the prompt for the successor, and the note in which it later finds what it was handed."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from dsh_hooks.brief import Brief, Briefing, Label, Room, context_to_hand_over, excerpts_of, render, words_to_hand_over
from dsh_hooks.formatting import clip, quote
from dsh_hooks.handoff import texts
from dsh_hooks.notebook import MAX_NOTE_CHARS, Excerpt, Handoff, Note, chain_of, enclose

_PROMPT_CHARS = 46_000
"""For the task and the brief together. DSH cuts a tool's result at about 50,000 characters."""
_BRIEF_CHARS = 32_000
_GOAL_CHARS = 16_000
_REQUEST_CHARS = 12_000
_NOT_EXCERPTED = (
    "pins",
    "messages",
    "request",
    "handed over",
    "sessions",
    "done since",
    "names",
    "text in hand",
    "masks",
)
"""The parts that reach the successor's own briefs in another form, or that would soon be out of date there."""


def describe_handoff(briefing: Briefing, brief: Brief, task: str) -> Handoff:
    """Collect what the successor keeps through its own windows, under a new token."""
    said = tuple(words_to_hand_over(briefing))
    return Handoff(
        token=os.urandom(8).hex(),
        task=task,
        goal=replace(said[0], text=said[0].text[:_GOAL_CHARS], after=None) if said else None,
        chain=tuple(chain_of(briefing.received.values())),
        pins=tuple(pin for _, pin in briefing.pages.pins),
        said=said,
        excerpts=tuple(_excerpts(briefing, brief)),
    )


def write_prompt(briefing: Briefing, brief: Brief, handoff: Handoff, max_chars: int | None) -> str:
    """Write the prompt, between the two lines that name its token."""
    room = Room(len, min(max_chars or _BRIEF_CHARS, _BRIEF_CHARS), _REQUEST_CHARS, _PROMPT_CHARS - len(handoff.task))
    notes = briefing.call("notes", action="read")
    prompt = briefing.say(
        texts.PROMPT,
        id=quote(briefing.session_id),
        task=handoff.task,
        notes=briefing.say(texts.NOTES, call=notes) if notes else "",
        brief=render(brief, room, for_successor=True),
    )
    return enclose(prompt, handoff.token, briefing.session_id)


def with_note(briefing: Briefing, note: Note) -> Briefing:
    """Return the briefing for a successor, as it will be once the handoff's note is saved."""
    return replace(briefing, pages=briefing.pages._replace(notes=[*briefing.pages.notes, note]), for_successor=True)


def _excerpts(briefing: Briefing, brief: Brief) -> Iterator[Excerpt]:
    """Yield the notes and the work in hand. A session that wrote no note passes on those that it was handed."""
    if not briefing.pages.standing():
        for received in briefing.received.values():
            yield from (each for each in excerpts_of(briefing, received) if each.name == "notes")
    yield from context_to_hand_over(briefing)
    for part in brief.parts:
        if part.name not in _NOT_EXCERPTED and (steps := len(part.growth())):
            label, *lines = part.lines(steps)
            if text := "\n".join(line for line in lines if not isinstance(line, Label)):
                yield Excerpt(briefing.session_id, part.name, str(label), clip(text, MAX_NOTE_CHARS))
