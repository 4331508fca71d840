"""Groups the tallies of many sessions into the rows of `dsh-hooks usage`. Each call counts in exactly one row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct

from dsh_hooks.formatting import local_time
from dsh_hooks.report.costs.prices import Prices
from dsh_hooks.report.costs.tally import Slot, Tally

UNKNOWN = "(unknown)"


class Row(Struct, kw_only=True):
    """The totals of one group of calls. `dsh-hooks usage --json` prints it, so its names are public."""

    key: str
    requests: int = 0
    estimated_requests: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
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

    def add(self, slot: Slot, prices: Prices) -> None:
        """Count the calls of one slot."""
        self.requests += slot.requests.calls
        self.estimated_requests += slot.estimated
        self.input_tokens += slot.requests.input
        self.cached_tokens += slot.requests.cached
        self.output_tokens += slot.requests.output
        self.summariser_calls += slot.summariser.calls
        self.summariser_input_tokens += slot.summariser.input
        self.summariser_cached_tokens += slot.summariser.cached
        self.summariser_output_tokens += slot.summariser.output
        self.last_used_at = max(self.last_used_at, slot.time)
        model = slot.model or UNKNOWN
        if price := prices.for_model(model):
            self.cost = round((self.cost or 0) + price.of(slot.requests) + price.of(slot.summariser), 12)
        if model not in self.models:
            self.models.append(model)
            self.unpriced_models += [] if price else [model]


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
    """The answer of `dsh-hooks usage`."""

    by: str
    currency: str
    rows: list[Row]
    total: Row


class Selection(NamedTuple):
    """Which calls to count. Both days are local, and both are included."""

    since: date = date.min
    until: date = date.max
    has_folder: Callable[[str | None], bool] = lambda cwd: True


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
    by: str,
    selection: Selection,
    prices: Prices,
    chain_of: Callable[[Tally], list[str]],
    *,
    breakdown: bool = False,
) -> Statement:
    """Total the selected calls by one of `GROUPINGS`. Folders and models come largest first, the rest oldest first."""
    total = Row(key="total")
    groups: dict[str, Row] = {}
    sessions: dict[int, SessionRow] = {}
    rows: list[Row] = []
    for line, slot in _selected(tallies, selection):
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
        for each in (*counted, total):
            each.add(slot, prices)
    rows.sort(key=lambda row: -row.input_tokens if by in ("folder", "model") else row.last_used_at)
    return Statement(by, prices.currency, rows, total)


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


def _selected(tallies: Iterable[Tally], selection: Selection) -> Iterator[tuple[list[Tally], Slot]]:
    """Yield each slot that counts, with the line of sessions from the top of its family down to its own."""
    by_id: defaultdict[str, list[Tally]] = defaultdict(list)
    distinct = _without_copies(tallies)
    for tally in distinct:
        by_id[tally.header.id].append(tally)
    for tally in distinct:
        line = [tally]
        while (parent := _parent(line[0], by_id)) and not any(parent is each for each in line):
            line.insert(0, parent)
        if selection.has_folder(line[0].header.cwd):
            yield from ((line, slot) for slot in tally.slots if selection.since <= _day(slot) <= selection.until)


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
