"""Totals the tokens of one session, by model and by quarter of an hour."""

from typing import ClassVar

from msgspec import Struct
from msgspec.structs import astuple

from dsh_hooks import transcripts as log
from dsh_hooks.notebook import Mention, Mentions

_QUARTER_HOUR = 15 * 60 * 1000
"""Every time zone's midnight falls on a quarter of an hour, so stored totals can be split into any zone's days."""


class Spent(Struct, gc=False, array_like=True):
    """The tokens of some calls to a model."""

    calls: int = 0
    input: int = 0
    """All of the input, cached or not."""
    cached: int = 0
    cache_written: int = 0
    output: int = 0

    def add(self, tokens: log.Tokens) -> None:
        """Count one more call."""
        self.calls += 1
        self.input += tokens.prompt
        self.cached += tokens.cached or 0
        self.cache_written += tokens.cache_written
        self.output += tokens.output


class Slot(Struct, gc=False, array_like=True):
    """What a session spent on one model within one quarter of an hour."""

    time: int
    """Of its latest call."""
    model: str
    requests: Spent
    summariser: Spent
    estimated: int = 0
    """How many of the requests have no count from the provider."""


class Tally(Struct):
    """A fold of what a session spent itself. The part that a fork inherited is left to its parent."""

    TYPES: ClassVar[frozenset[str]] = Mentions.TYPES | log.types_of(
        log.AssistantMessage, log.Summary, log.RequestHeader, log.RequestContext, log.Titled, log.Reopened
    )

    header: log.Header
    title: str = ""
    model: str = ""
    slots: list[Slot] = []
    mentions: list[Mention] = []
    """The handoffs that its messages quote."""
    uncounted: dict[int, int] = {}
    """The index of a slot, by the seq of each reply in it whose input has yet to be estimated."""

    def add(self, item: log.Item) -> None:
        """Take in the next item."""
        match item:
            case log.RequestHeader() | log.RequestContext():
                self.model = item.model[:200]
            case log.Titled():
                self.title = item.title[:200]
            case _ if item.seq < self.header.seed_length:
                pass
            case log.AssistantMessage(on_surface=True):
                self._take_reply(item)
            case log.Summary(is_brief=False):
                self._slot(item.time, item.model[:200] or self.model).summariser.add(item.tokens)
            case log.UserMessage():
                quoted = Mentions()
                quoted.add(item)
                self.mentions += quoted.found
            case log.Reopened(inherited=True):
                self.slots = []
                self.mentions = []
                self.uncounted = {}

    def requests(self) -> Spent:
        """Return the sum of its requests."""
        return Spent(*map(sum, zip(*(astuple(slot.requests) for slot in self.slots), strict=True)))

    def _take_reply(self, reply: log.AssistantMessage) -> None:
        tokens = reply.tokens
        slot = self._slot(reply.time, self.model)
        slot.requests.add(tokens)
        if not tokens.prompt:
            slot.estimated += 1
            self.uncounted[reply.seq] = len(self.slots) - 1

    def _slot(self, time: int, model: str) -> Slot:
        last = self.slots[-1] if self.slots else None
        if not last or last.model != model or last.time // _QUARTER_HOUR != time // _QUARTER_HOUR:
            self.slots.append(last := Slot(time, model, Spent(), Spent()))
        last.time = time
        return last
