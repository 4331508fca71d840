"""Turns tokens into money: by the `[prices]` table of the config, and else by the providers' list prices."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType

from dsh_base import Refusal, read_struct, right_place
from dsh_hooks.costs import texts
from dsh_hooks.costs.published import Price, PriceList
from dsh_hooks.costs.tally import Slot, Spent, tier_of

_Hooks = Mapping[str, str | ModuleType]
_DOLLARS = ("$", "us$", "usd")


class Prices:
    """The prices of models, in one currency. A list price is in dollars, so it is not mixed with any other.

    If the table has a wrong entry, nothing is priced and `problem` says why. `hooks` are the built-in ones, so that
    a setting which has strayed below the prices can be sent to its place.
    """

    def __init__(self, table: Mapping[str, object], home: Path | None = None, hooks: _Hooks | None = None) -> None:
        self.listed = PriceList(home)
        self.currency = ""
        self.problem = ""
        self._by_model: dict[str, Price] = {}
        self._has_used_table = False
        self._has_used_list = False
        try:
            self._read(table, hooks or {})
        except Refusal as error:
            self.problem, self._by_model = texts.WRONG_PRICES.fill(cause=error), {}
        if not self._by_model:
            self.currency = "$"
        self._takes_list = not self.problem and self.currency.casefold() in _DOLLARS

    def of(self, slot: Slot) -> float | None:
        """Return the cost of a slot's calls, or None if its model has no price. Letter case does not count."""
        if price := self._by_model.get(slot.model.casefold()):
            self._has_used_table = True
            return price.of(slot.requests) + price.of(slot.summariser)
        costs = [self._by_list(slot, spent) for spent in (slot.requests, slot.summariser) if spent.calls]
        return None if None in costs else sum(filter(None, costs))

    @property
    def as_of(self) -> str | None:
        """The date of the list prices, once one of them has been used."""
        return str(self.listed.as_of) if self._has_used_list else None

    @property
    def basis(self) -> str:
        """A phrase that says where the prices used so far came from. It is empty if none was used."""
        if self._has_used_list:
            return (texts.BY_BOTH if self._has_used_table else texts.BY_THE_LIST).fill(date=self.as_of)
        return texts.BY_THE_CONFIG.fill() if self._has_used_table else ""

    def _by_list(self, slot: Slot, spent: Spent) -> float | None:
        model = self.listed.find(slot.provider, slot.model) if self._takes_list else None
        if not (model and (price := model.price(slot.time, tier_of(spent.input // spent.calls)))):
            return None
        self._has_used_list = True
        return price.of(spent)

    def _read(self, table: Mapping[str, object], hooks: _Hooks) -> None:
        for name, value in _entries(table):
            if name.casefold() != "currency":
                if not isinstance(value, dict) and (hint := right_place(name, "prices.", hooks)):
                    raise Refusal(hint)
                self._by_model[name.casefold()] = read_struct(Price, value, f"prices.{name}.")
            elif isinstance(value, str):
                self.currency = value.strip()
            else:
                raise Refusal(texts.WRONG_CURRENCY.fill())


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
