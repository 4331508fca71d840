"""Weighs passages against a query, in the manner of BM25: rare words count most, and in a short passage most of all.

A word that a passage lacks still counts for a part if a neighbour has it, since an answer seldom repeats its question.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import compress
from math import log
from typing import NamedTuple

from dsh_hooks.history.ranked.query import Query
from dsh_hooks.history.word_index import PassageLayout

MAX_RANKED = 100

_ROLE_WEIGHTS = {"tool": 0.8, "context": 0.7, "system": 0.5}
"""What people and the model said, with weight 1, outranks bulk text that is as relevant."""
_NEIGHBOURS = {-1: 0.75, 1: 0.5, -2: 0.5, 2: 0.3}
"""How much the words of the passage at each distance count."""
_BY_NEIGHBOURS_ALONE = 0.8
"""The weight of a passage that has none of the words itself."""
_PROMPT = 0.5
"""How much the user's message counts for the last reply to it, however many tool calls lie between them."""
_LONGEST_TURN = 400
_HALVING_SIZE = 450
"""A word counts half as much in a passage of so many bytes as it does alone."""
_ALIKE_SEEDS = 3


class Scored(NamedTuple):
    """A passage that may be a hit."""

    id: int
    strengths: list[float]
    """How strongly it has each term. Multiplied by the terms' `rarities`, they add up to its score."""
    has_phrases: bool


def rarities(query: Query, counts: list[int], total: int) -> list[float]:
    """Weigh each term by how few of all the passages hold it."""
    pairs = zip(query.terms, counts, strict=True)
    return [term.weight * log(1 + (total - count + 0.5) / (count + 0.5)) for term, count in pairs]


def score(strengths: list[float], weights: list[float]) -> float:
    """Add up the strengths of a passage under the weights that `rarities` gives."""
    return sum(map(float.__mul__, strengths, weights))


class Scorer:
    """Scores the first `total` passages of one transcript. `holders` lists those that hold each term."""

    def __init__(
        self, query: Query, holders: list[list[int]], layout: PassageLayout, total: int, *, related: bool
    ) -> None:
        self._query = query
        self._layout = layout
        self._total = total
        self._neighbours = _NEIGHBOURS if related else {}
        self._weights = rarities(query, list(map(len, holders)), total)
        self._holders = {position: set(ids) for position, ids in enumerate(holders) if ids}
        self._whole = sum(compress(self._weights, holders))
        self._known: dict[int, set[int]] = {}

    def best(self, is_wanted: Callable[[int], bool]) -> list[Scored]:
        """Return the best passage of each of the best rows. `is_wanted` tells whether a row may be a hit."""
        rows = self._layout.rows
        order = self._by_own_words()
        seeds = self._varied(id for id in order if is_wanted(rows[id]))
        near = {
            other
            for id in (*seeds[:30], *order[:10])
            for other in self._passages_that_gain_from(id)
            if is_wanted(rows[other])
        }
        found = list(filter(None, map(self._scored, {*seeds, *near})))
        found.sort(key=lambda each: (each.has_phrases, score(each.strengths, self._weights), each.id))
        by_row = {rows[each.id]: each for each in found}
        return list(by_row.values())

    def _by_own_words(self) -> list[int]:
        """List the passages that hold any term, by their score without neighbours. Of equals the latest is first."""
        scores = [0.0] * self._total
        for position, ids in self._holders.items():
            weight = self._weights[position]
            for id in ids:
                scores[id] += weight
        order = list(compress(range(self._total), scores))[::-1]
        roles = self._layout.roles
        sizes = self._layout.sizes
        for id in order:
            scores[id] *= _ROLE_WEIGHTS.get(roles[id], 1.0) / (_HALVING_SIZE + sizes[id])
        return sorted(order, key=scores.__getitem__, reverse=True)

    def _held(self, id: int) -> set[int]:
        """Return the positions of the terms that a passage holds."""
        if id not in self._known:
            self._known[id] = {position for position, ids in self._holders.items() if id in ids}
        return self._known[id]

    def _brevity(self, id: int) -> float:
        """Weigh a passage by its size, which counts little if it holds nearly the whole query: that is no chance."""
        share = sum(self._weights[position] for position in self._held(id)) / self._whole
        return _HALVING_SIZE / (_HALVING_SIZE + (1 - 0.9 * share**4) * self._layout.sizes[id])

    def _varied(self, ids: Iterator[int]) -> list[int]:
        """Take the first passages, but those of a shape or a row that has come often only if others run out."""
        seen: Counter[int] = Counter()
        first: list[int] = []
        alike: list[int] = []
        for id in ids:
            keys = self._layout.shapes[id], -1 - self._layout.rows[id]
            seen.update(keys)
            (first if max(seen[keys[0]], seen[keys[1]]) <= _ALIKE_SEEDS else alike).append(id)
            if len(first) == MAX_RANKED:
                break
        return (first + alike)[:MAX_RANKED]

    def _passages_that_gain_from(self, id: int) -> list[int]:
        """List the passages for which this one's words count."""
        near = [id - distance for distance in self._neighbours if 0 <= id - distance < self._total]
        if self._neighbours and self._layout.roles[id] == "user":
            later = range(id + 1, min(id + _LONGEST_TURN, self._total))
            near.append(next((other for other in later if self._layout.roles[other] == "user"), later.stop) - 1)
        return near

    def _passages_that_count_for(self, id: int) -> list[tuple[int, float]]:
        """List the passages whose words count for this one, and how much."""
        roles = self._layout.roles
        counting = [(id, 1.0), *((id + distance, share) for distance, share in self._neighbours.items())]
        if self._neighbours and roles[id] == "assistant" and (id + 1 == self._total or roles[id + 1] == "user"):
            earlier = range(id - 1, max(id - _LONGEST_TURN, -1), -1)
            counting.append((next((other for other in earlier if roles[other] == "user"), -1), _PROMPT))
        return counting

    def _may_answer(self, id: int) -> bool:
        """Tell whether a passage with none of the query's words may be a hit all the same, by its neighbours.

        A message may. So may a tool's result, by the words of its call, but not one more piece of a long result.
        """
        rows, roles = self._layout.rows, self._layout.roles
        if roles[id] in ("user", "assistant"):
            counting = [other for other, _ in self._passages_that_count_for(id)]
        else:
            counting = [id - 1] if id and roles[id] == roles[id - 1] == "tool" and rows[id] != rows[id - 1] else []
        major = self._query.major
        return self._query.has_several_words and any(not major.isdisjoint(self._held(n)) for n in counting)

    def _scored(self, id: int) -> Scored | None:
        query = self._query
        own = self._held(id)
        if query.parts and 2 * len(own & query.parts) <= len(query.parts) and own.isdisjoint(query.whole):
            return None
        weight = _ROLE_WEIGHTS.get(self._layout.roles[id], 1)
        if own.isdisjoint(query.major):
            if not self._may_answer(id):
                return None
            weight *= _BY_NEIGHBOURS_ALONE
        strengths = [0.0] * len(query.terms)
        for other, share in self._passages_that_count_for(id):
            if positions := self._held(other):
                strength = share * self._brevity(other) * weight
                for position in positions:
                    strengths[position] = max(strengths[position], strength)
        return Scored(id, strengths, own.issuperset(query.quoted))
