"""A session's context at a glance: the figures behind the panel and `/context`."""

import heapq
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from msgspec import Struct

from dsh_hooks.meter.threshold import Reading, reminder_line
from dsh_hooks.meter.usage import Kind, Node, Usage
from dsh_hooks.notes import Pages
from dsh_hooks.transcripts.events import Event
from dsh_hooks.transcripts.text import call_arguments, event_text, message_of, source_of
from dsh_realms import SessionEvent

ITEMS_SHOWN = 5
LEAST_ITEM_TOKENS = 500
NOTES_SHOWN = 5
PREVIEW_CHARS = 160
NOTE_CHARS = 4000


class Part(Struct):
    kind: Kind
    tokens: int
    pct: int
    """Of what is used."""
    width: float
    """Of the bar, which is as long as the window."""


class Mark(Struct):
    kind: str
    tokens: int
    at: float


class Item(Struct):
    seq: int
    kind: Kind
    label: str
    tokens: int
    pct: int
    preview: str


class ShownNote(Struct):
    number: int
    ts: int
    source: str
    tag: str | None
    text: str


class ShownNotes(Struct):
    total: int
    latest: list[ShownNote]
    """The newest first."""
    warnings: list[str]


class Overview(Struct, rename="camel"):
    session_id: str
    used: int
    estimated: bool
    window: int | None
    room: int | None
    compacts: bool
    cause: str
    compactions: int
    past_reminder: bool
    marks: list[Mark]
    parts: list[Part]
    largest: list[Item] = []
    notes: ShownNotes | None = None
    """None, like `new_window`, while its hook is off."""
    new_window: dict[str, bool] | None = None


def overview(session_id: str, reading: Reading, usage: Usage, reminder_pct: float | None) -> Overview:
    """`reminder_pct` is None where the model gets no reminder."""
    allowed, used = reading.threshold, reading.used
    length = max(allowed.window or 0, used, 1)
    lines = {"point": allowed.point}
    if allowed.point and reminder_pct is not None:
        lines = {"reminder": reminder_line(allowed.point, reminder_pct), **lines}
    return Overview(
        session_id=session_id,
        used=used,
        estimated=reading.estimated,
        window=allowed.window,
        room=reading.room,
        compacts=allowed.compacts,
        cause=allowed.cause,
        compactions=reading.compactions,
        past_reminder=reminder_pct is not None and reading.is_past_reminder(reminder_pct),
        marks=[Mark(kind, tokens, tokens / length) for kind, tokens in lines.items() if tokens],
        parts=[Part(kind, tokens, _pct(tokens, used), tokens / length) for kind, tokens in _by_kind(usage).items()],
    )


def _by_kind(usage: Usage) -> dict[Kind, int]:
    """The largest part takes the error of rounding, so that the parts add up to what is used."""
    exact: dict[Kind, float] = dict.fromkeys(get_args(Kind), 0.0)
    exact["system"] = usage.tools
    for node in usage.nodes:
        exact[node.kind] += node.tokens
    whole = {kind: round(tokens) for kind, tokens in exact.items()}
    whole[max(whole, key=whole.__getitem__)] += usage.used - sum(whole.values())
    return whole


def largest_nodes(usage: Usage) -> list[Node]:
    """Of what a new window could free, so never the system prompt."""
    sizeable = (node for node in usage.nodes if node.kind != "system" and node.tokens >= LEAST_ITEM_TOKENS)
    return heapq.nlargest(ITEMS_SHOWN, sizeable, key=lambda node: node.tokens)


def items(nodes: Iterable[Node], used: int, texts: Mapping[int, str]) -> list[Item]:
    def item(node: Node) -> Item:
        label = one_line(node.label) if node.kind == "tool" else ""
        return Item(node.seq, node.kind, label, round(node.tokens), _pct(node.tokens, used), texts.get(node.seq, ""))

    return [item(node) for node in nodes]


def previews(in_view: Iterable[SessionEvent], wanted: Iterable[int]) -> dict[int, str]:
    """A result is known by its call: `cat build.log` tells more than the log's first line."""
    found, calls = dict.fromkeys(wanted, ""), dict[str, dict[str, Any]]()
    for live in in_view:
        event = Event(live.type, live.seq, data=live.data)
        if live.type == "assistant/message":
            blocks = message_of(event).get("content") or []
            calls = {str(block.get("id")): block for block in blocks if block.get("type") == "tool-call"}
        if live.seq not in found:
            continue
        if live.type == "tool/result":
            text = _subject(calls.get(str(source_of(event).get("callId")), {})) or event_text(event)
        elif live.type == "assistant/message" and calls:
            text = ", ".join(f"{call.get('name')} {one_line(_subject(call))}" for call in calls.values())
        else:
            text = event_text(event)
        found[live.seq] = one_line(text)
    return found


def _subject(call: Mapping[str, Any]) -> str:
    """The first argument that is text, which for DSH's tools is the command, the path or the query."""
    arguments = call_arguments(call.get("arguments"))
    named = arguments if isinstance(arguments, dict) else {}
    return next((value for key, value in named.items() if isinstance(value, str) and key != "description"), "")


def shown_notes(pages: Pages) -> ShownNotes:
    """The latest checkpoint is among them even when automatic notes have piled up after it."""
    numbered = list(enumerate(pages.notes, 1))[-NOTES_SHOWN:]
    if (checkpoint := pages.latest_checkpoint()) and checkpoint[0] < numbered[0][0]:
        numbered[0] = checkpoint
    latest = [ShownNote(n, note.ts, note.source, note.tag, _cut(note.text, NOTE_CHARS)) for n, note in numbered]
    return ShownNotes(len(pages.notes), latest[::-1], pages.warnings)


def one_line(text: str) -> str:
    return _cut(" ".join(text.lstrip()[: PREVIEW_CHARS * 20].split()), PREVIEW_CHARS)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _pct(tokens: float, used: int) -> int:
    return round(100 * tokens / used) if used else 0
