"""Totals the tokens of one session, in slots that each have one price."""

from bisect import bisect_left
from typing import ClassVar

from msgspec import Struct

from dsh_hooks import transcripts as log
from dsh_hooks.notebook import Mention, Mentions

_QUARTER_HOUR = 15 * 60 * 1000
"""Every time zone's midnight falls on a quarter of an hour, so stored totals can be split into any zone's days."""
TIERS = (0, 32_000, 100_000, 128_000, 200_000, 256_000, 272_000, 512_000, 524_288)
"""The sizes above which some provider charges more for a whole request."""


def tier_of(size: int) -> int:
    """Return the largest of `TIERS` that a request's size is above."""
    return TIERS[max(bisect_left(TIERS, size) - 1, 0)]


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
    """What a session spent at one price: on one model, within one quarter of an hour and one tier of size."""

    time: int
    """Of its latest call."""
    provider: str
    model: str
    tier: int
    requests: Spent
    summariser: Spent
    estimated: int = 0
    """How many of the requests have no count from the provider."""
    windows: int = 0
    """How many of the requests were the first of a window."""


def slot_for(slots: list[Slot], time: int, provider: str, model: str, size: int) -> Slot:
    """Return the slot in which to count a call. It is the last of `slots`, or a new one that is added to them."""
    last, tier = slots[-1] if slots else None, tier_of(size)
    is_alike = last and (last.provider, last.model, last.tier) == (provider, model, tier)
    if not (last and is_alike and last.time // _QUARTER_HOUR == time // _QUARTER_HOUR):
        slots.append(last := Slot(time, provider, model, tier, Spent(), Spent()))
    last.time = time
    return last


class Tally(Struct):
    """A fold of what a session spent itself. The part that a fork inherited is left to its parent."""

    TYPES: ClassVar[frozenset[str]] = Mentions.TYPES | log.types_of(
        log.AssistantMessage,
        log.Summary,
        log.CompactionEnded,
        log.RequestHeader,
        log.RequestContext,
        log.Titled,
        log.Reopened,
    )

    header: log.Header
    title: str = ""
    provider: str = ""
    model: str = ""
    updated_at: int = 0
    """When a message was last logged, which a copy of the file does not change."""
    slots: list[Slot] = []
    mentions: list[Mention] = []
    """The handoffs that its messages quote."""
    uncounted: dict[int, int] = {}
    """The index of a slot, by the seq of each reply in it whose input has yet to be estimated."""
    window_is_counted: bool = False

    def add(self, item: log.Item) -> None:
        """Take in the next item."""
        match item:
            case log.RequestHeader():
                self.provider, self.model = item.provider[:200], item.model[:200]
            case log.RequestContext():
                self.model = item.model[:200]
            case log.Titled():
                self.title = item.title[:200]
            case _ if item.seq < self.header.seed_length:
                pass
            case log.AssistantMessage(on_surface=True):
                self._take_reply(item)
            case log.Summary(is_brief=False):
                route = item.provider[:200] or self.provider, item.model[:200] or self.model
                slot_for(self.slots, item.time, *route, item.tokens.prompt).summariser.add(item.tokens)
            case log.CompactionEnded(error=""):
                self.window_is_counted = False
            case log.UserMessage():
                self.updated_at = item.time
                quoted = Mentions()
                quoted.add(item)
                self.mentions += quoted.found
            case log.Reopened(inherited=True):
                self.slots, self.mentions, self.uncounted, self.window_is_counted = [], [], {}, False

    def _take_reply(self, reply: log.AssistantMessage) -> None:
        tokens = reply.tokens
        slot = slot_for(self.slots, reply.time, self.provider, self.model, tokens.prompt)
        slot.requests.add(tokens)
        slot.windows += not self.window_is_counted
        self.updated_at, self.window_is_counted = reply.time, True
        if not tokens.prompt:
            slot.estimated += 1
            self.uncounted[reply.seq] = len(self.slots) - 1
