"""The hits of the panel's search box, labelled for a person."""

from msgspec import Struct

from dsh_hooks.formatting import excerpt
from dsh_hooks.history import Hit
from dsh_hooks.panel import texts
from dsh_realms import Language

HITS_SHOWN = 20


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
