"""What a session spent its tokens on: a total for each source, and the largest single items."""

from bisect import insort

from dsh_hooks.report.records import LargeItem, Share

LARGEST = 15


class Spending:
    """Adds up the messages and results of a session. Each counts once, at the size that it had when it was logged."""

    def __init__(self) -> None:
        self._shares: dict[str, Share] = {}
        self.largest: list[LargeItem] = []
        """The largest first, and of equal ones the earliest."""

    def add(self, source: str, tokens: int, seq: int) -> LargeItem | None:
        """Count one item. If it is among the largest so far, return its record for the caller to describe."""
        share = self._shares.setdefault(source, Share(source))
        share.items += 1
        share.tokens += tokens
        if len(self.largest) == LARGEST and tokens <= self.largest[-1].tokens:
            return None
        item = LargeItem(tokens, seq, source, "")
        insort(self.largest, item, key=lambda each: -each.tokens)
        del self.largest[LARGEST:]
        return item

    def shares(self, at_most: int) -> list[Share]:
        """List the total of each source, the largest first. Those past `at_most` are summed in the last."""
        shares = sorted(self._shares.values(), key=lambda share: -share.tokens)
        if len(shares) <= at_most:
            return shares
        rest = shares[at_most - 1 :]
        others = Share(f"{len(rest)} others", sum(each.items for each in rest), sum(each.tokens for each in rest))
        return [*shares[: at_most - 1], others]
