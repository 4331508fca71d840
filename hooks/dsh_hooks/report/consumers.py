"""What a session spent its tokens on: a total for each source, and the largest single items."""

import heapq
from collections.abc import Callable

from dsh_hooks.formatting import clip
from dsh_hooks.meter.usage import Node
from dsh_hooks.report.records import Item, Share

LARGEST = 15


class Consumers:
    """Each item counts once, at the size that it had when it was logged."""

    def __init__(self) -> None:
        self._shares: dict[str, Share] = {}
        self._largest: list[Item] = []

    def add(self, source: str, tokens: int, seq: int, about: Callable[[], str]) -> None:
        """`about` is called only for an item that may be listed."""
        share = self._shares.get(source) or self._shares.setdefault(source, Share(source))
        share.items += 1
        share.tokens += tokens
        if len(self._largest) < LARGEST:
            heapq.heappush(self._largest, Item(tokens, seq, source, about()))
        elif tokens > self._largest[0].tokens:
            heapq.heapreplace(self._largest, Item(tokens, seq, source, about()))

    def largest(self) -> list[Item]:
        return sorted(self._largest, key=lambda item: (-item.tokens, item.seq))

    def shares(self, at_most: int) -> list[Share]:
        """The largest first. Those past `at_most` are summed in the last."""
        shares = sorted(self._shares.values(), key=lambda share: -share.tokens)
        if len(shares) <= at_most:
            return shares
        rest = shares[at_most - 1 :]
        others = Share(f"{len(rest)} others", sum(each.items for each in rest), sum(each.tokens for each in rest))
        return [*shares[: at_most - 1], others]


def source_name(node: Node) -> str:
    return f"{node.kind}: {clip(node.label, 64)}" if node.label else node.kind
