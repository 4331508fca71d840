"""Replays the sizes of a session's requests under another window. docs/costs.md has the method in words."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import mean
from typing import Literal, NamedTuple

from dsh_base import Engine, Limit, Model
from dsh_hooks.costs.misses import missed_by
from dsh_hooks.costs.prices import Prices
from dsh_hooks.costs.published import PriceList
from dsh_hooks.costs.rows import EVERYTHING, Row, Selection
from dsh_hooks.costs.tally import Slot, slot_for
from dsh_hooks.measure import RequestLog, SentRequest, brief_room, fit_to_model, threshold_of
from dsh_hooks.transcripts import Header, Tokens

WindowSize = int | Literal["full"]

_USUAL_FULL_WINDOW = 1_000_000
"""DSH's default, for a model that is not listed and has only run narrowed."""
_USUAL_SUMMARY = 1_500
_SUMMARY_INSTRUCTION = 400
_FULL_ENOUGH = 0.6
"""A window that closed below this share of its threshold did not close for its size, and would close in any case."""


class WindowRow(Row, kw_only=True):
    """The totals that one window would have given."""

    window: WindowSize


class Comparison:
    """Totals what sessions would have cost under each of some windows. It keeps nothing else of them."""

    def __init__(
        self, windows: Sequence[WindowSize], prices: Prices, selection: Selection = EVERYTHING, *, summarises: bool
    ) -> None:
        """`summarises` says whether a window that fills up calls the summariser, where a session does not show it."""
        self.rows = [WindowRow(key=str(window), window=window) for window in windows]
        self._prices = prices
        self._selection = selection
        self._summarises = summarises

    def add(self, log: RequestLog, header: Header) -> None:
        """Count one session, without the requests that it inherited."""
        replay, inherited = Replay(log, self._prices.listed, summarises=self._summarises), log.inherited(header)
        for row in self.rows:
            for slot in filter(self._selection.covers, replay.slots(row.window, inherited)):
                row.add(slot, self._prices.of(slot))

    def cheapest(self) -> list[WindowRow]:
        """List the rows that cost least. It is empty unless every model has a price."""
        if any(row.cost is None or row.unpriced_models for row in self.rows):
            return []
        least = min(row.cost or 0 for row in self.rows)
        return [row for row in self.rows if (row.cost or 0) - least < 1e-9]


class _Habit(NamedTuple):
    """How a session's windows close when they fill up."""

    share: float
    """Of the threshold."""
    summary: int
    """The tokens that the summariser writes, or 0 if it is not called."""
    brief_fill: float
    """The share of its room that the brief takes."""
    takes_a_step: bool
    """Whether the model spends a request on asking for the new window."""


class _Bounds(NamedTuple):
    """What holds for a model's requests under the window in question."""

    window: int
    threshold: int
    host_tail: int | None
    """What DSH retains, if it is DSH's own rule that compacts. DSH then prunes first."""


class _ModelCall(NamedTuple):
    """A call to the model, at the time of a logged request."""

    at: SentRequest
    tokens: Tokens
    kind: Literal["step", "first", "summary"]


class Replay:
    """One session, with what its own windows show of its habits."""

    def __init__(self, log: RequestLog, listed: PriceList, *, summarises: bool) -> None:
        self._requests = requests = log.requests
        self._listed = listed
        self._has_cache = any(each.cached for each in requests)
        asked = {each.number for each in log.window_log.windows if each.why == "model"}
        self._filled: dict[int, bool] = {}
        """By the seq of its first request, each window that followed a full one, and whether the model asked for it."""
        habits = []
        for earlier, request in pairwise(requests):
            closed_at, threshold = earlier.tokens + request.grown, earlier.threshold
            if "window" in request.changes and threshold and closed_at >= threshold * _FULL_ENOUGH:
                self._filled[request.seq] = was_asked = log.window_log.number_at(request.seq) in asked
                summary = (request.summariser.output or _USUAL_SUMMARY) if request.summariser else 0
                brief = request.tokens - request.fixed - request.standing - request.grown - summary
                share = min(earlier.tokens / threshold, 1) if was_asked else 1
                habits.append(_Habit(share, summary, min(max(brief / brief_room(threshold), 0), 1), was_asked))
        self._habit = _usual(habits) if habits else _Habit(1, _USUAL_SUMMARY * summarises, 1, False)

    def bounds(self, window: WindowSize) -> dict[tuple[str, str], _Bounds]:
        """Return what holds under a window for each of the session's models, by provider and name."""
        models = {(each.provider, each.model) for each in self._requests}
        return {model: _bounds_of(window, *model, self._requests, self._listed) for model in models}

    def slots(self, window: WindowSize, skipped: int) -> list[Slot]:
        """Total the calls under a window, from the logged request with the index `skipped` on."""
        bounds = self.bounds(window)
        is_as_it_ran = all(each.window == bounds[each.provider, each.model].window for each in self._requests)
        own = {request.seq for request in self._requests[skipped:]}
        slots: list[Slot] = []
        for at, tokens, kind in self._logged() if is_as_it_ran else self.calls(bounds):
            if at.seq in own:
                slot = slot_for(slots, at.time, at.provider, at.model, tokens.prompt)
                (slot.summariser if kind == "summary" else slot.requests).add(tokens)
                slot.estimated += at.estimated and kind != "summary"
                slot.windows += kind == "first"
        if slots and slots[0].requests.calls and not slots[0].windows:
            slots[0].windows = 1  # a fork goes on in its parent's window
        return slots

    def _logged(self) -> Iterator[_ModelCall]:
        for each in self._requests:
            if each.summariser:
                yield _ModelCall(each, each.summariser, "summary")
            is_first = "window" in each.changes or each is self._requests[0]
            tokens = Tokens(each.tokens, each.cached, each.output, each.cache_written)
            yield _ModelCall(each, tokens, "first" if is_first else "step")

    def calls(self, bounds: Mapping[tuple[str, str], _Bounds]) -> Iterator[_ModelCall]:
        """Yield the calls that the session would have made, had the same work come in the same steps."""
        habit, requests = self._habit, self._requests
        size = sent = prunable = 0
        for index, request in enumerate(requests):
            if index + 1 < len(requests) and self._filled.get(requests[index + 1].seq):
                size += request.grown  # its reply only asked for a window that does not open here
                continue
            _, threshold, host_tail = bounds[request.provider, request.model]
            size, prunable = size + request.grown, prunable + request.prunable
            new = size - sent if "window" in request.changes or "pruning" in request.changes else 0
            cached = self._cached(request, requests[index - 1] if index else None, size, new)
            is_forced = "window" in request.changes and request.seq not in self._filled
            if host_tail is not None and size >= threshold and prunable:
                size, prunable, cached = size - prunable, 0, min(cached, request.fixed)
            opening = request.tokens if is_forced else self._opening(request, threshold, host_tail)
            opens = bool(index) and (is_forced or size >= threshold * habit.share) and opening < size
            if opens and not is_forced and habit.takes_a_step:
                yield self._call(request, size, cached, _USUAL_SUMMARY, "step")
                opening -= request.grown
            summary = (request.summariser.output if request.summariser else 0) if is_forced else habit.summary
            if opens and summary:
                seen = max(sent - (host_tail or 0), request.fixed)
                yield self._call(request, seen + _SUMMARY_INSTRUCTION, min(cached, seen), summary, "summary")
            if opens:
                size, prunable, cached = opening, 0, min(cached, request.fixed)
            yield self._call(request, size, cached, request.output, "first" if opens or not index else "step")
            sent = size

    def _opening(self, request: SentRequest, threshold: int, host_tail: int | None) -> int:
        """Return the size of the first request of a window that follows a full one."""
        habit = self._habit
        staying = max(request.grown, host_tail or 0) if habit.summary else request.grown
        brief = round(habit.brief_fill * brief_room(threshold))
        return request.fixed + request.standing + habit.summary + brief + staying

    def _cached(self, request: SentRequest, earlier: SentRequest | None, size: int, new: int) -> int:
        """Return what the cache would have held. A miss that no new window or pruning caused happens again."""
        if new:
            return size - new if self._has_cache else 0
        if earlier is None or request.estimated or missed_by(request, earlier):
            return min(request.cached or 0, size * (request.cached or 0) // max(request.tokens, 1))
        return size - (request.tokens - (request.cached or 0))

    def _call(
        self, at: SentRequest, size: int, cached: int, output: int, kind: Literal["step", "first", "summary"]
    ) -> _ModelCall:
        size = max(size, 1)
        cached = min(max(cached, 0), size)
        written = (size - cached) * at.cache_written // max(at.tokens - (at.cached or 0), 1)
        return _ModelCall(at, Tokens(size, cached, output, written), kind)


def _usual(habits: Sequence[_Habit]) -> _Habit:
    """Return the mean of the habits of the commoner kind: those with the summariser, or those without."""
    alike = max(([each for each in habits if bool(each.summary) == kind] for kind in (True, False)), key=len)
    share, summary, brief_fill, takes_a_step = (mean(column) for column in zip(*alike, strict=True))
    return _Habit(share, round(summary), brief_fill, takes_a_step > 0.5)


def _bounds_of(
    window: WindowSize, provider: str, model: str, requests: Sequence[SentRequest], listed: PriceList
) -> _Bounds:
    """Work out where a model would compact.

    A budget line names the model's own window beside a narrowed one. Without that, a window that is its own threshold
    is a narrowed one.
    """
    own = [each for each in requests if (each.provider, each.model) == (provider, model) and each.window]
    widest = max(own, key=lambda each: each.window or 0, default=None)
    ran_in, threshold = (widest.window or 0, widest.threshold or 0) if widest else (0, 0)
    named = max((each.full_window or 0 for each in own), default=0)
    if threshold and threshold != ran_in and named <= ran_in:
        full = ran_in
    else:
        entry = listed.find(provider, model)
        known = (named, (entry and entry.window) or 0, _USUAL_FULL_WINDOW)
        full = next((size for size in known if size > ran_in), ran_in)
        assumed = Model(provider, model, full, full // 4)
        fitted = fit_to_model(Limit(full, full // 4), assumed, Engine(), lower_cap=full // 4)
        threshold = threshold_of(assumed, Engine(), fitted).tokens or full
    window = full if window == "full" else min(window, full)
    if window < threshold:
        return _Bounds(window, window, None)
    return _Bounds(window, threshold, int(full * 0.75 * Engine().retain_ratio))
