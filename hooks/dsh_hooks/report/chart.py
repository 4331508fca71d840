"""Geometry for the page's charts.

The horizontal axis counts requests. If it showed time, an idle night would take more room than a day's work.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from dsh_hooks.measure import SentRequest, cache_rate
from dsh_hooks.report.timeline import ChartMark

COLUMNS = 800
"""About one for each pixel. Requests that share a column are drawn as its least and greatest."""
_BINS = 120
"""A chart has at most this many bins. If they were narrower, a pointer could not hit one."""
_PART_REQUESTS = 600
_MAX_PARTS = 24
_before = attrgetter("before")


class Bin(NamedTuple):
    """Neighbouring requests that share a tooltip and a cache bar. `first` and `last` count from 1."""

    left: float
    width: float
    first: int
    last: int
    peak: SentRequest
    cache_rate: float | None


class Cluster(NamedTuple):
    """Marks of one kind that fall into the same bin, and are drawn as one."""

    x: float
    first: ChartMark
    size: int


class Chart:
    """The chart of some consecutive requests. All positions are percentages of the plot, from its top left corner."""

    def __init__(self, requests: Sequence[SentRequest], marks: Sequence[ChartMark], span: range) -> None:
        self.span = span
        self.requests = requests[span.start : span.stop]
        stop = span.stop + (span.stop == len(requests))
        self._marks = marks[bisect_left(marks, span.start, key=_before) : bisect_left(marks, stop, key=_before)]
        self.peak = max(request.tokens for request in self.requests)
        threshold = max(request.threshold or 0 for request in self.requests)
        # A short session in a window of a million tokens would be a flat line along the bottom.
        self.threshold_above = threshold if threshold > 4 * self.peak else None
        self.levels = round_levels(self.peak if self.threshold_above else max(self.peak, threshold))

    def x(self, index: float) -> float:
        """Return the left edge of the request with this index in the chart."""
        return round(100 * index / len(self.span), 2)

    def y(self, tokens: int) -> float:
        """Return the height at which this many tokens are drawn."""
        return round(100 - 100 * tokens / self.levels[-1], 2)

    def outline(self) -> str:
        """Return SVG path commands for the tokens, with a step for each request where there is room for one."""
        points = envelope([request.tokens for request in self.requests], COLUMNS)
        return "".join(f"V{self.y(tokens)}H{self.x(index + 1)}" for index, tokens in points)

    def threshold_line(self) -> str:
        """Return SVG path commands for the threshold, with gaps where it is unknown or off the scale."""
        return "".join(
            f"M{self.x(start)} {self.y(value)}H{self.x(stop)}"
            for value, start, stop in self._runs([request.threshold for request in self.requests])
            if value and value <= self.levels[-1]
        )

    def estimated(self) -> list[tuple[float, float]]:
        """Return the left edge and width of each stretch that has no figure from the provider."""
        runs = self._runs([request.estimated for request in self.requests])
        return [(self.x(start), self.x(stop - start)) for guessed, start, stop in runs if guessed]

    def bins(self) -> Iterator[Bin]:
        """Yield the bins from left to right."""
        for start, stop in slices(len(self.span), _BINS):
            some = self.requests[start:stop]
            peak = max(some, key=lambda request: request.tokens)
            numbers = self.span.start + start + 1, self.span.start + stop
            yield Bin(self.x(start), round(self.x(stop) - self.x(start), 2), *numbers, peak, cache_rate(some))

    def clusters(self, *kinds: str) -> Iterator[Cluster]:
        """Yield the marks of these kinds, with close ones merged."""
        for kind in kinds:
            marks = (mark for mark in self._marks if mark.kind == kind)
            for _, near in groupby(marks, lambda mark: (mark.before - self.span.start) * _BINS // len(self.span)):
                first, *others = near
                yield Cluster(self.x(first.before - self.span.start), first, 1 + len(others))

    def ticks(self) -> Iterator[tuple[float, int, SentRequest]]:
        """Yield the position, number and request of each label on the horizontal axis."""
        for start, _ in slices(len(self.span), 4):
            yield self.x(start), self.span.start + start + 1, self.requests[start]

    def _runs(self, values: Sequence[int | None]) -> Iterator[tuple[int | None, int, int]]:
        columns = slices(len(values), COLUMNS)
        for value, run in groupby(columns, lambda column: values[column[0]]):
            same = list(run)
            yield value, same[0][0], same[-1][1]


def parts(requests: int) -> list[range]:
    """Return the stretches to draw again at a larger scale, where one chart is too crowded to read."""
    count = min(math.ceil(requests / _PART_REQUESTS), _MAX_PARTS)
    return [range(*ends) for ends in slices(requests, count)] if count > 1 else []


def slices(length: int, at_most: int) -> list[tuple[int, int]]:
    """Divide `range(length)` into nearly equal slices, and return the start and stop of each."""
    count = min(length, at_most)
    return list(pairwise(length * place // count for place in range(count + 1)))


def envelope(values: Sequence[int], columns: int) -> Iterator[tuple[int, int]]:
    """Yield index and value of each column's least and greatest, and of the very last. An average would hide a peak."""
    for start, stop in slices(len(values), columns):
        column = range(start, stop)
        kept = {min(column, key=values.__getitem__), max(column, key=values.__getitem__)}
        for index in sorted(kept | {stop - 1} if stop == len(values) else kept):
            yield index, values[index]


def round_levels(highest: int) -> range:
    """Return round values for grid lines, from zero to just above `highest`."""
    unit = 10 ** (len(str(highest // 5)) - 1)
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 > highest)
    return range(0, highest + step + 1, step)
