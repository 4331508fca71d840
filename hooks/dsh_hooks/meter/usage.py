"""Counts what the model sees, message by message, and keeps that in step with the provider's own count.

Each message is counted once, when it is logged. When the provider reports a request's size, the difference from our
sum goes to the messages that were new in that request. So every message ends up with its true share, and a compaction
takes away exactly what the replaced ones cost.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar, Literal

import msgspec

from dsh_hooks import transcripts as log
from dsh_hooks.meter.sections import own_sections, recorded_threshold
from dsh_realms import SessionEvent, Snapshot

FRAMING = 4
"""Tokens that a chat template spends on a message."""

_MOST_OVERHEAD_ERROR = 1.5
"""A system prompt is plain prose, which no counter gets this wrong. What is left over is an image or a file."""
_MOST_OVERCOUNT = 0.6
"""If we are above the provider by more than this share of the new text, it has dropped something older."""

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
    answer_tokens: int = 0
    """The size of a final reply without its thinking."""
    failed: bool = False
    standing: bool = False
    """Whether DSH puts it straight back after a compaction."""


class WindowChange(msgspec.Struct):
    """What is known of the compaction that opened a window. docs/formats.md describes each field."""

    why: str | None = None
    cause: str | None = None
    tokens_before: int | None = None
    tokens_after: int | None = None
    summariser: bool | None = None


class Usage:
    """The messages in one session's window with their sizes, and what the built-in hooks have added to it."""

    TYPES: ClassVar[frozenset[str]] = log.types_of(
        log.RequestHeader, log.SystemMessage, log.UserMessage, log.AssistantMessage, log.Summary
    ) | {"tool/result"}
    """The types of event that it needs. A result finds its call in the reply before it."""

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
        self.shrunk_at = -1
        """The seq of the latest compaction or pruning."""
        self.change = WindowChange()
        """How the present window was opened, if that happened while we were listening."""
        self.said: dict[str, int] = {}
        """The seq at which each kind of section of ours was last logged."""
        self.line: dict[str, int] = {}
        """The figures of the latest budget line or reminder, if it came in this window and while we were listening."""
        self.spoke_at = 0
        """When we, or failing that the model, last added a message, in epoch milliseconds."""
        self._interpreter = log.Interpreter()
        self._reminder: log.UserMessage | None = None
        self._next_change = WindowChange("host")
        self._before_shrinking = 0
        self._host_surplus = 0
        self._messages = 0.0
        self._schemas = (0, 0)
        self._fresh: dict[int, Node] = {}
        """By seq, the messages that have not yet been in a request whose size the provider reported."""
        self._schemas_confirmed = False

    @property
    def used(self) -> int:
        """The size of all that is in view."""
        return round(self.tools + self._messages)

    @property
    def fixed(self) -> int:
        """The size of the system prompt and the tool schemas."""
        head = self.nodes[0].tokens if self.nodes and self.nodes[0].kind == "system" else 0
        return round(self.tools + head)

    @property
    def last_reply(self) -> Node | None:
        """The model's latest message in view."""
        return next((node for node in reversed(self.nodes) if node.kind == "assistant"), None)

    @property
    def host_total(self) -> int:
        """The size by which DSH decides to compact: the provider's last count, and characters for what came since."""
        return self.host_count + self._host_surplus

    @property
    def reminder(self) -> log.UserMessage | None:
        """The message with our reminder, unless room was made or the threshold was raised after it."""
        return self._reminder if self._reminder and self._reminder.seq > self.shrunk_at else None

    @contextmanager
    def compacting(self, why: str, cause: str = "") -> Iterator[None]:
        """Say why a hook compacts inside this block. Any other compaction is taken to be the host's own."""
        self._next_change = WindowChange(why, cause or None)
        try:
            yield
        finally:
            self._next_change = WindowChange("host")

    def has_said(self, kind: str) -> bool:
        """Return whether a section of ours of that kind has been logged in the present window."""
        return kind in self.said and self.said[kind] >= self.window_start

    def load(self, snapshot: Snapshot) -> None:
        """Count a session that is joined late.

        A reply that outlived a compaction or a pruning gives the size of a request that is gone, so that is ignored.
        """
        changed = max((event.seq for event in snapshot.events if event.replaces), default=-1)
        for event in snapshot.events:
            if item := self._interpreter.read(event):
                if item.replaces and isinstance(item, log.ToolResult):
                    self.shrunk_at = max(self.shrunk_at, item.seq)
                item.replaces = None
                self.add(item, event.price or 0, calibrate=event.seq > changed)
        self.seq = snapshot.seq
        self.line = {}
        self.change = WindowChange()

    def hear(self, event: SessionEvent) -> None:
        """Count a live event, unless it has been counted before."""
        if event.seq > self.seq and (item := self._interpreter.read(event)):
            self.add(item, event.price or 0)

    def add(self, item: log.Item, price: int = 0, *, calibrate: bool = True) -> None:
        """Count the next item. `price` is what the host's meter charges for it."""
        self.seq = item.seq
        if isinstance(item, log.RequestHeader):
            self._count_schemas(item.tools)
        elif isinstance(item, log.Summary):
            self._open_window(item)
        elif item.on_surface:
            node = Node(item.seq, "system", "", FRAMING, price)
            if isinstance(item, log.AssistantMessage):
                self._count_reply(item, node, calibrate)
            else:
                self._count_message(item, node)
            self._place(node, item.replaces)
            if not item.replaces:
                self._before_shrinking = self.used
            elif node.kind == "tool":
                self.shrunk_at = item.seq
            elif isinstance(item, log.UserMessage):
                self._finish_change(item)

    def _count_schemas(self, tools: list[object]) -> None:
        text = msgspec.json.encode(tools).decode() if tools else ""
        if (schemas := (hash(text), len(text) // 4)) != self._schemas:
            self.host_count += schemas[1] - self._schemas[1]
            self.tools = self.count(text and msgspec.json.format(text, indent=0))  # spaced, as chat templates spell it
            self._schemas = schemas
            self._schemas_confirmed = False

    def _open_window(self, summary: log.Summary) -> None:
        self.compactions += 1
        self.window_start = summary.seq
        self.line = {}
        self.shrunk_at = max(self.shrunk_at, summary.seq)
        self.change = msgspec.structs.replace(
            self._next_change, tokens_before=self._before_shrinking, summariser=not summary.is_brief
        )
        if not self.said.keys() - {"brief"}:
            self.spoke_at = summary.time - 1
        if summary.is_brief:
            self.said["brief"] = max(self.said.get("brief", -1), summary.seq)

    def _finish_change(self, summary: log.UserMessage) -> None:
        """Complete the record of a compaction, now that its summary stands in the place of the old messages."""
        self.change.tokens_after = self._before_shrinking = self.used
        if "sourceCommandId" in summary.details:
            self.change.why = "command"

    def _count_reply(self, reply: log.AssistantMessage, node: Node, calibrate: bool) -> None:
        tokens = reply.tokens
        self.estimated = not tokens.prompt
        if tokens.prompt and calibrate:
            self._calibrate(tokens.prompt)
        if not (self.said or self.compactions):
            self.spoke_at = reply.time
        self._host_surplus = max(tokens.prompt + tokens.output - self.host_count - node.price, 0)
        node.kind = "assistant"
        node.calls = tuple(call.name for call in reply.calls)
        node.tokens += tokens.output or self.count(reply.text + "".join(call.text for call in reply.calls))
        node.answer_tokens = 0 if reply.calls else self.count(reply.answer)

    def _count_message(self, item: log.Item, node: Node) -> None:
        node.tokens += self.count(item.text)
        if isinstance(item, log.ToolResult):
            node.kind = "tool"
            node.label = item.name
            node.failed = item.failed
        elif isinstance(item, log.UserMessage):
            node.kind, node.label = ("user", "") if item.author in ("user", "parent") else ("context", item.source)
            node.standing = item.author == "standing"
            if item.author == "hooks":
                self._note_sections(item)

    def _note_sections(self, message: log.UserMessage) -> None:
        self.spoke_at = message.time
        for kind, _, figures in own_sections(message):
            self.said[kind] = message.seq
            if kind == "reminder":
                self._reminder = message
            elif self.reminder and figures.get("threshold", 0) > (recorded_threshold(self.reminder) or 0):
                self._reminder = None
            self.line = figures or self.line

    def _place(self, node: Node, replaces: tuple[int, int] | None) -> None:
        """Put a message at the end, or in the place of a span."""
        start = end = len(self.nodes)
        if replaces:
            places = {each.seq: index for index, each in enumerate(self.nodes)}
            if replaces[0] in places and replaces[1] in places:
                start, end = places[replaces[0]], places[replaces[1]] + 1
        gone = self.nodes[start:end]
        if gone and node.kind == "tool":  # a pruned copy, long after its call
            node.label = gone[0].label
        self.nodes[start:end] = [node]
        for each in gone:
            self._messages -= each.tokens
            self.host_count -= each.price
            self._fresh.pop(each.seq, None)
        self._messages += node.tokens
        self.host_count += node.price
        self._fresh[node.seq] = node

    def _calibrate(self, prompt: int) -> None:
        """Share out the difference from the provider's count among what was new in that request."""
        fresh = self._fresh.values()
        new_schemas = 0 if self._schemas_confirmed else self.tools
        counted = new_schemas + _sum(fresh)
        error = prompt - self.tools - self._messages
        if not counted or error < -counted * _MOST_OVERCOUNT:
            self._shrink_to(prompt)
            self._messages = _sum(self.nodes)
        else:
            factor = 1 + error / counted
            messages = [node for node in fresh if node.kind != "system"]
            overhead_factor = min(factor, _MOST_OVERHEAD_ERROR) if messages else factor
            overhead = counted - _sum(messages)
            self.tools += new_schemas * (overhead_factor - 1)
            _scale((node for node in fresh if node.kind == "system"), overhead_factor)
            _scale(messages, (counted + error - overhead * overhead_factor) / max(_sum(messages), 1e-9))
            self._messages = prompt - self.tools
        self._fresh = {}
        self._schemas_confirmed = True

    def _shrink_to(self, prompt: int) -> None:
        """Scale all messages to the provider's count. The system prompt and the schemas stay, if they fit in it."""
        messages = [node for node in self.nodes if node.kind != "system"]
        overhead = self.tools + self._messages - _sum(messages)
        if messages and prompt > overhead:
            _scale(messages, (prompt - overhead) / _sum(messages))
        else:
            factor = prompt / max(self.tools + self._messages, 1)
            self.tools *= factor
            _scale(self.nodes, factor)


def _sum(nodes: Iterable[Node]) -> float:
    return sum(node.tokens for node in nodes)


def _scale(nodes: Iterable[Node], factor: float) -> None:
    for node in nodes:
        node.tokens *= factor
