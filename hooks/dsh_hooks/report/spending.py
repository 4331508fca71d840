"""What a session spent its tokens on: a total for each source, and the largest single items."""

import heapq
from collections.abc import Callable

from dsh_hooks.report.records import LargeItem, Share

LARGEST = 15


class Spending:
    """Adds up the messages and results of a session. Each counts once, at the size that it had when it was logged."""

    def __init__(self) -> None:
        self._shares: dict[str, Share] = {}
        self._largest: list[LargeItem] = []

    def add(self, source: str, tokens: int, seq: int, about: Callable[[], str]) -> None:
        """Count one item. `about` describes it, and is called only if the item is among the largest so far."""
        share = self._shares.setdefault(source, Share(source))
        share.items += 1
        share.tokens += tokens
        if len(self._largest) < LARGEST:
            heapq.heappush(self._largest, LargeItem(tokens, seq, source, about()))
        elif tokens > self._largest[0].tokens:
            heapq.heapreplace(self._largest, LargeItem(tokens, seq, source, about()))

    def largest(self) -> list[LargeItem]:
        """List the largest items, the largest first."""
        return sorted(self._largest, key=lambda item: (-item.tokens, item.seq))

    def shares(self, at_most: int) -> list[Share]:
        """List the total of each source, the largest first. Those past `at_most` are summed in the last."""
        shares = sorted(self._shares.values(), key=lambda share: -share.tokens)
        if len(shares) <= at_most:
            return shares
        rest = shares[at_most - 1 :]
        others = Share(f"{len(rest)} others", sum(each.items for each in rest), sum(each.tokens for each in rest))
        return [*shares[: at_most - 1], others]
