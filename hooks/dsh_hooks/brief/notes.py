"""The parts of a brief that come from the notes: pins, the checkpoint and later notes, and what was handed over."""

from collections.abc import Iterator
from dataclasses import replace

from dsh_hooks.brief import texts
from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part, Priority
from dsh_hooks.formatting import quote
from dsh_hooks.notes import Excerpt, Note, Received, chain_of, who
from dsh_hooks.transcripts import MAX_CALLS
from dsh_realms import translate

_NOTES_SHOWN = 30
_SESSIONS_SHOWN = 5
_WARNINGS_SHOWN = 3
_BOOKKEEPING = ("notes", "new_window", "handoff", "remaining")
"""Our tools whose calls are no work that could overtake a checkpoint."""
_HANDED_OVER = {"notes": (Priority.ESSENTIAL, Priority.HIGH), "answer": (Priority.LOW, Priority.LOW)}
"""The priorities of the start and the rest of a handoff's excerpts, where they differ from the work in hand."""


def pins(briefing: Briefing) -> Iterator[Part]:
    """Give every pin whole, under the name of whoever made it."""
    for number, note in briefing.pages.pins:
        label = briefing.say(texts.PIN, number=number, author=_author(briefing, note))
        first = Priority.ESSENTIAL + (20 if note.source == "user" else 10)
        call = briefing.call("notes", action="read", tag=f"#{number}")
        yield replace(
            briefing.passage("pins", label, note.text, source=call, priority=first, rest_priority=first), on_top=True
        )


def checkpoint(briefing: Briefing) -> Iterator[Part]:
    """Give the checkpoint and the notes since, each with its author and its age, and count the notes that are older."""
    standing = briefing.pages.standing()
    if len(standing) > _NOTES_SHOWN:
        longest = max(standing, key=lambda each: len(each[1].text))
        standing = sorted(dict([longest, *standing[1 - _NOTES_SHOWN :]]).items())
    main = max(standing, key=lambda each: (each[1].tag in ("checkpoint", "handoff"), each[0]), default=None)
    for number, note in standing:
        if note.seq is not None and note.seq in briefing.in_view:
            continue
        is_main = (number, note) in (main, standing[-1])
        priority = Priority.ESSENTIAL if is_main else Priority.HIGH
        call = briefing.call("notes", action="read", tag=f"#{number}")
        label = _label(briefing, number, note)
        yield briefing.passage("notes", label, note.text, source=call, priority=priority, rest_priority=Priority.HIGH)
    if older := sum(note.is_checkpoint for note in briefing.pages.notes) - len(standing):
        label = briefing.notice(texts.OLDER_NOTES, briefing.call("notes", action="read"), count=older)
        yield briefing.passage("older notes", label, "")
    for warning in briefing.pages.warnings[:_WARNINGS_SHOWN]:
        yield briefing.passage("warning", briefing.say(texts.WARNING, text=warning), "", priority=Priority.ESSENTIAL)


def handed_over(briefing: Briefing) -> Iterator[Part]:
    """Give the notes and the work in hand of the sessions that handed over to this one, as they stood then."""
    is_overtaken = bool(briefing.pages.standing())
    for received in briefing.received.values():
        for each in excerpts_of(briefing, received):
            label = briefing.say(texts.AT_THE_HANDOFF, id=quote(each.session_id), label=each.label)
            priority, rest = _HANDED_OVER.get(each.name, (Priority.HIGH, Priority.NORMAL))
            call = briefing.call("notes", each.session_id, action="read") if each.name == "notes" else ""
            priority = min(priority, Priority.NORMAL) if is_overtaken else priority
            yield briefing.passage("handed over", label, each.text, source=call, priority=priority, rest_priority=rest)
    if chain := chain_of(briefing.received.values()):
        call = briefing.call("history_search", "*", query="…")
        label = briefing.say(
            texts.CHAIN, count=len(chain), how=briefing.say(texts.SEARCH_ALL, call=call) if call else ""
        )
        yield briefing.listing("sessions", label, [f"- {each}" for each in reversed(chain[-_SESSIONS_SHOWN:])])


def excerpts_of(briefing: Briefing, received: Received) -> tuple[Excerpt, ...]:
    """Return what a handoff holds beside its task. One of an older version holds only its note."""
    if received.handoff.excerpts or not received.note.is_checkpoint:
        return received.handoff.excerpts
    label = briefing.say(texts.HANDED_CHECKPOINT, author=_author(briefing, received.note))
    return (Excerpt(received.session_id, "notes", label, received.note.text),)


def _label(briefing: Briefing, number: int, note: Note) -> str:
    say = briefing.say
    has_checkpoint_tag = note.tag in ("checkpoint", "handoff")
    return say(
        texts.CHECKPOINT if has_checkpoint_tag else texts.NOTE,
        number=number,
        tag=f" {quote(note.tag)}" if note.tag and not has_checkpoint_tag else "",
        author=_author(briefing, note),
        window=say(texts.WINDOW_UNKNOWN)
        if note.compactions is None
        else say(texts.WINDOW, number=note.compactions + 1),
        since=_since(briefing, note),
    )


def _since(briefing: Briefing, note: Note) -> str:
    """Say what has happened since a note was written. One that does not know its place in the log goes by its time."""
    place = note.seq if note.position is None else note.position
    bookkeeping = {"run_code", *(briefing.tool_prefix + name for name in _BOOKKEEPING)}
    calls = (each.call for each in briefing.digest.activity.outline.calls)
    later = [call for call in calls if (call.time > note.ts if place is None else call.seq > place)]
    count = sum(call.name not in bookkeeping for call in later)
    talk = briefing.digest.conversation
    has_new_request = place is not None and any(message.is_request and message.seq > place for message in talk.in_hand)
    if count:
        spelled = f"{count}+" if len(later) == MAX_CALLS else count
        return briefing.say(texts.OVERTAKEN, count=spelled, seq=later[-1].seq)
    return briefing.say(texts.BEFORE_THE_REQUEST) if has_new_request else ""


def _author(briefing: Briefing, note: Note) -> str:
    return translate(who(note.source), briefing.language)
