"""The size of what the model sees, message by message, kept in step with the provider's own count.

Each message is counted once, when it is logged. When the provider reports a request's size, the difference from our
sum goes to the messages that were new in that request. So every message ends up with its true share, and a compaction
takes away exactly what the shadowed ones cost: there is no stale total to correct.
"""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import msgspec

from dsh_hooks.transcripts.events import Event
from dsh_hooks.transcripts.text import call_text, event_text, message_of, source_of
from dsh_realms import ORIGIN, SessionEvent, Snapshot

FRAMING = 4
"""Tokens that a chat template spends on a message."""
LOGGED_TYPES = (
    "request/header",
    "system/message",
    "developer/message",
    "user/message",
    "assistant/message",
    "tool/result",
    "compaction/summary",
)

_MOST_OVERHEAD_ERROR = 1.5
"""A system prompt is plain prose, which no counter gets this wrong. What is left over is an image or a file."""

Kind = Literal["system", "user", "context", "assistant", "tool"]


class Node(msgspec.Struct, gc=False):
    """One message in view."""

    seq: int
    kind: Kind
    label: str
    """The tool of a result, or the source of injected context."""
    tokens: float
    price: int = 0
    """What the host's meter charges for it."""
    calls: tuple[str, ...] = ()
    """The tools that an assistant's message calls."""
    failed: bool = False
    confirmed: bool = False
    """Whether it has been in a request whose size the provider reported."""


class Usage:
    def __init__(self, count: Callable[[str], int]) -> None:
        self.count = count
        self.nodes: list[Node] = []
        self.tools = 0.0
        """Tokens of the tool schemas."""
        self.host_count = 0
        self.estimated = True
        self.seq = -1
        self.compactions = 0
        self.window_start = -1
        """The seq of the latest compaction's summary."""
        self.said: dict[str, int] = {}
        """The seq at which each section of ours was last logged."""
        self.reminded_at = 0
        self.spoke_at = 0
        """When we, or failing that the model, last added a message, in epoch milliseconds."""
        self._messages = 0.0
        self._schemas = (0, 0)
        self._schemas_confirmed = False
        self._tool_names: dict[str, str] = {}

    @property
    def used(self) -> int:
        return round(self.tools + self._messages)

    @property
    def fixed(self) -> int:
        head = self.nodes[0].tokens if self.nodes and self.nodes[0].kind == "system" else 0
        return round(self.tools + head)

    def has_said(self, section: str) -> bool:
        """Whether that section of ours has been logged in the present window."""
        return section in self.said and self.said[section] >= self.window_start

    @property
    def last_reply(self) -> Node | None:
        return next((node for node in reversed(self.nodes) if node.kind == "assistant"), None)

    def load(self, snapshot: Snapshot) -> None:
        """A reply that outlived a compaction or a pruning reports the size of a request that no longer exists."""
        changed = max((event.seq for event in snapshot.events if event.replaces), default=-1)
        for event in snapshot.events:
            self._fold(msgspec.structs.replace(event, replaces=None), trust_usage=event.seq > changed)
        self.seq = snapshot.seq

    def add(self, event: SessionEvent) -> None:
        """An event that is already counted is passed over."""
        if event.seq > self.seq:
            self.seq = event.seq
            self._fold(event, trust_usage=True)

    def _fold(self, event: SessionEvent, *, trust_usage: bool) -> None:
        if event.type == "request/header":
            self._take_schemas(_table(event.data.get("header")).get("tools"))
        elif event.type == "compaction/summary":
            self.compactions += 1
            self.window_start = event.seq
            if not self.said.keys() - {"brief"}:  # our messages have left the view, so none came after this
                self.spoke_at = event.time - 1
            if event.data.get("provider") == ORIGIN:
                self.said["brief"] = max(self.said.get("brief", -1), event.seq)
        elif event.on_surface:
            output = 0
            if event.type == "assistant/message":
                prompt, output = usage_of(event.data)
                self.estimated = not prompt
                if prompt and trust_usage:
                    self._calibrate(prompt)
            self._place(self._node(event, output), event.replaces)

    def _take_schemas(self, tools: object) -> None:
        text = msgspec.json.encode(tools).decode() if tools else ""
        if (schemas := (hash(text), len(text) // 4)) != self._schemas:
            self.host_count += schemas[1] - self._schemas[1]
            self.tools = self.count(text and msgspec.json.format(text, indent=0))  # spaced, as chat templates spell it
            self._schemas, self._schemas_confirmed = schemas, False

    def _node(self, live: SessionEvent, output: int) -> Node:
        event = Event(live.type, live.seq, data=live.data)
        message, source = message_of(event), source_of(event)
        node, text = Node(live.seq, "system", "", 0, live.price or 0), event_text(event)
        if live.type == "assistant/message":
            calls = [block for block in _tables(message.get("content")) if block.get("type") == "tool-call"]
            self._tool_names = {str(call.get("id")): str(call.get("name")) for call in calls}
            node.kind, node.calls = "assistant", tuple(str(call.get("name")) for call in calls)
            text += "".join(call_text(call.get("name"), call.get("arguments")) for call in calls)
            self.spoke_at = self.spoke_at if self.said or self.compactions else live.time
        elif live.type == "tool/result":
            node.kind, node.label = "tool", self._tool_names.get(str(source.get("callId")), "")
            node.failed = bool(message.get("isError"))
        elif live.type == "user/message":
            origin = str(source.get("plugin") or source.get("kind") or "user")
            node.kind, node.label = ("user", "") if origin == "user" else ("context", origin)
            if origin == ORIGIN:
                self.said |= {str(section.get("name")): live.seq for section in _tables(source.get("sections"))}
                self.spoke_at = live.time
                self.reminded_at = live.time if self.said.get("reminder") == live.seq else self.reminded_at
        node.tokens = (output or self.count(text)) + FRAMING
        return node

    def _place(self, node: Node, replaces: tuple[int, int] | None) -> None:
        start = end = len(self.nodes)
        if replaces:
            places = {each.seq: index for index, each in enumerate(self.nodes)}
            if replaces[0] in places and replaces[1] in places:
                start, end = places[replaces[0]], places[replaces[1]] + 1
        gone = self.nodes[start:end]
        if gone and node.kind == "tool":  # a pruned copy, long after its call
            node.label = gone[0].label
        self.nodes[start:end] = [node]
        self._messages += node.tokens - sum(each.tokens for each in gone)
        self.host_count += node.price - sum(each.price for each in gone)

    def _calibrate(self, prompt: int) -> None:
        fresh = [node for node in self.nodes if not node.confirmed]
        new_schemas = 0 if self._schemas_confirmed else self.tools
        counted = new_schemas + _sum(fresh)
        error = prompt - self.tools - self._messages
        if not counted or error < -counted * 0.6:  # the provider has dropped something older, such as reasoning
            self._shrink_to(prompt)
        else:
            factor = 1 + error / counted
            loose = [node for node in fresh if node.kind != "system"]
            overhead_factor = min(factor, _MOST_OVERHEAD_ERROR) if loose else factor
            overhead = counted - _sum(loose)
            self.tools += new_schemas * (overhead_factor - 1)
            _scale((node for node in fresh if node.kind == "system"), overhead_factor)
            _scale(loose, (counted + error - overhead * overhead_factor) / max(_sum(loose), 1e-9))
        for node in fresh:
            node.confirmed = True
        self._schemas_confirmed, self._messages = True, _sum(self.nodes)

    def _shrink_to(self, prompt: int) -> None:
        """The system prompt and the schemas keep their size, unless the whole request is smaller than they."""
        loose = [node for node in self.nodes if node.kind != "system"]
        overhead = self.tools + self._messages - _sum(loose)
        if loose and prompt > overhead:
            _scale(loose, (prompt - overhead) / _sum(loose))
        else:
            factor = prompt / max(self.tools + self._messages, 1)
            self.tools *= factor
            _scale(self.nodes, factor)


def usage_of(data: dict[str, Any]) -> tuple[int, int]:
    """A reply's prompt tokens, cached ones included, and its output tokens. DSH logs a missing usage as zeros."""
    usage = {key: value for key, value in _table(data.get("usage")).items() if type(value) is int and value > 0}
    prompt = sum(usage.get(key, 0) for key in ("inputTokens", "cacheReadTokens", "cacheWriteTokens"))
    return prompt, usage.get("outputTokens", 0)


def _sum(nodes: Iterable[Node]) -> float:
    return sum(node.tokens for node in nodes)


def _scale(nodes: Iterable[Node], factor: float) -> None:
    for node in nodes:
        node.tokens *= factor


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
