"""The requests of a stored session: the size of each, its threshold, and what had changed since the one before."""

from collections.abc import Iterable
from typing import ClassVar, Literal

import msgspec

from dsh_base import Engine, Limit, Model, Pruning
from dsh_hooks import transcripts as log
from dsh_hooks.measure.threshold import threshold_of
from dsh_hooks.measure.tokens import estimate
from dsh_hooks.measure.usage import Usage
from dsh_hooks.measure.view import Node
from dsh_hooks.transcripts import Item, RequestContext, RequestHeader, UserMessage, WindowLog, recorded_threshold

Change = Literal["model", "tools", "system", "window", "pruning"]
"""What makes a request differ from the one before in more than its end."""

_IN_VIEW_PER_REPLY = 1000
"""`Usage` walks every message in view to take in the provider's count. In a log that never compacts that would take
hours, so with n times this many messages in view it gets the count of only every nth reply."""
_PRUNING = Pruning()
"""A transcript does not record the pruner's settings, so its defaults are taken."""


class SentRequest(msgspec.Struct, gc=False, kw_only=True):
    """One request to the model, with the seq and time of its reply."""

    seq: int
    time: int
    tokens: int
    """All of its input, cached or not."""
    cached: int | None
    """None where the provider said nothing of a cache. For an `estimated` request it is what the cache would hold."""
    output: int
    estimated: bool
    threshold: int | None
    inferred: bool
    """Whether the threshold is taken from DSH's default rule, and not from a budget line."""
    cache_written: int = 0
    provider: str = ""
    model: str = ""
    window: int | None = None
    full_window: int | None = None
    """The model's own window, if a budget line has said that this one is narrowed."""
    fixed: int = 0
    """The system prompt and the tools."""
    standing: int = 0
    """The context that DSH puts back in each new window."""
    grown: int = 0
    """What the work has added since the request before, whatever was compacted or pruned meanwhile."""
    prunable: int = 0
    """The part of that which DSH's pruner would cut."""
    changes: tuple[Change, ...] = ()
    summariser: log.Tokens | None = None
    """The call that summarised the window before, if this request is the first of a window."""


def cache_rate(requests: Iterable[SentRequest]) -> float | None:
    """Return the cached share of the input. It is None if no request reports a cache, which differs from no hits."""
    measured = [request for request in requests if not request.estimated]
    if all(request.cached is None for request in measured):
        return None
    return sum(request.cached or 0 for request in measured) / max(sum(request.tokens for request in measured), 1)


class RequestLog:
    """A fold of a session's requests, its windows and what is in view. It holds no message's text."""

    TYPES: ClassVar[frozenset[str]] = Usage.TYPES | log.types_of(RequestContext, log.CompactionEnded, log.Reopened)

    def __init__(self) -> None:
        self.usage = Usage(estimate)
        self.threshold = LoggedThreshold()
        self.window_log = WindowLog()
        self.requests: list[SentRequest] = []
        self.header = RequestHeader(0, 0, False, None, "", 0, [], "")
        """That of the latest request."""
        self._forked_after = -1
        self._changes: dict[Change, None] = {}
        self._added: list[Node] = []
        self._prunable = 0.0
        self._standing: list[Node] = []
        self._summariser: log.Tokens | None = None
        self._counts_skipped = 0

    def inherited(self, header: log.Header) -> int:
        """Return how many of a fork's requests are its parent's."""
        return sum(request.seq <= max(self._forked_after, header.seed_length - 1) for request in self.requests)

    def add(self, item: Item) -> None:
        """Take in the next item."""
        self.window_log.add(item, self.usage.used)
        self.threshold.add(item)
        if isinstance(item, log.AssistantMessage) and item.on_surface:
            self._take_reply(item)
            return
        self.usage.add(item)
        match item:
            case RequestHeader():
                self._take_header(item)
            case log.Summary(is_brief=False):
                self._summariser = item.tokens
            case log.CompactionEnded(error=""):
                self._changes["window"] = None
                self._standing = [node for node in self.usage.nodes if node.is_put_back]
            case log.SystemMessage():
                self._changes["system"] = None
            case log.ToolResult(replaces=tuple()):
                self._changes["pruning"] = None
            case log.Reopened(inherited=True):
                self._forked_after = item.seq
            case log.ToolResult() | UserMessage() if item.on_surface and not item.replaces:
                self._take_message(item, self.usage.nodes[-1])

    def _take_header(self, new: RequestHeader) -> None:
        old, self.header = self.header, new
        if (old.provider, old.model) != (new.provider, new.model):
            self._changes["model"] = None
        if old.tools != new.tools:
            self._changes["tools"] = None
        if old.system != new.system:
            self._changes["system"] = None

    def _take_message(self, message: log.ToolResult | UserMessage, node: Node) -> None:
        if isinstance(message, log.ToolResult):
            if (length := len(message.text)) > _PRUNING.threshold_chars:
                self._prunable += node.tokens * (1 - (_PRUNING.head_chars + _PRUNING.tail_chars) / length)
        elif message.author in ("standing", "hooks"):
            self._standing += [node] * node.is_put_back
            if "window" in self._changes:  # it is part of how the window opened, and not of the work
                return
        self._added.append(node)

    def _take_reply(self, reply: log.AssistantMessage) -> None:
        usage, counted = self.usage, reply.tokens
        tokens = counted.prompt or usage.used
        self._counts_skipped += 1
        if self._counts_skipped * _IN_VIEW_PER_REPLY >= len(usage.nodes):
            self._counts_skipped = 0
            usage.add(reply)
        else:
            usage.add(msgspec.structs.replace(reply, usage={"outputTokens": counted.output}))
        grown = tokens - (self.requests[-1].tokens if self.requests else 0)
        if self._changes.keys() & {"window", "pruning"}:
            grown = round(sum(node.tokens for node in self._added))
        cached = counted.cached
        if not (counted.prompt or self._changes) and self.requests and self.requests[-1].cached is not None:
            cached = min(tokens, self.requests[-1].tokens)  # as for a reply that was stopped before its count came
        request = SentRequest(
            seq=reply.seq,
            time=reply.time,
            tokens=tokens,
            cached=cached,
            output=counted.output,
            estimated=not counted.prompt,
            threshold=self.threshold.for_next_request(),
            inferred=self.threshold.inferred,
            cache_written=counted.cache_written,
            provider=self.header.provider[:200],
            model=self.threshold.model or "",
            window=self.threshold.window,
            full_window=self.threshold.full_window,
            fixed=usage.fixed,
            standing=round(sum(node.tokens for node in self._standing)),
            grown=grown,
            prunable=round(self._prunable),
            changes=tuple(self._changes),
            summariser=self._summariser,
        )
        self.requests.append(request)
        self._changes, self._added, self._prunable, self._summariser = {}, [usage.nodes[-1]], 0.0, None


class LoggedThreshold:
    """Follows the model, the window and the threshold through a transcript.

    A transcript logs each request's window, but not the engine's settings. Our budget lines record the true threshold.
    Without one it is inferred from DSH's default rule.
    """

    def __init__(self) -> None:
        self.model: str | None = None
        self.window: int | None = None
        self.full_window: int | None = None
        self.inferred = False
        self._tokens: int | None = None
        self._max_tokens = 0
        self._widest: dict[str | None, int] = {}
        self._recorded: int | None = None
        self._settings: object = None

    def add(self, item: Item) -> None:
        """Take in the next item."""
        if isinstance(item, RequestHeader):
            self.model = item.model[:200] or None
            self._max_tokens = _plausible(item.max_tokens)
        elif isinstance(item, RequestContext):
            self.model = item.model[:200] or None
            self.window = _plausible(item.window) or None
            self._widest[self.model] = max(self.window or 0, self._widest.get(self.model, 0))
        elif isinstance(item, UserMessage) and (recorded := recorded_threshold(item)):
            self._recorded = recorded
            self.full_window = max(each.figures.get("full", 0) for each in log.own_sections(item)) or None

    def for_next_request(self) -> int | None:
        """Return the threshold after the items so far. A recorded one holds until the model or its window changes."""
        settings = (self.model, self.window, self._max_tokens)
        if self._recorded or settings != self._settings:
            self._tokens = self._recorded or self._infer()
            self.inferred = not self._recorded and self.window is not None
        self._recorded = None
        self._settings = settings
        return self._tokens

    def _infer(self) -> int | None:
        """Apply DSH's default rule. A window counts as narrowed if the same model has had a larger one."""
        if self.window is None:
            return None
        model = Model("", "", self._widest.get(self.model, self.window), self._max_tokens)
        limit = Limit(self.window, self._max_tokens)
        usual = threshold_of(model, Engine(), limit)
        # Where DSH's default headroom does not fit in the window, whoever ran the session had lowered it.
        return (usual if usual.host_point else threshold_of(model, Engine(headroom_tokens=0), limit)).tokens


def _plausible(count: int) -> int:
    return count if 0 < count < 2**53 else 0
