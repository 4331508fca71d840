"""The figures behind the panel and `/context`: how full a session's window is, and what fills it."""

import heapq
from collections.abc import Iterable
from typing import get_args

from msgspec import Struct

from dsh_hooks.formatting import excerpt
from dsh_hooks.measure import Kind, Node, Reading, Usage, reminder_line
from dsh_hooks.panel.marks import Bar
from dsh_hooks.panel.notes import ShownNotes
from dsh_hooks.transcripts import AssistantMessage, Item, ToolCall, ToolResult

ITEMS_SHOWN = 5
LEAST_ITEM_TOKENS = 500


class Part(Struct):
    """All messages of one kind."""

    kind: Kind
    tokens: int
    pct: int
    """Its percentage of the tokens used."""
    width: float
    """Its share of the bar, which is as long as the window."""


class Tick(Struct):
    """A line across the bar: the "reminder", or the "point" at which the session compacts."""

    kind: str
    tokens: int
    at: float


class LargeItem(Struct):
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
    parts: list[Part]
    largest: list[LargeItem] = []
    notes: ShownNotes | None = None
    new_window: dict[str, bool] | None = None
    has_brief: bool = False
    windows: list[Bar] = []


def overview(session_id: str, reading: Reading, usage: Usage, reminder_pct: float | None) -> Overview:
    """Work out the figures that need no file. `reminder_pct` is None where the model gets no reminder."""
    threshold = reading.threshold
    used = reading.used
    length = max(threshold.window or 0, used, 1)
    reminder = threshold.tokens and reminder_pct is not None and reminder_line(threshold.tokens, reminder_pct)
    lines = {"reminder": reminder, "point": threshold.tokens}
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
        parts=[Part(kind, tokens, _pct(tokens, used), tokens / length) for kind, tokens in _by_kind(usage).items()],
    )


def _by_kind(usage: Usage) -> dict[Kind, int]:
    """Total the tokens of each kind. The largest takes the error of rounding, so that they add up to what is used."""
    exact: dict[Kind, float] = dict.fromkeys(get_args(Kind), 0.0)
    exact["system"] = usage.tools
    for node in usage.nodes:
        exact[node.kind] += node.tokens
    whole = {kind: round(tokens) for kind, tokens in exact.items()}
    whole[max(whole, key=whole.__getitem__)] += usage.used - sum(whole.values())
    return whole


def largest_nodes(usage: Usage) -> list[Node]:
    """Pick the largest messages that a new window could free, so never the system prompt."""
    sizeable = (node for node in usage.nodes if node.kind != "system" and node.tokens >= LEAST_ITEM_TOKENS)
    return heapq.nlargest(ITEMS_SHOWN, sizeable, key=lambda node: node.tokens)


def large_item(node: Node, used: int) -> LargeItem:
    """Describe one of the largest messages."""
    label = excerpt(node.label) if node.kind == "tool" else ""
    return LargeItem(node.seq, node.kind, label, round(node.tokens), _pct(node.tokens, used))


def previews(items: Iterable[Item], wanted: list[int]) -> dict[int, str]:
    """Return one line about each wanted message, by its seq."""
    return {item.seq: excerpt(_gist(item)) for item in items if item.seq in wanted}


def _gist(item: Item) -> str:
    """Name a result by its call, since `cat build.log` tells more than the log's first line."""
    if isinstance(item, ToolResult) and item.call:
        return _subject(item.call) or item.text
    if isinstance(item, AssistantMessage) and item.calls:
        return ", ".join(f"{call.name} {excerpt(_subject(call))}" for call in item.calls)
    return item.text


def _subject(call: ToolCall) -> str:
    """Return the first argument that is text, which for DSH's tools is the command, the path or the query."""
    return next((value for key, value in call.arguments.items() if isinstance(value, str) and key != "description"), "")


def _pct(tokens: float, used: int) -> int:
    return round(100 * tokens / used) if used else 0
