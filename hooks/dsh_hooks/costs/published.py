"""The providers' list prices in dollars, as the package `genai-prices` ships them. It is never asked to fetch any.

Importing it takes longer than most commands do, so that is put off until a price is needed.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from dsh_hooks.costs.tally import Spent

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

_PerMillion = Annotated[float, Meta(ge=0)]

_RUNS_LOCALLY = re.compile(r"ollama|lm.?studio|llama.?cpp|vllm|sglang|mlx|local", re.IGNORECASE)
_LATEST_SECOND = 2**34
_DEEPSEEK_PEAKS_FROM = date(2026, 8, 17)
_DEEPSEEK_FREE_WEEKENDS_FROM = date(2026, 8, 23)
_BEIJING = timedelta(hours=8)


class Price(Struct, rename="camel", frozen=True):
    """What a million tokens of one model cost. A cache price that is left out is that of plain input."""

    input: _PerMillion
    output: _PerMillion
    cached: _PerMillion | None = None
    cache_write: _PerMillion | None = None

    def of(self, spent: Spent) -> float:
        """Return the cost of some calls."""
        cached = self.input if self.cached is None else self.cached
        written = self.input if self.cache_write is None else self.cache_write
        plain = spent.input - spent.cached - spent.cache_written
        for_input = plain * self.input + spent.cached * cached + spent.cache_written * written
        return (for_input + spent.output * self.output) / 1e6


@lru_cache(maxsize=1024)
def list_price(provider: str, model: str, time: int, size: int) -> Price | None:
    """Return the price of a request of `size` tokens that was made at a time in epoch milliseconds, if it is listed."""
    if not (found := _find(provider, model)):
        return None
    seller, listed = found
    moment = datetime.fromtimestamp(min(max(time // 1000, 0), _LATEST_SECOND), UTC)
    if seller == "deepseek" and re.search("flash|v4", listed.id) and _has_no_peak_hours(moment):
        moment = moment.replace(hour=12)
    prices = listed.get_prices(moment)

    def rate(name: str) -> float | None:
        if (price := vars(prices).get(name)) is None:
            return None
        passed = [tier.price for tier in getattr(price, "tiers", ()) if size > tier.start]
        return float(passed[-1] if passed else getattr(price, "base", price))

    if (plain := rate("input_mtok")) is None:
        return None
    return Price(plain, rate("output_mtok") or 0, rate("cache_read_mtok"), rate("cache_write_mtok"))


def listed_window(provider: str, model: str) -> int | None:
    """Return a model's own context window, if the list has it."""
    return found[1].context_window if (found := _find(provider, model)) else None


@cache
def date_of_list() -> date:
    """Return the day of the latest change of price in the list, which carries no date of its own.

    It also holds changes that were announced ahead. Those begin on the first of a month, so such days are passed over.
    """
    from genai_prices import data

    installed = min(date.fromtimestamp(Path(data.__file__).stat().st_mtime), date.today())
    schedules = (model.prices for seller in data.providers for model in seller.models if isinstance(model.prices, list))
    days = [day for prices in schedules for each in prices if (day := getattr(each.constraint, "start_date", None))]
    return max((day for day in days if day <= installed and day.day > 1), default=installed)


def _has_no_peak_hours(moment: datetime) -> bool:
    """The list gives DeepSeek's peak hours to every day, since it cannot tie them to a date or a day of the week."""
    day = (moment + _BEIJING).date()
    return moment.date() < _DEEPSEEK_PEAKS_FROM or (day >= _DEEPSEEK_FREE_WEEKENDS_FROM and day.weekday() >= 5)


@lru_cache(maxsize=256)
def _find(provider: str, model: str) -> "tuple[str, ModelInfo] | None":
    """Find a model at its provider. Users name their providers, so where that fails the model's maker counts."""
    if not model or _RUNS_LOCALLY.search(provider):
        return None
    from genai_prices.data_snapshot import find_provider_by_id, get_snapshot

    snapshot = get_snapshot()
    seller = find_provider_by_id(snapshot.providers, "deepseek" if provider.startswith("deepseek") else provider)
    for asked in (seller, None):
        with suppress(LookupError):
            found, listed = snapshot.find_provider_model(model, asked, None, None)
            return found.id, listed
    return None
