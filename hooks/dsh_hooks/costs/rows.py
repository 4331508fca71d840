"""Groups the tallies of many sessions into the rows of `dsh-hooks usage`. Each call counts in exactly one row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct

from dsh_hooks.costs import texts
from dsh_hooks.costs.prices import Prices
from dsh_hooks.costs.tally import Slot, Tally
from dsh_hooks.formatting import local_time

UNKNOWN = "(unknown)"


class Row(Struct, kw_only=True):
    """The totals of one group of calls. `dsh-hooks usage --json` prints it, so its names are public."""

    key: str
    requests: int = 0
    estimated_requests: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    new_tokens: int = 0
    """The input that did not come from the cache."""
    output_tokens: int = 0
    windows: int = 0
    summariser_calls: int = 0
    summariser_input_tokens: int = 0
    summariser_cached_tokens: int = 0
    summariser_output_tokens: int = 0
    cost: float | None = None
    """Of the requests and the summariser calls, as far as their models have a price."""
    unpriced_models: list[str] = []
    models: list[str] = []
    last_used_at: int = 0
    by_model: list["Row"] = []
    """The same calls by model, if a breakdown was asked for."""

    def add(self, slot: Slot, cost: float | None) -> None:
        """Count the calls of one slot. Its cost is None if its model has no price."""
        self.requests += slot.requests.calls
        self.estimated_requests += slot.estimated
        self.input_tokens += slot.requests.input
        self.cached_tokens += slot.requests.cached
        self.new_tokens += slot.requests.input - slot.requests.cached
        self.output_tokens += slot.requests.output
        self.windows += slot.windows
        self.summariser_calls += slot.summariser.calls
        self.summariser_input_tokens += slot.summariser.input
        self.summariser_cached_tokens += slot.summariser.cached
        self.summariser_output_tokens += slot.summariser.output
        self.last_used_at = max(self.last_used_at, slot.time)
        model = slot.model or UNKNOWN
        if cost is not None:
            self.cost = round((self.cost or 0) + cost, 12)
        elif model not in self.unpriced_models:
            self.unpriced_models.append(model)
        if model not in self.models:
            self.models.append(model)


class SessionRow(Row, kw_only=True):
    """The totals of a session together with its subagents."""

    session_id: str
    title: str
    cwd: str | None
    forked_from: str | None
    chain: list[str]
    """The sessions that handed the task on to this one, the earliest first."""
    subagents: list["SessionRow"] = []


class Statement(Struct):
    """What some sessions cost. `dsh-hooks usage --json` prints it."""

    by: str
    currency: str
    rows: list[Row]
    total: Row
    prices_as_of: str | None
    """The date of the list prices, if any was used."""
    caveats: list[str]
    """Phrases that say where the prices came from, and what has none."""

    @property
    def has_subagents(self) -> bool:
        """Whether a row includes the calls of a subagent."""
        return any(isinstance(row, SessionRow) and row.subagents for row in self.rows)

    def money(self, row: Row | None = None) -> str:
        """Spell the cost of a row or of the total. While that is below 1, whole cents would hide the differences."""
        row = row or self.total
        if row.cost is None:
            return "?" if row.unpriced_models else "–"
        amount = f"{row.cost:,.{2 if (self.total.cost or 0) >= 1 else 4}f}"
        spelled = f"{amount} {self.currency}" if self.currency.isalpha() else self.currency + amount
        return spelled + "+" * bool(row.unpriced_models)


class Selection(NamedTuple):
    """Which calls to count. Both days are local, and both are included."""

    since: date = date.min
    until: date = date.max
    has_folder: Callable[[str | None], bool] = lambda cwd: True

    def covers(self, slot: Slot) -> bool:
        """Tell whether a slot lies within the days."""
        return (self.since, self.until) == (date.min, date.max) or self.since <= _day(slot) <= self.until


EVERYTHING = Selection()


def _day(slot: Slot) -> date:
    return date.fromisoformat(local_time(slot.time, "%Y-%m-%d"))


_KEYS: dict[str, Callable[[Tally, Slot], str]] = {
    "folder": lambda top, slot: top.header.cwd or UNKNOWN,
    "day": lambda top, slot: str(_day(slot)),
    "week": lambda top, slot: str(_day(slot) - timedelta(_day(slot).weekday())),
    "month": lambda top, slot: f"{_day(slot):%Y-%m}",
    "model": lambda top, slot: slot.model or UNKNOWN,
}
"""The key of a slot's row. `top` is the slot's session or, for a subagent, the session at the top of its family."""
GROUPINGS = ("session", *_KEYS)


def draw_up(
    tallies: Iterable[Tally],
    prices: Prices,
    by: str = "session",
    selection: Selection = EVERYTHING,
    chain_of: Callable[[Tally], list[str]] = lambda tally: [],
    *,
    breakdown: bool = False,
) -> Statement:
    """Total the selected calls by one of `GROUPINGS`. Folders and models come largest first, the rest oldest first."""
    total = Row(key="total")
    groups: dict[str, Row] = {}
    sessions: dict[int, SessionRow] = {}
    rows: list[Row] = []
    lines = selected(tallies, selection)
    for line, slot in ((each, slot) for each in lines for slot in filter(selection.covers, each[-1].slots)):
        if by == "session":
            for parent, tally in zip([None, *line], line, strict=False):
                if id(tally) not in sessions:
                    sessions[id(tally)] = row = _session_row(tally, chain_of(tally))
                    (sessions[id(parent)].subagents if parent else rows).append(row)
            counted: list[Row] = [sessions[id(tally)] for tally in line]
        else:
            if (key := _KEYS[by](line[0], slot)) not in groups:
                groups[key] = Row(key=key)
                rows.append(groups[key])
            counted = [groups[key]]
        if breakdown:
            counted += [_model_row(counted[0], slot), _model_row(total, slot)]
        cost = prices.of(slot)
        for each in (*counted, total):
            each.add(slot, cost)
    rows.sort(key=lambda row: -row.input_tokens if by in ("folder", "model") else row.last_used_at)
    caveats = [prices.basis] if prices.basis else []
    if total.unpriced_models and not prices.problem:
        caveats.append(texts.UNPRICED.fill(models=", ".join(total.unpriced_models)))
    return Statement(by, prices.currency, rows, total, prices.as_of, caveats)


def _session_row(tally: Tally, chain: list[str]) -> SessionRow:
    header = tally.header
    forked_from = header.parent if header.is_seeded else None
    return SessionRow(
        key=header.id, session_id=header.id, title=tally.title, cwd=header.cwd, forked_from=forked_from, chain=chain
    )


def _model_row(row: Row, slot: Slot) -> Row:
    model = slot.model or UNKNOWN
    if not any(each.key == model for each in row.by_model):
        row.by_model.append(Row(key=model))
    return next(each for each in row.by_model if each.key == model)


def selected(tallies: Iterable[Tally], selection: Selection) -> Iterator[list[Tally]]:
    """Yield each session that counts, as the line of sessions from the top of its family down to itself."""
    by_id: defaultdict[str, list[Tally]] = defaultdict(list)
    distinct = _without_copies(tallies)
    for tally in distinct:
        by_id[tally.header.id].append(tally)
    for tally in distinct:
        line = [tally]
        while (parent := _parent(line[0], by_id)) and not any(parent is each for each in line):
            line.insert(0, parent)
        if selection.has_folder(line[0].header.cwd) and any(map(selection.covers, tally.slots)):
            yield line


def _without_copies(tallies: Iterable[Tally]) -> list[Tally]:
    """List the sessions, the oldest first. Of a session whose folder was copied, the copy that got furthest counts."""
    by_progress = sorted(tallies, key=lambda tally: sum(slot.requests.calls for slot in tally.slots))
    distinct = {(tally.header.created_at, tally.header.id): tally for tally in by_progress}
    return [distinct[key] for key in sorted(distinct)]


def _parent(tally: Tally, by_id: dict[str, list[Tally]]) -> Tally | None:
    """Find the session that started a subagent. A program may reuse an id, so it is the latest from before then."""
    header = tally.header
    named = by_id.get(header.parent or "", []) if header.origin == "subagent" else []
    earlier = [each for each in named if each.header.created_at <= header.created_at]
    return next(reversed(earlier or named), None)
