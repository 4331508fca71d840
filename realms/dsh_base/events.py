"""What happens in a host, under DSH's names for it, and the values that those events carry."""

import re
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

__all__ = [
    "ORIGIN",
    "ROOT",
    "UNCHECKED",
    "AfterTool",
    "BeforeTool",
    "CallOptions",
    "CompactionEnd",
    "Engine",
    "Event",
    "Message",
    "Middleware",
    "Model",
    "Next",
    "Opening",
    "Overflow",
    "PreStep",
    "Pruning",
    "Request",
    "Retry",
    "Section",
    "Session",
    "SessionClosed",
    "SessionEvent",
    "SessionOpened",
    "Step",
    "Summarised",
    "Summarising",
    "ToolOutput",
    "TurnStopping",
    "Verdict",
    "well_formed",
]

R = TypeVar("R")
Next: TypeAlias = Callable[[], Awaitable[R]]
"""Runs the rest of a waterfall, the host's own handlers included. It may be called once."""

ROOT = ""
"""The name of the root realm. No preset can have it."""

ORIGIN = "dsh-hooks"
"""What the log calls us: the `source.kind` of a message that hooks add, and the `provider` of a summary they write."""

UNCHECKED = "[dsh-hooks: unchecked]"
"""Stands in a result whose saved output may hold what hooks would have removed. We never read that output."""


def well_formed(text: str) -> str:
    """Replace any half of a surrogate pair, which a transcript can hold but the bridge cannot encode."""
    return text.encode(errors="replace").decode()


class Model(Struct, frozen=True, rename="camel"):
    """The model of a session's next request, before any limit of ours."""

    provider: str
    name: str
    window: int | None = None
    max_tokens: int = 0
    shrinks_cap: bool = False
    """Whether its adapter lowers each reply's cap to what the prompt leaves of the window, as `llm-pi-ai` does."""


class Pruning(Struct, frozen=True, rename="camel"):
    """How the host shortens long tool results before it compacts: it keeps the head and the tail of each."""

    threshold_chars: int = 8192
    head_chars: int = 4096
    tail_chars: int = 1024


class Engine(Struct, frozen=True, rename="camel"):
    """The rule by which the host compacts a session on its own, with DSH's defaults."""

    threshold_ratio: float = 0.8
    headroom_tokens: int = 65_536
    automatic: bool = True
    takes_summary: bool = True
    """Whether `Compaction.compact_region` accepts a ready summary in place of calling the summariser."""
    retain_ratio: float = 0.16
    """The share of the window, less the reply cap, that the host's own compaction keeps as it is."""
    retain_tokens: int | None = None
    """The same as a number of tokens. If it is set, it wins over the ratio."""
    pruning: Pruning | None = None
    """None if the host does not prune."""


class Session(Struct, frozen=True, rename="camel"):
    """A live session as the host last described it."""

    id: str
    realm: str = ROOT
    cwd: str | None = None
    """Its present folder, against which a relative path in a tool call is resolved."""
    parent: str | None = None
    transcript: str | None = None
    seq: int = -1
    """The seq of its latest logged event."""
    model: Model | None = None
    engine: Engine | None = None
    spills: str | None = None
    """The folder in which this run of the host saves the whole text of results that are too long to send."""
    workspace: str | None = None
    """The folder in which it began."""


class Message(Struct, frozen=True):
    """Text on its way into the log. `kind` is "user" for a person's words, else the name of whoever injected it."""

    kind: str
    text: str


class Section(Struct, frozen=True):
    """One hook's part of the message that hooks add to a step."""

    name: str
    text: str


class Step(Struct, frozen=True):
    """What the host decided to send, and what hooks add to it. All sections go out as one message, at the tail."""

    proceeds: bool = True
    """False if the turn ends here, with no request and so no sections. A hook may set it to False, never to True."""
    messages: tuple[Message, ...] = ()
    sections: tuple[Section, ...] = ()
    attachments: tuple[dict[str, Any], ...] = ()
    """Content blocks, such as images, in the form that the log has them. They follow the sections."""

    def add(self, name: str, text: str) -> Self:
        """Return the step with one more section."""
        return msgspec.structs.replace(self, sections=(*self.sections, Section(name, well_formed(text))))

    def attach(self, *blocks: dict[str, Any]) -> Self:
        """Return the step with more attachments."""
        return msgspec.structs.replace(self, attachments=(*self.attachments, *blocks))


class Verdict(Struct, frozen=True):
    """What hooks say to a tool call. The host's own policy still applies to one that they allow."""

    kind: Literal["allow", "ask", "deny"] = "allow"
    reason: str = ""

    @classmethod
    def ask(cls, reason: str) -> Self:
        """Send the call to the host's approval, where the user reads the reason."""
        return cls("ask", well_formed(reason))

    @classmethod
    def deny(cls, reason: str) -> Self:
        """Refuse the call, as raising `Refusal` does. The model reads the reason."""
        return cls("deny", well_formed(reason))


class ToolOutput(Struct, frozen=True):
    """The text of a tool's result. Its images stay with the host, and so does all of a result that no hook changes."""

    text: str
    error: bool = False
    masks: tuple[tuple[str, int, str], ...] = ()
    """The pattern, flags and replacement of each call of `mask`."""
    vetted: bool = False
    """Whether a hook gave `with_text` the same text. What it looked for may be in the parts not shown."""

    def with_text(self, text: str) -> Self:
        """Return the result with another text."""
        if text == self.text:
            return msgspec.structs.replace(self, vetted=True)
        return msgspec.structs.replace(self, text=well_formed(text))

    def mask(self, pattern: str | re.Pattern[str], replacement: str = "[masked]") -> Self:
        """Return the result with each match of a regular expression replaced, as by `re.sub`.

        This also reaches what the host keeps of the result besides its text, such as the diff of an edit.
        """
        compiled = re.compile(pattern)
        masks = (*self.masks, (compiled.pattern, compiled.flags, replacement))
        return msgspec.structs.replace(self, text=well_formed(compiled.sub(replacement, self.text)), masks=masks)


class CallOptions(Struct, frozen=True, rename="camel", omit_defaults=True):
    """The part of a model request that a hook may change. DSH starts each request from the one before."""

    provider: Annotated[str, Meta(min_length=1)]
    model: Annotated[str, Meta(min_length=1)]
    max_tokens: Annotated[int, Meta(gt=0)] | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None


class Event(Struct, frozen=True, kw_only=True, rename="camel"):
    """Subclass this and set `name` to define an event. One without a session is heard in the root realm alone."""

    name: ClassVar[str]
    session_id: str = ""

    @classmethod
    def topic(cls) -> str:
        """Return what the log and the trace call this kind of event."""
        return cls.name


class Middleware(Event, Generic[R], frozen=True):
    """An event for `waterfall`: a handler takes `(event, next)` and returns a value of the class `result`."""

    result: ClassVar[type]


class Opening(Middleware[Step], frozen=True, kw_only=True):
    """The last chance to add text before a request. Listen to one of its two subclasses, or to this for both."""

    result = Step
    session: Session
    turn: int = 0
    step: int = 0
    messages: tuple[Message, ...] = ()
    """A new turn's prompt is here, not yet in the log."""
    preamble: str = ""
    """The system prompt and tool schemas, on a session's first step only: afterwards they are in the log."""


class PreStep(Opening, frozen=True):
    """A step begins. Compact before `next`, where the host's own compaction runs, and add text after it."""

    name = "agent/pre-step"


class Retry(Opening, frozen=True):
    """The provider refused a request as too long, the session has been compacted, and the step is tried again."""

    name = "agent/retry"


class Overflow(Event, frozen=True, kw_only=True):
    """The provider has refused a request as too long. If a handler compacts or prunes, the step is tried again."""

    name = "agent/overflow"
    session: Session
    count: int = 1
    """How many times this step has been refused. The host sets no limit, so a handler must."""


class Summarising(Event, frozen=True, kw_only=True):
    """The host wants a summary for a compaction of its own. Return text to take the summariser's place, or None.

    It is sent before the summariser is called, and again with `failure` if that call fails.
    """

    name = "compaction/summarising"
    session: Session
    staying: tuple[int, ...] = ()
    """The seqs of the messages that stay in view."""
    by_command: bool = False
    failure: str = ""


class Summarised(Event, frozen=True, kw_only=True):
    """The summariser has written `text` for the next window. Return another text to go in its place, or None."""

    name = "compaction/summarised"
    session: Session
    text: str


class Request(Middleware[CallOptions], frozen=True, kw_only=True):
    """A model request is being prepared. Listening costs each step one more round trip."""

    name = "agent/request"
    result = CallOptions
    session: Session


class ToolEvent(Middleware[R], frozen=True, kw_only=True):
    """What `BeforeTool` and `AfterTool` have in common."""

    session: Session
    name: str  # type: ignore[misc]
    """The name of the tool."""
    arguments: dict[str, Any]
    """As the model wrote them, so a key may be missing or have any type."""
    call_id: str = ""


class BeforeTool(ToolEvent[Verdict], frozen=True):
    """A tool is about to run. Return `await next()`, return `Verdict.ask(reason)`, or raise `Refusal(reason)`."""

    result = Verdict

    @classmethod
    def topic(cls) -> str:
        """Return DSH's name for the event, since `name` is the tool's."""
        return "tools/pre-execute"


class AfterTool(ToolEvent[ToolOutput], frozen=True):
    """A tool has run, and its result is not logged yet. `await next()` gives the result; return it, or another."""

    result = ToolOutput

    @classmethod
    def topic(cls) -> str:
        """Return DSH's name for the event, since `name` is the tool's."""
        return "tools/post-execute"


class TurnStopping(Event, frozen=True, kw_only=True):
    """The model has answered without a tool call. Return text to keep the turn going, or None to let it end."""

    name = "agent/turn-stopping"
    session: Session
    turn: int = 0
    continued: int = 0
    """How many times hooks have already kept this turn going."""


OpenedAs = Literal["new", "resumed", "fork", "subagent"]


class SessionOpened(Event, frozen=True, kw_only=True):
    """The host has opened a session. Its first step comes after this."""

    name = "agent/created"
    session: Session
    kind: OpenedAs


class SessionEvent(Event, frozen=True, kw_only=True):
    """One logged event, with `data` as in the transcript. After a crash of the child some can come twice."""

    name = "session/event"
    type: str
    seq: int
    time: int = 0
    data: dict[str, Any] = {}
    on_surface: bool = False
    replaces: tuple[int, int] | None = None
    price: int | None = None
    """What the host's own meter charges for this message."""


class CompactionEnd(Event, frozen=True, kw_only=True):
    """An attempt to compact is over. A failed one has an `error`, and opened no new window."""

    name = "compaction/end"
    seq: int
    error: str | None = None


class SessionClosed(Event, frozen=True):
    """The host has let a session go. Forget what you hold for it; it may be resumed later."""

    name = "session/disposed"
