"""The prices for the commands that show money. The others start without importing `costs`."""

from pathlib import Path

from dsh_hooks.cli.stored import settings_in
from dsh_hooks.costs import Prices
from dsh_hooks.suite import SUITE


def prices_in(home: Path, warnings: list[str]) -> Prices:
    """Return the prices. A wrong one adds to `warnings`."""
    prices = Prices(settings_in(home, warnings).prices, home, SUITE.hooks)
    if prices.problem:
        warnings.append(str(prices.problem))
    return prices
