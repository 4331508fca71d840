"""What a session has cost, and would have cost in each window of the picker. Both block, and no step waits for them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from dsh_hooks.archive import StoredSession
from dsh_hooks.costs import Comparison, Prices, Statement, TallyStore, WindowSize, draw_up
from dsh_hooks.measure import RequestLog
from dsh_hooks.panel import texts
from dsh_realms import Language, translate

_LEAST_REQUESTS = 10
"""Fewer say too little about a session for its windows to be compared."""


class ShownCost(Struct):
    """A session's cost with that of its subagents, and the sentences that belong beside it."""

    title: str
    amount: str
    caveats: list[str]


def cost_of(home: Path, session: StoredSession, prices: Prices, language: Language) -> ShownCost | None:
    """Describe what a session has cost. It is None before the first request."""
    warnings: list[str] = []
    bill = draw_up(TallyStore(home, warnings).family_of(session).values(), prices)
    title = (texts.COST_WITH_SUBAGENTS if bill.has_subagents else texts.COST)(language)
    caveats = [translate(each, language) for each in (*bill.caveats, prices.problem, *warnings) if each]
    return ShownCost(title, bill.money(), caveats) if bill.rows else None


def estimates_of(
    log: RequestLog, session: StoredSession, windows: Sequence[WindowSize], prices: Prices, *, summarises: bool
) -> dict[str, str]:
    """Spell what the session's own requests would have cost in each window. Too short a history gives none."""
    if len(log.requests) < _LEAST_REQUESTS:
        return {}
    comparison = Comparison(windows, prices, summarises=summarises)
    comparison.add(log, session.header)
    if not (cheapest := comparison.cheapest()):
        return {}
    bill = Statement("window", prices.currency, [], cheapest[0], None, [])
    return {row.key: f"≈ {bill.money(row)}" for row in comparison.rows}
