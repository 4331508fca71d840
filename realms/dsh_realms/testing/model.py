"""A model whose replies are scripted, and which keeps what it was sent.

It takes request bodies in the shape of Anthropic Messages and does no I/O, so the real DSH (through `server`) and the
simulated host drive the same class.
"""

import json
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

FRAMING_TOKENS = 4
"""What a chat template spends on each change of speaker."""

_Block: TypeAlias = tuple[str, Any]
"""A role and one block of content. The system prompt and the tool list count as a block each."""


@dataclass(frozen=True)
class Call:
    """A tool call that the model makes."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """What the model answers, or how the provider fails instead."""

    text: str = ""
    calls: Sequence[Call] = ()
    reasoning: str = ""
    prompt_tokens: int | None = None
    """Reported in place of the true count, to fill a window without sending that much text."""
    report_usage: bool = True
    error: str | None = None
    """The provider refuses the request with this message, in a way that is not retried."""
    overflow: bool = False
    """The provider says that the request is longer than the model's context."""
    cut_off: bool = False
    """The provider says that the reply stopped at its cap."""


def say(text: str, **reply_fields: Any) -> Reply:
    """Make a reply of words alone."""
    return Reply(text, **reply_fields)


def call(name: str, /, **arguments: Any) -> Reply:
    """Make a reply that calls one tool."""
    return Reply(calls=(Call(name, arguments),))


class ReceivedResult(NamedTuple):
    """A tool's result as the model received it."""

    name: str
    text: str
    is_error: bool


@dataclass(eq=False)
class ModelRequest:
    """One request as the provider received it. The model fills in the last three fields when it answers."""

    session_id: str
    kind: Literal["step", "summary", "title"]
    body: Mapping[str, Any] = field(repr=False)
    prompt_tokens: int = 0
    cached_tokens: int = 0
    refused: bool = False
    """Whether the provider refused it as too long."""

    @property
    def text(self) -> str:
        """The system prompt and every message, unescaped, so that `phrase in request.text` is a fair question."""
        return "\n".join(_plain(block) for role, block in self._blocks if role != "tools" and block)

    @property
    def tail(self) -> str:
        """What came after the model last spoke: tool results, the user's words and injected text."""
        return "\n".join(_plain(block) for _, block in self._blocks[self._tail_start :])

    @property
    def results(self) -> list[ReceivedResult]:
        """The tool results in the tail."""
        names = {block["id"]: block["name"] for _, block in self._blocks[2:] if block["type"] == "tool_use"}
        return [
            ReceivedResult(names.get(block["tool_use_id"], ""), _plain(block), bool(block.get("is_error")))
            for _, block in self._blocks[self._tail_start :]
            if block["type"] == "tool_result"
        ]

    @property
    def images(self) -> list[Mapping[str, Any]]:
        """Every image block of the request, in messages and in tool results."""
        outer = [block for _, block in self._blocks[2:]]
        inner = [each for block in outer if isinstance(block.get("content"), list) for each in block["content"]]
        return [block for block in outer + inner if block["type"] == "image"]

    @property
    def tools(self) -> list[str]:
        """The names of the tools on offer."""
        return [tool["name"] for tool in self.body.get("tools") or ()]

    @property
    def max_tokens(self) -> int | None:
        """The cap on the reply."""
        return self.body.get("max_tokens")

    def extends(self, earlier: "ModelRequest") -> bool:
        """Whether all of `earlier` is an exact prefix of this request, as a provider's cache needs."""
        return self._blocks[: len(earlier._blocks)] == earlier._blocks

    @cached_property
    def _blocks(self) -> list[_Block]:
        blocks: list[_Block] = [("system", self.body.get("system") or ""), ("tools", self.body.get("tools") or [])]
        for message in self.body.get("messages", ()):
            content = message["content"]
            for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                blocks.append((message["role"], block))
        return blocks

    @property
    def _tail_start(self) -> int:
        blocks = self._blocks
        return next((index + 1 for index in reversed(range(len(blocks))) if blocks[index][0] == "assistant"), 2)


class ReportedUsage(NamedTuple):
    """Token counts as the provider reports them: `input_tokens` leaves out what was read from the cache."""

    input_tokens: int
    cache_read_tokens: int
    output_tokens: int


class Completion(NamedTuple):
    """A reply, and the usage that goes with it."""

    reply: Reply
    usage: ReportedUsage | None
    """None when the reply is an error or reports no usage."""


@dataclass
class Totals:
    """Sums over the steps and summariser calls that were answered. Titles are left out."""

    input_tokens: int = 0
    """Whole prompts, cached or not."""
    uncached_tokens: int = 0
    output_tokens: int = 0
    steps: int = 0
    summariser_calls: int = 0


Script: TypeAlias = Callable[[ModelRequest], Reply | str]


def _by_length(text: str) -> int:
    return -(-len(text) // 4)


class ScriptedModel:
    """Answers a step from its session's queue, else from the common queue, else by `script`, else with "done".

    Summariser calls and titles take nothing from the queues. With `keep=False` only `totals` grows.

    Given a `window`, or one for each model's name, it holds to its limits as a strict provider does. It cuts off a
    reply at the cap, and refuses a request whose prompt and cap together exceed the window. That uses up no reply.
    """

    def __init__(
        self,
        script: Script | None = None,
        *,
        count: Callable[[str], int] = _by_length,
        summary: str | Script = "Earlier work, summarised.",
        keep: bool = True,
        window: int | Mapping[str, int] | None = None,
    ) -> None:
        self.window = window
        self.script = script
        self.summary = summary
        self.requests: list[ModelRequest] = []
        self.totals = Totals()
        self._keep = keep
        self._count = lru_cache(maxsize=4096)(count)
        self._queues: defaultdict[str | None, deque[Reply | str | Script]] = defaultdict(deque)
        self._last_step: dict[str, tuple[list[_Block], list[int]]] = {}
        self._lock = threading.Lock()

    def queue(self, *replies: Reply | str | Script, session: str | None = None) -> None:
        """Line up replies for one session's next steps, or for whichever session asks first."""
        with self._lock:
            self._queues[session].extend(replies)

    def steps(self, session: str | None = None) -> list[ModelRequest]:
        """Return the requests of one session's steps, or of every session's."""
        return [each for each in self.requests if each.kind == "step" and session in (None, each.session_id)]

    @property
    def summaries(self) -> list[ModelRequest]:
        """The requests to the summariser."""
        return [each for each in self.requests if each.kind == "summary"]

    def answer(self, request: ModelRequest) -> Completion:
        """Record the request and reply. The script runs outside the lock, so it may block to hold up one session."""
        with self._lock:
            self._measure(request)
            if self._keep:
                self.requests.append(request)
            window = self.window.get(request.body["model"]) if isinstance(self.window, Mapping) else self.window
            is_too_long = window and request.prompt_tokens + (request.max_tokens or 0) > window
            source = Reply(overflow=True) if is_too_long else self._source(request)
        made = source(request) if callable(source) else source
        reply = Reply(made) if isinstance(made, str) else made
        request.refused = reply.overflow
        if reply.error is not None or reply.overflow:
            return Completion(reply, None)
        if window and request.max_tokens and self._output_tokens(reply) > request.max_tokens:
            reply = Reply(reply.text[: request.max_tokens], cut_off=True)
        if reply.prompt_tokens is not None:
            request.prompt_tokens = reply.prompt_tokens
            request.cached_tokens = min(request.cached_tokens, reply.prompt_tokens)
        with self._lock:
            usage = self._charge(request, reply)
        return Completion(reply, usage if reply.report_usage else None)

    def _source(self, request: ModelRequest) -> Reply | str | Script:
        if request.kind == "title":
            return "Scripted session"
        if request.kind == "summary":
            return self.summary
        waiting = self._queues.get(request.session_id) or self._queues.get(None)
        return waiting.popleft() if waiting else self.script or "done"

    def _measure(self, request: ModelRequest) -> None:
        """Count only the blocks that the session's last step lacked, so that a long session stays cheap to serve."""
        blocks = request._blocks
        known, running = self._last_step.get(request.session_id, ([], [0]))
        shared = next(
            (index for index, (old, new) in enumerate(zip(known, blocks, strict=False)) if old != new),
            min(len(known), len(blocks)),
        )
        running = running[: shared + 1]
        for index in range(shared, len(blocks)):
            role, block = blocks[index]
            text = json.dumps(block, ensure_ascii=False) if role == "tools" and block else _plain(block)
            framing = FRAMING_TOKENS if index > 1 and role != blocks[index - 1][0] else 0
            running.append(running[-1] + self._count(text) + framing)
        request.prompt_tokens = running[-1]
        request.cached_tokens = running[shared]
        if request.kind == "step":
            self._last_step[request.session_id] = (blocks, running)

    def _output_tokens(self, reply: Reply) -> int:
        said = [reply.reasoning, reply.text, *(_spell_call(each.name, each.arguments) for each in reply.calls)]
        return sum(map(self._count, said))

    def _charge(self, request: ModelRequest, reply: Reply) -> ReportedUsage:
        usage = ReportedUsage(
            request.prompt_tokens - request.cached_tokens, request.cached_tokens, self._output_tokens(reply)
        )
        if request.kind != "title":
            self.totals.input_tokens += request.prompt_tokens
            self.totals.uncached_tokens += usage.input_tokens
            self.totals.output_tokens += usage.output_tokens
            self.totals.steps += request.kind == "step"
            self.totals.summariser_calls += request.kind == "summary"
        return usage


def _plain(content: Any) -> str:
    match content:
        case str():
            return content
        case list():
            return "\n".join(map(_plain, content))
        case {"type": "tool_use"}:
            return _spell_call(content["name"], content["input"])
        case {"type": "tool_result"}:
            return _plain(content.get("content", ""))
        case {"text": str(text)} | {"thinking": str(text)}:
            return text
    return ""


def _spell_call(name: str, arguments: Mapping[str, Any]) -> str:
    spelled = (
        f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in arguments.items()
    )
    return f"{name}({', '.join(spelled)})"
