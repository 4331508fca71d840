"""The panel's two lists, labelled for a person: the notes, with what somebody wrote first, and a search's hits."""

from msgspec import Struct

from dsh_hooks.formatting import clip, excerpt
from dsh_hooks.history import Hit
from dsh_hooks.notebook import Note, Pages
from dsh_hooks.panel import texts
from dsh_realms import Language

NOTES_IN_PAGE = 30
_NOTES_SHOWN = 6
_AUTOMATIC_NOTES_SHOWN = 2
_NOTE_CHARS = 4000

HITS_SHOWN = 20


class ShownNote(Struct):
    """A note, cut to the length that the panel shows."""

    number: int
    ts: int
    source: str
    tag: str | None
    text: str
    kept: bool
    """Whether a new window would hold it."""


class ShownNotes(Struct):
    """The notes that the panel lists, and how many there are in all. Pins are listed apart, and not counted."""

    total: int
    latest: list[ShownNote]
    warnings: list[str]
    pins: list[ShownNote]


def ordered_notes(pages: Pages) -> list[ShownNote]:
    """List the checkpoint, the other notes that a new window keeps, older ones, and last the automatic ones."""
    kept = dict(pages.standing())

    def rank(numbered: tuple[int, Note]) -> tuple[bool, bool, bool, int]:
        number, note = numbered
        return number in kept and note.tag == "checkpoint", number in kept, note.is_checkpoint, number

    numbered = [(number, note) for number, note in enumerate(pages.notes, 1) if not (note.pin or note.unpin)]
    return [_shown(number, note, number in kept) for number, note in sorted(numbered, key=rank, reverse=True)]


def shown_notes(pages: Pages) -> ShownNotes:
    """List the pins, and the first few of the other notes."""
    notes = ordered_notes(pages)
    written = sum(note.is_checkpoint for note in pages.notes)
    latest = notes[: min(written + _AUTOMATIC_NOTES_SHOWN, _NOTES_SHOWN)]
    return ShownNotes(len(notes), latest, pages.warnings, [_shown(number, pin, True) for number, pin in pages.pins])


def _shown(number: int, note: Note, kept: bool) -> ShownNote:
    return ShownNote(number, note.ts, note.source, note.tag, clip(note.text, _NOTE_CHARS), kept)


class ShownHit(Struct):
    """A match in the event `seq` or in the note with the number `note`, with the text on either side of it."""

    seq: int | None
    note: int | None
    label: str
    time: int
    offset: int
    """Where the match starts in the whole text, in characters."""
    before: str
    match: str
    after: str


def shown_hit(hit: Hit, language: Language) -> ShownHit:
    """Describe a hit, and say whose words it is in."""
    entry = hit.entry
    if entry.note:
        seq, number = None, entry.note.number
        label = texts.NOTE_HIT(language, number=number)
    else:
        seq, number = entry.seq, None
        author = texts.AUTHORS.get(entry.kind.type) or texts.AUTHORS.get(entry.kind.role) or texts.AUTHORS["context"]
        who = author(language, tool=excerpt(entry.kind.tool))
        label = texts.EVENT_HIT(language, who=who, window=entry.window, seq=seq)
    return ShownHit(seq, number, label, entry.time, hit.offset + hit.match[0], *hit.parts())


def tally(hits: int, language: Language) -> str:
    """Say how many hits a search had."""
    return (texts.NO_HITS if hits == 0 else texts.ONE_HIT if hits == 1 else texts.HITS)(language, hits=hits)
