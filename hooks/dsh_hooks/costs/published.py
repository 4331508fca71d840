"""The providers' list prices in dollars, as the package `genai-prices` ships them. It is never asked to fetch any.

Importing it takes as long as totalling a thousand sessions, so what it says of each model is kept in a cache.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from dsh_hooks.caches import Cache
from dsh_hooks.costs.tally import TIERS, Spent

_PerMillion = Annotated[float, Meta(ge=0)]

_RUNS_LOCALLY = re.compile(r"ollama|lm.?studio|llama.?cpp|vllm|sglang|mlx|local", re.IGNORECASE)
_USES = ("input", "output", "cache_read", "cache_write")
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


class _Period(Struct):
    """Prices that hold from a day on, or within some hours of each day, in UTC. There is one for each of `TIERS`."""

    by_tier: list[Price | None]
    since: date | None
    hours: tuple[time, time] | None

    def holds_at(self, moment: datetime) -> bool:
        if self.hours:
            (start, end), now = self.hours, moment.timetz()
            return start <= now < end if start <= end else not end <= now < start
        return self.since is None or moment.date() >= self.since


class ListedModel(Struct):
    """What the list says of one model."""

    window: int | None
    periods: list[_Period]
    """Of those that hold, the last wins."""
    has_deepseeks_peaks: bool

    def price(self, milliseconds: int, tier: int) -> Price | None:
        """Return the price of a request that was made at that time, and whose size lies in that tier."""
        moment = datetime.fromtimestamp(min(max(milliseconds // 1000, 0), _LATEST_SECOND), UTC)
        if self.has_deepseeks_peaks and _has_no_peak_hours(moment):
            moment = moment.replace(hour=12)
        period = next((each for each in reversed(self.periods) if each.holds_at(moment)), self.periods[0])
        return period.by_tier[TIERS.index(tier)]


class _Extract(Struct, tag=1):
    """The part of one edition of the list that has been asked for. Raise the tag when its meaning changes."""

    edition: tuple[int, int]
    as_of: date
    models: dict[tuple[str, str], ListedModel | None] = {}


class PriceList:
    """Looks up models in the list. With no `home` nothing is cached."""

    def __init__(self, home: Path | None) -> None:
        self._home = home

    @property
    def as_of(self) -> date:
        """The day of the latest change of price in the list, which carries no date of its own."""
        return self._extract.as_of

    def find(self, provider: str, model: str) -> ListedModel | None:
        """Return what the list says of a provider's model, if anything."""
        if not model or _RUNS_LOCALLY.search(provider):
            return None
        models = self._extract.models
        if (provider, model) not in models:
            models[provider, model] = _look_up(provider, model)
            with suppress(OSError):  # whoever totals the sessions tells of a cache that cannot be written
                if self._home:
                    Cache(self._home, "usage", _data_file()).save(self._extract)
        return models[provider, model]

    @cached_property
    def _extract(self) -> _Extract:
        status = _data_file().stat()
        edition = status.st_size, status.st_mtime_ns
        known = Cache(self._home, "usage", _data_file()).load(_Extract) if self._home else None
        return known if known and known.edition == edition else _Extract(edition, _latest_change(status.st_mtime))


def _data_file() -> Path:
    spec = find_spec("genai_prices")
    return Path(str(spec and spec.origin)).with_name("data.py")


def _latest_change(installed_at: float) -> date:
    """Find the list's date. Changes that were announced ahead begin on the first of a month, and are passed over."""
    from genai_prices.data import providers

    installed = min(date.fromtimestamp(installed_at), date.today())
    schedules = (model.prices for seller in providers for model in seller.models if isinstance(model.prices, list))
    days = [day for prices in schedules for each in prices if (day := getattr(each.constraint, "start_date", None))]
    return max((day for day in days if day <= installed and day.day > 1), default=installed)


def _has_no_peak_hours(moment: datetime) -> bool:
    """The list gives DeepSeek's peak hours to every day, since it cannot tie them to a date or a day of the week."""
    day = (moment + _BEIJING).date()
    return moment.date() < _DEEPSEEK_PEAKS_FROM or (day >= _DEEPSEEK_FREE_WEEKENDS_FROM and day.weekday() >= 5)


def _look_up(provider: str, model: str) -> ListedModel | None:
    """Find a model at its provider. Users name their providers, so where that fails the model's maker counts."""
    from genai_prices.data_snapshot import find_provider_by_id, get_snapshot

    snapshot = get_snapshot()
    named = find_provider_by_id(snapshot.providers, "deepseek" if provider.startswith("deepseek") else provider)
    for asked in (named, None):
        with suppress(LookupError):
            seller, listed = snapshot.find_provider_model(model, asked, None, None)
            given = listed.prices
            terms = [(each.constraint, each.prices) for each in given] if isinstance(given, list) else [(None, given)]
            has_peaks = seller.id == "deepseek" and bool(re.search("flash|v4", listed.id))
            return ListedModel(listed.context_window, [_period(*each) for each in terms], has_peaks) if terms else None
    return None


def _period(constraint: Any, prices: object) -> _Period:
    def rate(name: str, above: int) -> float | None:
        if (price := vars(prices).get(name)) is None:
            return None
        passed = [tier.price for tier in getattr(price, "tiers", ()) if above >= tier.start]
        return float(passed[-1] if passed else getattr(price, "base", price))

    def price(above: int) -> Price | None:
        plain, output, read, written = (rate(f"{use}_mtok", above) for use in _USES)
        return None if plain is None else Price(plain, output or 0, read, written)

    hours = (constraint.start_time, constraint.end_time) if hasattr(constraint, "start_time") else None
    return _Period([*map(price, TIERS)], getattr(constraint, "start_date", None), hours)
