"""Draws the tables of `dsh-hooks usage`. A narrow terminal gets shorter figures and fewer columns."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from dsh_base import show_size
from dsh_hooks.cli.output import FAINT, HEADING, TOTAL, one_line, paint, say, say_footnotes
from dsh_hooks.costs import Comparison, Row, SessionRow, Statement, WindowSize
from dsh_hooks.formatting import clip, counted, local_time, number, printable, short, table
from dsh_hooks.window import Choices, WindowConfig

_BAR = 12
_NARROWEST = 80
"""A narrower terminal wraps the lines, since cutting them would hide figures."""
_COMPACT_KEY = 28
_UNKNOWABLE = (
    "This replays the sizes of the stored requests. It cannot know which files a model would have read again in a new "
    "window, how early it would have opened one, or how well it would have worked."
)
_MADE_UP_ID = re.compile(r"(?:session-)?([0-9a-f]{8})-[0-9a-f-]{27}")


class _Column(NamedTuple):
    heading: str
    cell: Callable[[Row], str]
    is_figure: bool = True


def show(statement: Statement, *, compact: bool) -> None:
    """Print the rows, their total, and a footnote for each kind of figure that is not exact."""
    room = max(shutil.get_terminal_size().columns, _NARROWEST) if sys.stdout.isatty() else sys.maxsize
    nested = [pair for row in statement.rows for pair in _with_parts(row, 0)]
    totals = list(_with_parts(statement.total, 0))
    columns = _columns(statement, compact=compact)
    lines = _lay_out(statement, nested + totals, columns, compact=compact)
    if not compact and max(map(len, lines)) > room:
        show(statement, compact=True)
        return
    heading, *lines = (clip(line, room) for line in lines)
    rule = paint("─" * max(map(len, [heading, *lines])), FAINT)
    print(paint(heading, HEADING), rule, sep="\n")
    for line, (row, depth) in zip(lines, nested + totals, strict=True):
        if row is statement.total:
            print(rule, paint(line, TOTAL), sep="\n")
        else:
            print(paint(line, FAINT) if depth else line)
    say_footnotes(_footnotes(statement))


def show_comparison(statement: Statement, comparison: Comparison, config: WindowConfig) -> None:
    """Print what the work took and what it would have taken in each window, and then the advice."""
    cells = [["WINDOW", "INPUT", "NEW", "WINDOWS", "SUMMARISER CALLS", "COST"]]
    for name, row in [("As it ran", statement.total), *((_label(each.window), each) for each in comparison.rows)]:
        figures = (row.input_tokens, row.new_tokens, row.windows, row.summariser_calls)
        cells.append([name, *map(number, figures), statement.money(row)])
    heading, *lines = table(cells, right=range(1, 6))
    print(paint(heading, HEADING), *map(printable, lines), "", sep="\n")
    for line in _advice(comparison, statement.total, config):
        say(line)
    say_footnotes([_UNKNOWABLE, *statement.caveats])


def _label(window: WindowSize) -> str:
    return show_size(window) if isinstance(window, int) else window


def _advice(comparison: Comparison, as_it_ran: Row, config: WindowConfig) -> Iterator[str]:
    rows = sorted(comparison.rows, key=lambda row: sys.maxsize if row.window == "full" else row.window)
    cheapest = [row for row in rows if row in comparison.cheapest()]
    if not cheapest:
        yield "None can be called the cheapest, since there is a model with no price."
        return
    best = cheapest[-1]
    dearer = [small for small, large in combinations(rows, 2) if (small.cost or 0) > (large.cost or 0) + 1e-9]
    if names := ", ".join(dict.fromkeys(_label(row.window) for row in dearer)):
        yield f"A smaller window costs more here ({names}), since each new window is sent without the cache."
    if len(cheapest) > 1:
        yield f"The cost is the same for {' and '.join(_label(row.window) for row in cheapest)}."
    if (best.cost or 0) > (as_it_ran.cost or 0) + 1e-9:
        yield f"The cheapest of these is {_label(best.window)}, but the work cost less as it ran."
        return
    yield f"The cheapest is {_label(best.window)}. For every session, put this under [hooks.window] in config.toml:"
    if isinstance(best.window, int):
        size = Choices(config, None).label(best.window)
        yield f'  default = "{size}"'
        if not config.allows(best.window):
            yield f'  minimumWindow = "{size}"'
    else:
        yield "  default = 0"


def _with_parts(row: Row, depth: int) -> Iterator[tuple[Row, int]]:
    """Yield a row and then the rows that it includes, each with its depth."""
    yield row, depth
    for part in (*row.by_model, *(row.subagents if isinstance(row, SessionRow) else ())):
        yield from _with_parts(part, depth + 1)


def _lay_out(statement: Statement, rows: list[tuple[Row, int]], columns: list[_Column], *, compact: bool) -> list[str]:
    cells = [["WEEK OF" if statement.by == "week" else statement.by.upper(), *(each.heading for each in columns)]]
    for row, depth in rows:
        name = "Total" if row is statement.total else _compact_key(row.key) if compact else row.key
        indent = "  " * (depth - 1) + "└ " if depth else ""
        cells.append([printable(one_line(cell)) for cell in (indent + name, *(each.cell(row) for each in columns))])
    return table(cells, right={place for place, each in enumerate(columns, 1) if each.is_figure})


def _columns(statement: Statement, *, compact: bool) -> list[_Column]:
    total = statement.total
    spell = short if compact else number
    by_session = statement.by == "session"
    largest = max(map(_weight, statement.rows)) if total.cost is None else max(row.cost or 0 for row in statement.rows)

    def bar(row: Row) -> str:
        weight = _weight(row) if total.cost is None else row.cost or 0
        return "" if row is total else "■" * min(round(_BAR * weight / (largest or 1)), _BAR)

    def summariser(row: Row) -> str:
        tokens = row.summariser_input_tokens + row.summariser_output_tokens
        return f"{spell(tokens)} ({row.summariser_calls:,})" if row.summariser_calls else "–"

    def last_used(row: Row) -> str:
        return local_time(row.last_used_at) if isinstance(row, SessionRow) else ""

    wanted = {
        _Column("LAST USED", last_used, False): by_session and not compact,
        _Column("REQUESTS", lambda row: number(row.requests)): not compact,
        _Column("INPUT", lambda row: "~" * bool(row.estimated_requests) + spell(row.input_tokens)): True,
        _Column("CACHED", lambda row: spell(row.cached_tokens)): not compact,
        _Column("HITS", lambda row: f"{row.cached_tokens / max(row.input_tokens, 1):.0%}"): True,
        _Column("OUTPUT", lambda row: spell(row.output_tokens)): True,
        _Column("SUMMARISER", summariser): total.summariser_calls,
        _Column("COST", statement.money): total.cost is not None,
        _Column("", bar, False): not by_session,
        _Column("MODELS", lambda row: ", ".join(row.models), False): statement.by not in ("session", "model")
        and not compact,
        _Column("ABOUT", lambda row: _shorten(_about(row)) if compact else _about(row), False): by_session,
    }
    return [column for column, is_wanted in wanted.items() if is_wanted]


def _weight(row: Row) -> int:
    return row.input_tokens + row.output_tokens + row.summariser_input_tokens + row.summariser_output_tokens


def _about(row: Row) -> str:
    if not isinstance(row, SessionRow):
        return ""
    if row.chain:
        return f"continues {' → '.join(row.chain)}"
    return f"fork of {row.forked_from}" if row.forked_from else clip(row.title, 60)


def _compact_key(key: str) -> str:
    """Keep the end of a long name, which for a folder says most."""
    key = _shorten(key)
    return key if len(key) <= _COMPACT_KEY else "…" + key[1 - _COMPACT_KEY :]


def _shorten(text: str) -> str:
    """Cut the ids that DSH made up to their first eight characters, which every command accepts."""
    return _MADE_UP_ID.sub(r"\1", text)


def _footnotes(statement: Statement) -> Iterator[str]:
    total = statement.total
    if statement.has_subagents:
        yield "A session's figures include those of the subagents below it."
    if total.summariser_calls:
        yield "The summariser's tokens, with its calls in brackets, are not in the input and output."
    if total.estimated_requests:
        yield f"~ The input of {counted(total.estimated_requests, 'request')} is estimated: the provider gave no count."
    yield from statement.caveats
