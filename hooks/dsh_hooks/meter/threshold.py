"""Where a session will really compact, and how far it is from there."""

from typing import Literal

from msgspec import Struct

from dsh_realms import Engine, Limit, Model

BANDS = 10
_BAND_WITHOUT_WINDOW = 50_000


class Threshold(Struct, frozen=True):
    """All but `max_tokens` are None while the model's window is unknown."""

    window: int | None = None
    """The chosen window, or else the model's."""
    base: int | None = None
    max_tokens: int = 0
    point: int | None = None
    """The prompt size at which the session compacts or, if nothing compacts it, is full."""
    cause: Literal["host", "window", "model"] = "model"
    """What sets the point: the host's own rule, the chosen window, or the model's limit less its reply."""
    host_point: int | None = None
    """Where the host compacts by itself, if it does."""
    compacts: bool = False

    @property
    def narrowed(self) -> bool:
        return self.window != self.base


def threshold_of(model: Model | None, engine: Engine | None, limit: Limit | None = None) -> Threshold:
    """A limit counts only while it is below the model's window, which can change under it."""
    if model is None or not model.window:
        return Threshold(max_tokens=model.max_tokens if model else 0)
    base, window, reply = model.window, model.window, model.max_tokens
    if limit and limit.window < base:
        window, reply = limit.window, min(reply, limit.max_tokens)
    host_point = None
    if engine and engine.automatic:
        host_point = int(min(base * engine.threshold_ratio, base - reply - engine.headroom_tokens))
    if host_point is not None and host_point <= 0:  # DSH gives up on such settings
        host_point = None
    real = base - reply if reply < base else base
    cause: Literal["host", "window", "model"]
    if window < base and window <= (host_point or real):
        point, cause = window, "window"
    else:
        point, cause = (host_point, "host") if host_point else (real, "model")
    compacts = host_point is not None or (engine is not None and window < base)
    return Threshold(window, base, reply, point, cause, host_point, compacts)


def reminder_line(point: int, remaining_pct: float) -> int:
    return point - int(point * remaining_pct / 100)


class Reading(Struct, frozen=True):
    """A session's figures for its next request."""

    used: int
    estimated: bool
    """The provider has reported no usage for the latest request."""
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
        """Tokens left to the point; negative past it."""
        point, host_point = self.threshold.point, self.threshold.host_point
        if point is None:
            return None
        return min(point - self.used, host_point - self.host_count) if host_point else point - self.used

    @property
    def band(self) -> int:
        """Tenths of the way to the point. With an unknown window there is no way, so steps of a fixed size."""
        point, room = self.threshold.point, self.room
        if point is None or room is None:
            return self.used // _BAND_WITHOUT_WINDOW
        return min((point - room) * BANDS // point, BANDS)

    def is_past_reminder(self, remaining_pct: float) -> bool:
        point, room = self.threshold.point, self.room
        return point is not None and room is not None and point - room >= reminder_line(point, remaining_pct)
