"""Works out the size at which a session is compacted, and how far the session is from it."""

from math import ceil
from typing import Literal

from msgspec import Struct

from dsh_realms import Engine, Limit, Model

BANDS = 10
_BAND_WITHOUT_WINDOW = 50_000
_MOST_RESERVED = 0.9
"""A provider cannot hold back a reply cap above this share of the window, or hardly any request would fit."""


class Threshold(Struct, frozen=True):
    """The limits of a session's requests. The sizes are None while the model's window is unknown."""

    window: int | None = None
    """The chosen window, or else the model's."""
    base: int | None = None
    """The model's own window."""
    max_tokens: int = 0
    """The cap on a reply."""
    tokens: int | None = None
    """The prompt size at which the session is compacted or, if nothing compacts it, is full."""
    cause: Literal["host", "window", "model"] = "model"
    """What sets `tokens`: the host's own rule, the chosen window, or the model's limit less its reply."""
    host_point: int | None = None
    """The size at which the host compacts by itself, if it does."""
    compacts: bool = False
    """Whether anything compacts the session at `tokens`."""

    @property
    def point(self) -> int | None:
        """Another name for `tokens`, which released programs use."""
        return self.tokens

    @property
    def narrowed(self) -> bool:
        """Whether a window smaller than the model's has been chosen."""
        return self.window != self.base


def threshold_of(
    model: Model | None, engine: Engine | None, limit: Limit | None = None, *, fixed: int = 0, guarded: bool = True
) -> Threshold:
    """Find which limit a session meets first: the host's rule, the chosen window or the model's.

    `fixed` is the size of the system prompt and the tools. `guarded` says that a hook compacts where the host does not.
    """
    if model is None or not model.window:
        return Threshold(max_tokens=model.max_tokens if model else 0)
    base = model.window
    narrow = limit.narrow(model) if limit else model
    window = narrow.window or base
    reply = narrow.max_tokens
    by_host = _host_threshold(engine, base, reply, fixed) if engine and engine.automatic else None
    by_hook = guarded and engine is not None and (engine.automatic or window < base)
    tokens = by_host or (base - reply if reply <= base * _MOST_RESERVED else base)
    if window < base and window <= tokens:
        return Threshold(window, base, reply, window, "window", by_host, by_hook)
    return Threshold(window, base, reply, tokens, "host" if by_host else "model", by_host, bool(by_host) or by_hook)


def _host_threshold(engine: Engine, window: int, reply: int, fixed: int) -> int | None:
    """Apply DSH's rule, or return None where DSH gives up because the tail that it retains fills its threshold.

    DSH also has nothing to compact until the messages outgrow that tail. That size is rounded up, to hold it steady.
    """
    tokens = int(min(window * engine.threshold_ratio, window - reply - engine.headroom_tokens))
    tail = int((window - reply) * engine.retain_ratio) if engine.retain_tokens is None else engine.retain_tokens
    if tokens <= max(tail, 0):
        return None
    return tokens if tokens >= fixed + tail else ceil((fixed + tail) / 1000) * 1000


def reminder_line(threshold: int, remaining_pct: float) -> int:
    """Return the size from which on no more than that percentage of the threshold is free."""
    return threshold - int(threshold * remaining_pct / 100)


class Reading(Struct, frozen=True):
    """A session's figures for its next request."""

    used: int
    estimated: bool
    """Whether the provider left out its count of the latest request."""
    threshold: Threshold
    compactions: int = 0
    fixed: int = 0
    """The part of `used` that no compaction frees: the system prompt and the tool schemas."""
    host_count: int = 0
    """The host's own count by characters. It goes by that where it is above the provider's, as on padded text."""

    @property
    def allowance(self) -> Threshold:
        """Another name for `threshold`, which released programs use."""
        return self.threshold

    @property
    def room(self) -> int | None:
        """The tokens left before the threshold, which are negative past it."""
        if self.threshold.tokens is None:
            return None
        room = self.threshold.tokens - self.used
        return min(room, self.threshold.host_point - self.host_count) if self.threshold.host_point else room

    @property
    def band(self) -> int:
        """How many tenths of the threshold are used. With an unknown window, how many steps of a fixed size."""
        tokens = self.threshold.tokens
        if tokens is None:
            return self.used // _BAND_WITHOUT_WINDOW
        return min((tokens - (self.room or 0)) * BANDS // tokens, BANDS)

    def is_past_reminder(self, remaining_pct: float) -> bool:
        """Return whether no more than that percentage of the threshold is free."""
        tokens = self.threshold.tokens
        return tokens is not None and tokens - (self.room or 0) >= reminder_line(tokens, remaining_pct)
