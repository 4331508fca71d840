"""Finds the requests that paid again for text which the provider had already been sent, and says why."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from dsh_hooks.measure import SentRequest

_LEAST_MISS = 1_024
"""A provider caches in blocks, so the end of every request is missed."""
_LONG_PAUSE_MINUTES = 5
"""The shortest time for which a provider keeps its cache."""
_CAUSES = {
    "model": "a change of model",
    "tools": "a change of tools",
    "system": "a change of the system prompt",
    "window": "a new window",
    "pruning": "pruning",
}
"""In the order in which they break a request's prefix. The first that happened is named."""


class CacheMiss(Struct):
    """A request with fewer cached tokens than the one before it had sent."""

    tokens: int
    seq: int
    time: int
    cause: str | None
    """A key of `_CAUSES`, "pause", or None where the log shows none."""
    about: str


def missed_by(request: SentRequest, earlier: SentRequest) -> int:
    """Return the tokens that a request did not get from the cache, of those that it could have."""
    missed = min(request.tokens, earlier.tokens) - (request.cached or 0)
    return missed if missed >= _LEAST_MISS and not (request.estimated or earlier.estimated) else 0


def cache_misses(requests: Sequence[SentRequest]) -> list[CacheMiss]:
    """List a session's misses, the largest first. There are none with a provider that reports no cache."""
    caching = {(each.provider, each.model) for each in requests if each.cached is not None}
    misses = [
        CacheMiss(tokens, request.seq, request.time, *_cause(request, earlier))
        for earlier, request in pairwise(requests)
        if (request.provider, request.model) in caching and (tokens := missed_by(request, earlier))
    ]
    return sorted(misses, key=lambda miss: -miss.tokens)


def _cause(request: SentRequest, earlier: SentRequest) -> tuple[str | None, str]:
    if changed := [cause for cause in _CAUSES.items() if cause[0] in request.changes]:
        return changed[0]
    if (minutes := (request.time - earlier.time) // 60_000) >= _LONG_PAUSE_MINUTES:
        return "pause", f"a pause of {f'{minutes // 60:,} hours' if minutes >= 120 else f'{minutes} minutes'}"
    return None, "the log shows no cause"
