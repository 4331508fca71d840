"""The figures that a report is made of. Times are in epoch milliseconds."""

from collections.abc import Iterable
from typing import Literal

import msgspec

MarkKind = Literal["rollover", "compaction", "failure", "pruning", "reminder", "note"]


class SentRequest(msgspec.Struct, gc=False):
    """One request to the model, with the seq and time of its reply."""

    seq: int
    time: int
    tokens: int
    """All of its input, cached or not."""
    cached: int | None
    """None where the provider said nothing of a cache."""
    output: int
    estimated: bool
    threshold: int | None
    inferred: bool
    """Whether the threshold is taken from DSH's default rule, and not from a budget line."""


class Mark(msgspec.Struct, gc=False):
    """Something that happened between two requests, as the chart marks it."""

    kind: MarkKind
    before: int
    """The index of the next request."""
    time: int
    seq: int | None = None
    text: str = ""


class Window(msgspec.Struct, gc=False):
    """The stretch from one compaction to the next."""

    number: int
    first_seq: int
    last_seq: int
    time: int
    requests: int = 0
    opened_at: int = 0
    """The tokens in its first request."""
    peak: int = 0
    ended_by: MarkKind | None = None
    kept: "Kept | None" = None
    """None for the first window."""


class Kept(msgspec.Struct, gc=False):
    """What a window began with, of all that came before it."""

    seq: int
    """Of its summary."""
    is_brief: bool
    """Whether our brief took the place of a summary."""
    texts: list[str]
    """The summary and the brief. They are dropped for all but the latest windows."""
    messages: int = 0
    """How many earlier messages stayed in view as they were."""
    message_tokens: int = 0


class LargeItem(msgspec.Struct, gc=False):
    """One of the largest messages or results, at the size with which it was first put before the model."""

    tokens: int
    seq: int
    source: str
    about: str
    file: str | None = None
    command: str | None = None


class FileTotal(msgspec.Struct, gc=False):
    """The tokens of all that was read from one file or written to it."""

    path: str
    tokens: int = 0
    reads: int = 0
    changes: int = 0
    unchanged_reads: int = 0
    """Reads that gave the same text as the read of those lines before."""
    unchanged_tokens: int = 0


class Share(msgspec.Struct, gc=False):
    """All the items from one source."""

    source: str
    items: int = 0
    tokens: int = 0


def cache_rate(requests: Iterable[SentRequest]) -> float | None:
    """Return the cached share of the input. It is None if no request reports a cache, which differs from no hits."""
    measured = [request for request in requests if not request.estimated]
    if all(request.cached is None for request in measured):
        return None
    return sum(request.cached or 0 for request in measured) / max(sum(request.tokens for request in measured), 1)


class Waiting(msgspec.Struct):
    """A flag that a session has not taken yet, or has not finished with."""

    session_id: str
    kind: Literal["rollover", "window"]
    state: Literal["waiting", "claimed", "unreadable"]
    since: int
    source: str | None
    window: str | None
    """The size that a window request asks for, as it was typed."""
    path: str


class Status(msgspec.Struct, kw_only=True):
    """A session's main figures. `dsh-hooks status --json` prints it, so its names are public."""

    session_id: str
    title: str
    cwd: str | None
    model: str | None
    updated_at: int
    used: int
    estimated: bool
    window: int | None
    threshold: int | None
    threshold_inferred: bool
    in_view: dict[str, int]
    peak: int
    requests: int
    inherited_requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cache_hit_rate: float | None
    compactions: int
    rollovers: int
    reminders: int
    notes: int
    checkpoint: str | None
    largest: list[LargeItem]
    files: list[FileTotal]
    pins: list[str]
    waiting: list[Waiting]
    warnings: list[str]
