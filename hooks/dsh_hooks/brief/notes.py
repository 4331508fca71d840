"""The parts of a brief that come from the notes: pins, the checkpoint and later notes, and what was handed over."""

from collections.abc import Iterator

from msgspec.structs import replace

from dsh_hooks.brief import texts
from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work.files import spell_path
from dsh_hooks.brief.work.outline import outline
from dsh_hooks.formatting import quote
from dsh_hooks.notebook import Excerpt, Note, Received, chain_of, who
from dsh_hooks.transcripts import MAX_CALLS, AnsweredCall
from dsh_realms import translate

_NOTES_SHOWN = 30
_SESSIONS_SHOWN = 5
_WARNINGS_SHOWN = 3
_BOOKKEEPING = ("notes", "new_window", "handoff", "remaining")
"""Our tools whose calls are no work that could overtake a checkpoint."""
_HANDED_OVER = {"notes": (Rank.ESSENTIAL, Rank.NOTE), "answer": (Rank.RECENT_ANSWER, Rank.OLDER_ANSWER)}
"""The ranks of the start and the rest of a handoff's excerpts, where they differ from the work in hand."""
_CALLS_SINCE = 3
_FILES_SINCE = 10


def pins(briefing: Briefing) -> Iterator[Part]:
    """Give every pin whole, under the name of whoever made it."""
    for number, note in briefing.pages.pins:
        label = briefing.say(texts.PIN, number=number, author=_author(briefing, note))
        rank = Rank.USER_PIN if note.source == "user" else Rank.MODEL_PIN
        call = briefing.call("notes", action="read", tag=f"#{number}")
        yield briefing.passage("pins", label, note.text, source=call, priority=rank, rest_priority=rank)


def checkpoint(briefing: Briefing) -> Iterator[Part]:
    """Give the checkpoint and the notes since, each with its author and its age, and count the notes that are older."""
    standing = _standing(briefing)
    longest = max(standing, key=lambda each: len(each[1].text), default=None)
    if longest and len(standing) > _NOTES_SHOWN:
        standing = sorted(dict([longest, *standing[1 - _NOTES_SHOWN :]]).items())
    main = max(standing, key=lambda each: (each[1].tag in ("checkpoint", "handoff"), each[0]), default=None)
    for number, note in standing:
        if note.seq is not None and note.seq in briefing.in_view:
            continue
        is_main = (number, note) in (main, standing[-1])
        rank = Rank.ESSENTIAL if is_main else Rank.NOTE
        call = briefing.call("notes", action="read", tag=f"#{number}")
        label = _label(briefing, number, note)
        yield briefing.passage("notes", label, note.text, source=call, priority=rank, rest_priority=Rank.NOTE)
        if (number, note) == longest:
            yield _done_since(briefing, note)
    if older := sum(note.is_checkpoint for note in briefing.pages.notes) - len(standing):
        label = briefing.notice(texts.OLDER_NOTES, briefing.call("notes", action="read"), count=older)
        yield briefing.passage("older notes", label, "")
    for warning in briefing.pages.warnings[:_WARNINGS_SHOWN]:
        yield briefing.passage("warning", briefing.say(texts.WARNING, text=warning), "", priority=Rank.ESSENTIAL)


def handed_over(briefing: Briefing) -> Iterator[Part]:
    """Give the notes and the work in hand of the sessions that handed over to this one, as they stood then."""
    is_overtaken = bool(_standing(briefing))
    for received in briefing.received.values():
        for each in excerpts_of(briefing, received):
            label = briefing.say(texts.AT_THE_HANDOFF, id=quote(each.session_id), label=each.label)
            rank, rest = _HANDED_OVER.get(each.name, (Rank.GUIDANCE, Rank.STATE))
            call = briefing.call("notes", each.session_id, action="read") if each.name == "notes" else ""
            rank = min(rank, Rank.STATE) if is_overtaken else rank
            yield briefing.passage("handed over", label, each.text, source=call, priority=rank, rest_priority=rest)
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


def _standing(briefing: Briefing) -> list[tuple[int, Note]]:
    """Return the checkpoint and the notes since, as if the model had written none in turns that the user took back."""
    is_withdrawn = briefing.digest.conversation.is_withdrawn
    notes = [
        replace(note, source="auto") if note.source == "model" and is_withdrawn(_place(note) or -1) else note
        for note in briefing.pages.notes
    ]
    return briefing.pages._replace(notes=notes).standing()


def _done_since(briefing: Briefing, note: Note) -> Part:
    """List the files changed and the last calls made since a note of an earlier window, whose next step may be done."""
    entries = []
    is_old = note.compactions is not None and note.compactions + 1 < len(briefing.digest.window_log.windows)
    if is_old and (work := _work_since(briefing, note)):
        changed = [(seq, path) for path, seq in briefing.digest.activity.changed.items() if seq > work[0].call.seq]
        entries = [
            briefing.say(texts.CHANGED_AT, seq=seq, path=spell_path(briefing, briefing.workspace / path))
            for seq, path in changed[-_FILES_SINCE:]
        ]
        last = {each.call.seq for each in work[-_CALLS_SINCE:]}
        entries += [deed.text for deed in outline(briefing) if deed.seq in last]
    return briefing.listing("done since", briefing.say(texts.DONE_SINCE), entries, first=len(entries))


def _place(note: Note) -> int | None:
    return note.seq if note.position is None else note.position


def _work_since(briefing: Briefing, note: Note) -> list[AnsweredCall]:
    """List the latest calls after a note. One that does not know its place in the log goes by its time."""
    place = _place(note)
    bookkeeping = {"run_code", *(briefing.tool_prefix + name for name in _BOOKKEEPING)}
    return [
        each
        for each in briefing.digest.activity.outline.calls
        if each.call.name not in bookkeeping and (each.call.time > note.ts if place is None else each.call.seq > place)
    ]


def _since(briefing: Briefing, note: Note) -> str:
    """Say what has happened since a note was written."""
    place = _place(note)
    talk = briefing.digest.conversation
    has_new_request = place is not None and any(message.is_request and message.seq > place for message in talk.in_hand)
    if work := _work_since(briefing, note):
        calls = briefing.digest.activity.outline.calls
        count = f"{len(work)}+" if len(calls) == MAX_CALLS and calls[0].call.time > note.ts else len(work)
        return briefing.say(texts.OVERTAKEN, count=count, seq=work[-1].call.seq)
    return briefing.say(texts.BEFORE_THE_REQUEST) if has_new_request else ""


def _author(briefing: Briefing, note: Note) -> str:
    return translate(who(note.source), briefing.language)
