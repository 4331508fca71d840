"""Counts what the model sees, message by message, and keeps that in step with the provider's own count.

Each message is counted once, when it is logged. When the provider reports a request's size, the difference from our
sum goes to the messages that were new in that request. So every message ends up with its true share, and a compaction
takes away exactly what the replaced ones cost.
"""

from collections.abc import Callable, Iterable
from typing import Literal

import msgspec

from dsh_hooks import transcripts as log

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
    is_put_back: bool = False
    """Whether DSH puts it straight back after a compaction."""


class View:
    """The messages that the model sees, in their order, with their sizes."""

    def __init__(self, count: Callable[[str], int]) -> None:
        self.count = count
        self.nodes: list[Node] = []
        self.tools = 0.0
        """Tokens of the tool schemas."""
        self.host_count = 0
        """The size by the host's own count of characters."""
        self.estimated = True
        """Whether the provider left out its count of the latest request."""
        self._host_surplus = 0
        self._messages = 0.0
        self._unconfirmed: dict[int, Node] = {}
        """By seq, the messages that have not yet been in a request whose size the provider reported."""
        self._schemas = (0, 0)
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

    def _count_schemas(self, tools: list[object]) -> None:
        text = msgspec.json.encode(tools).decode() if tools else ""
        if (schemas := (hash(text), len(text) // 4)) != self._schemas:
            self.host_count += schemas[1] - self._schemas[1]
            self.tools = self.count(text and msgspec.json.format(text, indent=0))  # spaced, as chat templates spell it
            self._schemas = schemas
            self._schemas_confirmed = False

    def _count(self, item: log.Item, price: int, calibrate: bool) -> None:
        """Count a message and put it in view."""
        node = Node(item.seq, "system", "", FRAMING, price)
        if isinstance(item, log.AssistantMessage):
            self._count_reply(item, node, calibrate)
        else:
            node.tokens += self.count(item.text)
        if isinstance(item, log.ToolResult):
            node.kind = "tool"
            node.label = item.name
            node.failed = item.failed
        elif isinstance(item, log.UserMessage):
            node.kind, node.label = ("user", "") if item.author in ("user", "parent") else ("context", item.source)
            node.is_put_back = item.author == "standing"
        self._place(node, item.replaces)

    def _count_reply(self, reply: log.AssistantMessage, node: Node, calibrate: bool) -> None:
        tokens = reply.tokens
        self.estimated = not tokens.prompt
        if tokens.prompt and calibrate:
            self._calibrate(tokens.prompt)
        self._host_surplus = max(tokens.prompt + tokens.output - self.host_count - node.price, 0)
        node.kind = "assistant"
        node.calls = tuple(call.name for call in reply.calls)
        node.tokens += tokens.output or self.count(reply.text + "".join(call.text for call in reply.calls))
        node.answer_tokens = 0 if reply.calls else self.count(reply.answer)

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
            self._unconfirmed.pop(each.seq, None)
        self._messages += node.tokens
        self.host_count += node.price
        self._unconfirmed[node.seq] = node

    def _calibrate(self, prompt: int) -> None:
        """Share out the difference from the provider's count among what was new in that request."""
        fresh = self._unconfirmed.values()
        new_schemas = 0 if self._schemas_confirmed else self.tools
        counted = new_schemas + _sum(fresh)
        error = prompt - self.tools - self._messages
        if not counted or error < -counted * _MOST_OVERCOUNT:
            self._shrink_to(prompt)
        else:
            factor = 1 + error / counted
            messages = [node for node in fresh if node.kind != "system"]
            overhead_factor = min(factor, _MOST_OVERHEAD_ERROR) if messages else factor
            overhead = counted - _sum(messages)
            self.tools += new_schemas * (overhead_factor - 1)
            _scale((node for node in fresh if node.kind == "system"), overhead_factor)
            _scale(messages, (counted + error - overhead * overhead_factor) / max(_sum(messages), 1e-9))
        self._unconfirmed = {}
        self._schemas_confirmed = True
        self._messages = prompt - self.tools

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
