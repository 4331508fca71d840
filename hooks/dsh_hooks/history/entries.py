"""An event or a note as a reader gets it, and a hit in one."""

from typing import Literal, NamedTuple

from msgspec import Struct, structs

from dsh_hooks.history.kinds import Kind
from dsh_hooks.history.spills import Spill

State = Literal["current", "shadowed", "log-only", "withdrawn"]
"""Whether the model sees an event now, saw it before a compaction or pruning, or sees only a copy of it.

An event is "withdrawn" if the user took it back.
"""

Span = tuple[int, int]
"""The start and end of a part of a text, in characters."""


class NoteLabel(NamedTuple):
    """Which note an entry is. `number` is the one that the `notes` tool and command show."""

    number: int
    source: str
    tag: str


class Entry(Struct, frozen=True):
    """An event's text with what is known about the event, or a note's text with its label."""

    seq: int
    """For a note, -1."""
    kind: Kind
    window: int
    state: State
    time: int
    text: str
    reasoning: tuple[Span, ...] = ()
    """The parts of the whole text that the model thought and did not say."""
    spill: Spill | None = None
    note: NoteLabel | None = None

    def cut(self, start: int, end: int) -> "Entry":
        """Return the same entry with only a part of its text."""
        return structs.replace(self, text=self.text[start:end])


class Hit(Struct, frozen=True):
    """A match in one event or note. `entry.text` is the snippet, which starts at `offset` of the whole text."""

    session_id: str
    entry: Entry
    offset: int
    length: int
    """The length of the whole text."""
    match: Span
    """Within the snippet. It is empty for a ranked hit that was found by the words of its neighbours."""
    cursor: str
    """Gives the hits after this one. Appending to the transcript does not move it."""
    ranked: bool = False

    def parts(self) -> tuple[str, str, str]:
        """Split the snippet into what is before, in and after the match, with an ellipsis where the text goes on."""
        text = self.entry.text
        start, end = self.match
        more = self.offset + len(text) < self.length
        return ("…" if self.offset else "") + text[:start], text[start:end], text[end:] + ("…" if more else "")


class Found(Struct):
    """One page of hits: the exact ones, then the ranked ones."""

    hits: list[Hit] = []
    exact: int = 0
    """How many exact hits there are on all pages."""
    ranked: int = 0
    remaining: int = 0
    """How many hits of either sort come after this page."""
    warnings: list[str] = []

    @property
    def total(self) -> int:
        """How many hits there are on all pages."""
        return self.exact + self.ranked

    @property
    def cursor(self) -> str | None:
        """The cursor for the next page, if there is one."""
        return self.hits[-1].cursor if self.remaining else None
