"""What a note is, and what a session's notes amount to: its pins, and the checkpoint with the notes since."""

from typing import Literal, NamedTuple

from msgspec import Struct

from dsh_hooks.transcripts import WindowChange

MAX_NOTE_CHARS = 40_000
"""DSH cuts a tool's result at about 50,000, and a note must be readable whole."""
MAX_TAG_CHARS = 80

Source = Literal["model", "user", "hook", "auto"]
"""Who wrote a note. An "auto" note is a record of ours, such as an outcome."""

_FULL_CHARS = 400
"""A note of this length can be a whole checkpoint."""
_ALWAYS_ENOUGH_CHARS = 2_000
_MOST_WEIGHED = 200


class Quote(Struct, frozen=True, rename="camel", omit_defaults=True):
    """A message that stands in a transcript. `text` is only a part of it, if `length` is greater."""

    session_id: str
    seq: int
    text: str
    length: int
    question: str | None = None
    """What the model had asked, if it is the user's reply."""
    time: int = 0
    """When it was said, in epoch milliseconds, if that is known."""
    after: "Quote | None" = None
    """The model's answer that came before it."""


class Excerpt(Struct, frozen=True, rename="camel"):
    """A part of a session's brief, as it stood at a handoff."""

    session_id: str
    name: str
    label: str
    text: str


class Handoff(Struct, frozen=True):
    """What a handoff's note holds beside its checkpoint."""

    token: str
    """Also in the prompt. Whoever quotes it may read the session."""
    task: str
    goal: Quote | None = None
    """The request that began the whole chain."""
    chain: tuple[str, ...] = ()
    """The sessions before this one, the earliest first."""
    pins: tuple["Note", ...] = ()
    """The pins at the time, which the successor takes over."""
    said: tuple[Quote, ...] = ()
    """The user's messages in the whole chain, as far as they matter most."""
    excerpts: tuple[Excerpt, ...] = ()
    """The notes and the work in hand."""


class Note(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One line of a notes file. docs/formats.md describes each key."""

    ts: int
    """Epoch milliseconds."""
    source: str
    tag: str | None = None
    text: str
    compactions: int | None = None
    seq: int | None = None
    """The event that it came from: the model's message with the call, or a compaction's end."""
    position: int | None = None
    """The session's latest seq when the note was written, if the session was open."""
    outcome: str | None = None
    claim: str | None = None
    """The claim that an outcome settles, so that no request is settled twice."""
    why: str | None = None
    """Who or what asked for a new window. This and the next four are on the notes of compactions and outcomes."""
    cause: str | None = None
    tokens_before: int | None = None
    tokens_after: int | None = None
    summariser: bool | None = None
    model: str | None = None
    """With `ceiling`, on the note of a refused request: "provider/name", and the size to stay below on that model."""
    ceiling: int | None = None
    handoff: Handoff | None = None
    pin: str | None = None
    """The id of a pin. Unlike its number, it is the same in forks and successors."""
    unpin: str | None = None
    """The id of the pin that this note removes."""
    continues: str | None = None
    """The id of an earlier session from which this one is to take over."""

    @property
    def is_checkpoint(self) -> bool:
        """Whether somebody wrote it for the next window, whatever its size and tag. A pin is not."""
        return self.source in ("model", "user", "hook") and bool(self.text.strip()) and not (self.pin or self.unpin)

    def supersedes(self, earlier: "Note") -> bool:
        """Tell whether this note takes the place of an earlier one, so that a new window can do without that one.

        It must have the same author and be about as full. A short one replaces only a checkpoint of an earlier window.
        """
        if self.source != earlier.source or len(self.text) < min(len(earlier.text) / 2, _ALWAYS_ENOUGH_CHARS):
            return False
        is_later_window = (self.compactions or 0) > (earlier.compactions or 0)
        if len(self.text) < _FULL_CHARS:
            return is_later_window and self.tag == earlier.tag == "checkpoint"
        return self.tag in ("checkpoint", "handoff") or (self.tag == earlier.tag and bool(self.tag or is_later_window))


class Pages(NamedTuple):
    """The notes of one session, the earliest first, and what was wrong with their file."""

    notes: list[Note]
    warnings: list[str]
    end: int = 0
    """The offset after the last whole line, from which a later read goes on."""

    @property
    def pins(self) -> list[tuple[int, Note]]:
        """The pins that have not been removed, each with its number, which counts from 1."""
        removed = {note.unpin for note in self.notes}
        return [(number, note) for number, note in enumerate(self.notes, 1) if note.pin and note.pin not in removed]

    def window_changes(self) -> dict[int, WindowChange]:
        """Return what was recorded of each compaction, by the seq of its end. The first release gave only that seq."""
        return {
            note.seq: WindowChange(note.why, note.cause, note.tokens_before, note.tokens_after, note.summariser)
            for note in self.notes
            if note.source == "auto" and note.tag == "compaction" and note.seq is not None
        }

    def latest_checkpoint(self) -> tuple[int, Note] | None:
        """Return the latest note that somebody wrote, however small, with its number."""
        return next(reversed(self._written()), None)

    def standing(self) -> list[tuple[int, Note]]:
        """Return the checkpoint and the notes since: each written note that no later one supersedes."""
        kept: list[tuple[int, Note]] = []
        for number, note in self._written()[-_MOST_WEIGHED:]:
            kept = [*(each for each in kept if not note.supersedes(each[1])), (number, note)]
        return kept

    def _written(self) -> list[tuple[int, Note]]:
        return [(number, note) for number, note in enumerate(self.notes, 1) if note.is_checkpoint]
