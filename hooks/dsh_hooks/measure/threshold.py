"""Decides the size at which a session is compacted, and says how far the session is from it.

`threshold_of` is the one place that decides it. `fit_to_model` first corrects the figures of a model that would waste
its window. docs/budget.md has the same rules in words.
"""

from math import ceil
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_base import Engine, Limit, Model

Cause = Literal["host", "window", "model", "refused"]

LARGEST_BRIEF_ROOM = 40_000
_LEAST_BRIEF_ROOM = 3_000
_BRIEF_SHARE = 0.13

BANDS = 10
HOST_CHARS_PER_TOKEN = 4
_BAND_WITHOUT_WINDOW = 50_000
_MOST_RESERVED = 0.9
"""A provider cannot hold back a reply cap above this share of the window, or hardly any request would fit."""
_HUGE_CAP = 0.4
"""A reply cap above this share of the window is lowered. DeepSeek's largest, 384K in a million, is just below it."""
_DEFAULT_HEADROOM = Engine().headroom_tokens
_LEAST_FREED = 1 / 3
"""The share of the threshold that a compaction must free, since the summary and the brief take some of it back."""
_SUMMARY_INSTRUCTION = 1024
"""Room for what DSH adds to the conversation when it asks the summariser."""
_MOST_FIXED = 0.75
"""If the system prompt and the tools take more of the threshold than this, a brief and one result fill the rest."""

# `llm-pi-ai` caps a reply at the window, less its own estimate of the prompt, less a reserve.
_ADAPTER_CHARS_PER_TOKEN = 3.5
_ADAPTER_RESERVE = 4096
# We keep this share of the window for the reply, but no more than is ample.
_LEAST_REPLY_SHARE = 1 / 8
_AMPLE_REPLY = 16_384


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
    cause: Cause = "model"
    """What sets `tokens`: the host's rule, the chosen window, the model's limit less its reply, or a refusal."""
    host_point: int | None = None
    """The size at which the host compacts by itself, if it does."""
    compacts: bool = False
    """Whether anything compacts the session at `tokens`."""
    by_characters: int | None = None
    """A second limit, on the host's own count of characters, if the host or the model's adapter goes by that."""
    limit: int | None = None
    """The largest prompt that still gets a real reply, whoever compacts and wherever."""

    @property
    def narrowed(self) -> bool:
        """Whether a window smaller than the model's has been chosen."""
        return self.window != self.base


def threshold_of(
    model: Model | None,
    engine: Engine | None,
    limit: Limit | None = None,
    *,
    fixed: int = 0,
    guarded: bool = True,
    ceiling: int | None = None,
) -> Threshold:
    """Find which limit a session meets first: the chosen window, the host's rule, the model's, or the provider's.

    `fixed` is the size of the system prompt and the tools. `guarded` says that a hook compacts where the host does not.
    `ceiling` is a size to stay under, because the provider has refused a larger request.
    """
    if model is None or not model.window:
        cap = model.max_tokens if model else 0
        if ceiling is None:
            return Threshold(max_tokens=cap)
        return Threshold(None, None, cap, ceiling, "refused", compacts=guarded and engine is not None, limit=ceiling)

    base = model.window
    narrow = limit.narrow(model) if limit else model
    window = narrow.window or base
    reply = narrow.max_tokens
    automatic = engine if engine and engine.automatic else None
    by_hook = guarded and engine is not None and bool(automatic or window < base or ceiling)
    by_host = (
        _host_threshold(automatic, base, reply, fixed) if automatic and (not limit or limit.host_compacts) else None
    )
    by_adapter = _adapter_threshold(base, reply) if model.shrinks_cap else None

    by_model = base - reply if reply <= base * _MOST_RESERVED else base
    largest = min(filter(None, (by_model, by_adapter, ceiling)))
    if automatic and by_hook:
        by_model = min(by_model, int(base * automatic.threshold_ratio))
    candidates: list[tuple[int | None, Cause]] = [
        (window if window < base else None, "window"),
        (by_host, "host") if by_host else (by_model, "model"),
        (by_adapter if by_hook or not by_host else None, "model"),
        (ceiling if by_hook or not by_host else None, "refused"),
    ]
    tokens, cause = min(((size, cause) for size, cause in candidates if size), key=lambda each: each[0])
    by_characters = min(filter(None, (by_host, by_adapter)), default=None)
    return Threshold(window, base, reply, tokens, cause, by_host, cause == "host" or by_hook, by_characters, largest)


def fit_to_model(
    limit: Limit,
    model: Model | None,
    engine: Engine | None,
    *,
    lower_cap: int,
    fixed: int = 0,
    guarded: bool = True,
    was_refused: bool = False,
) -> Limit:
    """Return a session's limit, changed where the model's own figures would waste its window.

    A huge reply cap is lowered to `lower_cap`. Where DSH's rule is then still of no use, DSH is told to leave
    compacting to the guard, and the summariser's cap is lowered to what is free at its threshold. Once the provider
    has refused a request, only the cap of a step is known to fit, so the summariser gets no more than that.
    """
    if model is None or not (base := model.window):
        return limit
    if limit.narrow(model).max_tokens > max(base * _HUGE_CAP, lower_cap):
        limit = replace(limit, max_tokens=lower_cap, always_caps=True)
    if guarded and engine and engine.automatic and _is_cramped(engine, base, limit.narrow(model).max_tokens, fixed):
        limit = replace(limit, host_compacts=False)
        free = base - (threshold_of(model, engine, limit).tokens or 0)
        limit = replace(limit, summary_tokens=max(free - _SUMMARY_INSTRUCTION, _SUMMARY_INSTRUCTION))
    if was_refused and (reply := limit.narrow(model).max_tokens):
        limit = replace(limit, summary_tokens=min(reply, limit.summary_tokens or reply))
    return limit


def _host_rule(engine: Engine, window: int, reply: int) -> tuple[int, int]:
    """Return the size at which DSH's settings say to compact, and the size of the tail that it then retains."""
    tokens = int(min(window * engine.threshold_ratio, window - reply - engine.headroom_tokens))
    tail = int((window - reply) * engine.retain_ratio) if engine.retain_tokens is None else engine.retain_tokens
    return tokens, max(tail, 0)


def _host_threshold(engine: Engine, window: int, reply: int, fixed: int) -> int | None:
    """Apply DSH's rule, or return None where DSH gives up because the tail that it retains fills its threshold.

    DSH also has nothing to compact until the messages outgrow that tail. That size is rounded up, to hold it steady.
    """
    tokens, tail = _host_rule(engine, window, reply)
    if tokens <= tail:
        return None
    return tokens if tokens >= fixed + tail else ceil((fixed + tail) / 1000) * 1000


def _is_cramped(engine: Engine, window: int, reply: int, fixed: int) -> bool:
    """Return whether DSH would never compact, or would do it far too soon because of its default headroom.

    That headroom suits a large window. In a small one it is more than the threshold, or leaves so little above the
    retained tail that one compaction follows another. A headroom or a ratio that the user has set is left to apply.
    """
    tokens, tail = _host_rule(engine, window, reply)
    if tokens <= tail:
        return True
    is_set_by_default_headroom = engine.headroom_tokens == _DEFAULT_HEADROOM == window - reply - tokens
    return is_set_by_default_headroom and (tokens < _DEFAULT_HEADROOM or tokens - fixed - tail < tokens * _LEAST_FREED)


def _adapter_threshold(window: int, reply: int) -> int:
    """Return the size, by DSH's count of characters, up to which `llm-pi-ai` leaves room for a real reply.

    Past it the adapter lowers the cap step by step, down to one token, and the provider never refuses a request.
    """
    least_reply = min(int(window * _LEAST_REPLY_SHARE), _AMPLE_REPLY, reply or window)
    return max(int((window - _ADAPTER_RESERVE - least_reply) * _ADAPTER_CHARS_PER_TOKEN / HOST_CHARS_PER_TOKEN), 1)


def brief_room(threshold: int) -> int:
    """Return the tokens that a brief may usually take, in a session with this threshold."""
    return min(max(int(threshold * _BRIEF_SHARE), _LEAST_BRIEF_ROOM), LARGEST_BRIEF_ROOM)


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
    def room(self) -> int | None:
        """The tokens left before the threshold, which are negative past it."""
        if self.threshold.tokens is None:
            return None
        room = self.threshold.tokens - self.used
        return min(room, self.threshold.by_characters - self.host_count) if self.threshold.by_characters else room

    @property
    def is_too_small(self) -> bool:
        """Whether the system prompt and the tools leave too little of the window to work in."""
        return self.threshold.tokens is not None and self.fixed > self.threshold.tokens * _MOST_FIXED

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
