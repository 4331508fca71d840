"""The `[prices]` table of the config, which turns tokens into money. No prices are built in."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from dsh_base import Refusal, read_struct, right_place
from dsh_hooks.report.costs.tally import Spent
from dsh_hooks.suite import SUITE

_PerMillion = Annotated[float, Meta(ge=0)]


class Price(Struct, rename="camel"):
    """What a million tokens of one model cost. A cache price that is left out is that of plain input."""

    input: _PerMillion
    output: _PerMillion
    cached: _PerMillion | None = None
    cache_write: _PerMillion | None = None

    def of(self, spent: Spent) -> float:
        """Return the cost of some calls."""
        parts = (
            (spent.input - spent.cached - spent.cache_written, self.input),
            (spent.cached, self.cached),
            (spent.cache_written, self.cache_write),
            (spent.output, self.output),
        )
        return sum(tokens * (self.input if price is None else price) for tokens, price in parts) / 1e6


class Prices:
    """The price of each model that the config names, in one currency. A wrong entry raises `Refusal`."""

    def __init__(self, table: Mapping[str, object]) -> None:
        self.currency = ""
        self._by_model: dict[str, Price] = {}
        for name, value in _entries(table):
            if name.casefold() != "currency":
                if not isinstance(value, dict) and (hint := right_place(name, "prices.", SUITE.hooks)):
                    raise Refusal(hint)  # a setting that was added at the end of the file, below the prices
                self._by_model[name.casefold()] = read_struct(Price, value, f"prices.{name}.")
            elif isinstance(value, str):
                self.currency = value.strip()
            else:
                raise Refusal('prices.currency must be text, such as "$" or "CNY".')

    def __bool__(self) -> bool:
        return bool(self._by_model)

    def for_model(self, model: str) -> Price | None:
        """Return a model's price, if there is one. Letter case does not count."""
        return self._by_model.get(model.casefold())


def _entries(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each model's name and table. TOML reads an unquoted `glm-4.6` as a table `6` in a table `glm-4`."""
    for key, value in table.items():
        name = prefix + key.strip()
        if not isinstance(value, dict):
            yield name, value
            continue
        inner = {part: each for part, each in value.items() if isinstance(each, dict)}
        yield from _entries(inner, f"{name}.")
        if not inner or len(inner) < len(value):
            yield name, {part: each for part, each in value.items() if part not in inner}
