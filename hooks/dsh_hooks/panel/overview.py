"""How full a session's window is and what fills it, as figures and as words, for the panel and for `/context`."""

import heapq
from collections.abc import Iterable
from typing import get_args

from msgspec import Struct

from dsh_hooks.formatting import excerpt
from dsh_hooks.measure import Kind, Node, Reading, Usage, reminder_line
from dsh_hooks.panel import texts
from dsh_hooks.panel.lists import ShownNote, ShownNotes
from dsh_hooks.panel.marks import Bar
from dsh_hooks.panel.spending import ShownCost
from dsh_hooks.transcripts import AssistantMessage, Item, ToolResult, subject_of
from dsh_realms import Language

ITEMS_SHOWN = 5
LEAST_ITEM_TOKENS = 500


class KindTotal(Struct):
    """All messages of one kind."""

    kind: Kind
    tokens: int
    pct: int
    """Its percentage of the tokens used."""
    width: float
    """Its share of the bar, which is as long as the window."""


class Tick(Struct):
    """A line across the bar: the "reminder", the "point" at which the session compacts, or the end of the "window"."""

    kind: str
    tokens: int
    at: float


class LargeMessage(Struct):
    """One of the largest messages. `label` is the tool of a result."""

    seq: int
    kind: Kind
    label: str
    tokens: int
    pct: int
    preview: str = ""


class Overview(Struct, rename="camel"):
    """What the `context` route answers. `notes` and `new_window` are None while their hooks are off."""

    session_id: str
    used: int
    estimated: bool
    window: int | None
    room: int | None
    compacts: bool
    cause: str
    compactions: int
    past_reminder: bool
    marks: list[Tick]
    parts: list[KindTotal]
    largest: list[LargeMessage] = []
    notes: ShownNotes | None = None
    new_window: dict[str, bool] | None = None
    has_brief: bool = False
    windows: list[Bar] = []

    @property
    def point(self) -> int | None:
        """The size at which no room is left. It is below the threshold where DSH's own count of characters is ahead."""
        return None if self.room is None else self.used + self.room


def overview(session_id: str, reading: Reading, usage: Usage, reminder_pct: float | None) -> Overview:
    """Work out the figures that need no file. `reminder_pct` is None where the model gets no reminder."""
    threshold = reading.threshold
    used = reading.used
    length = max(threshold.window or 0, used, 1)
    reminder = threshold.tokens and reminder_pct is not None and reminder_line(threshold.tokens, reminder_pct)
    point = None if reading.room is None else used + reading.room
    if reminder and point and threshold.tokens:
        reminder = max(reminder - (threshold.tokens - point), 0)
    lines = {"reminder": reminder, "point": point, "window": threshold.window != point and threshold.window}
    return Overview(
        session_id=session_id,
        used=used,
        estimated=reading.estimated,
        window=threshold.window,
        room=reading.room,
        compacts=threshold.compacts,
        cause=threshold.cause,
        compactions=reading.compactions,
        past_reminder=reminder_pct is not None and reading.is_past_reminder(reminder_pct),
        marks=[Tick(kind, tokens, tokens / length) for kind, tokens in lines.items() if tokens],
        parts=[
            KindTotal(kind, tokens, _pct(tokens, used), tokens / length)
            for kind, tokens in _by_kind(usage, used).items()
        ],
    )


def _by_kind(usage: Usage, used: int) -> dict[Kind, int]:
    """Total the tokens of each kind. The largest takes the error of rounding, so that they add up to what is used."""
    exact: dict[Kind, float] = dict.fromkeys(get_args(Kind), 0.0)
    exact["system"] = usage.tools
    for node in usage.nodes:
        exact[node.kind] += node.tokens
    whole = {kind: round(tokens) for kind, tokens in exact.items()}
    whole[max(whole, key=whole.__getitem__)] += used - sum(whole.values())
    return whole


def largest_nodes(usage: Usage) -> list[Node]:
    """Pick the largest messages that a new window could free, so never the system prompt."""
    sizeable = (node for node in usage.nodes if node.kind != "system" and node.tokens >= LEAST_ITEM_TOKENS)
    return heapq.nlargest(ITEMS_SHOWN, sizeable, key=lambda node: node.tokens)


def large_item(node: Node, used: int) -> LargeMessage:
    """Describe one of the largest messages."""
    label = excerpt(node.label) if node.kind == "tool" else ""
    return LargeMessage(node.seq, node.kind, label, round(node.tokens), _pct(node.tokens, used))


def previews(items: Iterable[Item], wanted: list[int]) -> dict[int, str]:
    """Return one line about each wanted message, by its seq."""
    return {item.seq: excerpt(_gist(item)) for item in items if item.seq in wanted}


def _gist(item: Item) -> str:
    """Name a result by its call, since `cat build.log` tells more than the log's first line."""
    if isinstance(item, ToolResult) and item.call:
        return subject_of(item.call) or item.text
    if isinstance(item, AssistantMessage) and item.calls:
        return ", ".join(f"{call.name} {excerpt(subject_of(call))}" for call in item.calls)
    return item.text


def _pct(tokens: float, used: int) -> int:
    return round(100 * tokens / used) if used else 0


def words_for(view: Overview, language: Language) -> dict[str, str]:
    """Return every label and sentence that the panel shows round its figures."""
    words = {name: text(language) for name, text in texts.LABELS.items()}
    lead = texts.UNKNOWN(language) if view.room is None else _room(view, " tokens", language)
    shown, total = (len(view.notes.latest), view.notes.total) if view.notes else (0, 0)
    return words | {
        "heading": texts.NUMBERED(language, number=view.compactions + 1) if view.compactions else words["title"],
        "total": f"{_used(view)} / {view.point:,}" if view.point else _used(view),
        "lead": lead[0].upper() + lead[1:],
        "point": texts.POINTS[view.cause](language),
        "allNotes": texts.ALL_NOTES(language, total=total) if shown < total else "",
    }


def spell(view: Overview, language: Language, cost: ShownCost | None = None) -> str:
    """Write the reply to `/context`. DSH shows its first line and folds the rest away.

    Each quoted text keeps to one line, so that none can pose as a line of ours.
    """
    words = words_for(view, language)
    headline = texts.USED if view.point else texts.USED_OF_UNKNOWN
    lines = [headline(language, used=_used(view), point=view.point, room=_room(view, "", language))]
    lines += [f"{words[tick.kind]}: {tick.tokens:,}" for tick in view.marks]
    lines.append(texts.COMPACTIONS(language, count=view.compactions))
    lines += [f"{cost.title}: {cost.amount}", *map(excerpt, cost.caveats)] if cost else []
    notes = view.notes or ShownNotes(0, [], [], [])
    sections = {
        words["parts"]: [_row(part.tokens, part.pct, words[part.kind]) for part in view.parts if part.tokens],
        words["largest"]: [
            _row(item.tokens, item.pct, f"{item.label or words[item.kind]} (seq {item.seq}) {item.preview}")
            for item in view.largest
        ],
        words["pins"]: [*map(_note_row, notes.pins)],
        words["notes"]: [*map(_note_row, notes.latest), *notes.warnings],
    }
    for title, rows in sections.items():
        lines += ["", title, *rows] if rows else []
    if view.new_window and view.new_window["waiting"]:
        lines += ["", words["waiting"]]
    return "\n".join(lines)


def _note_row(note: ShownNote) -> str:
    return f"  #{note.number} {excerpt(note.source)}: {excerpt(note.text)}"


def _used(view: Overview) -> str:
    return f"{'~' if view.estimated else ''}{view.used:,}"


def _room(view: Overview, unit: str, language: Language) -> str:
    room = view.room or 0
    return texts.ROOM[view.compacts, room > 0](language, room=f"{room:,}{unit}")


def _row(tokens: int, pct: int, name: str) -> str:
    return f"{tokens:>9,} {pct:>3}%  {name}".rstrip()
