"""`dsh-hooks sessions`: list the stored sessions."""

import argparse
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.filesize import decimal

from dsh_hooks.archive import StoredSession
from dsh_hooks.caches import PURPOSES, sweep_caches
from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import whole_number
from dsh_hooks.cli.output import HEADING, one_line, paint, progress_bar, say, say_footnotes, say_json, warn
from dsh_hooks.cli.pricing import prices_in
from dsh_hooks.costs import Row, SessionRow, Statement, Tally, TallyStore, draw_up
from dsh_hooks.formatting import clip, local_time, printable, short, table


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("--limit", metavar="N", type=whole_number(1), help="only the N latest")
    stored.add_folder(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print the sessions, the latest first."""
    warnings: list[str] = []
    sessions = stored.all_sessions(args, warnings)
    for purpose in PURPOSES:
        sweep_caches(args.home, purpose)
    with progress_bar(len(sessions)) as progress:
        tallies = TallyStore(args.home, warnings).tallies_of((each.path for each in sessions), progress)
    statement = draw_up(tallies.values(), prices_in(args.home, warnings))
    rows = {(row.session_id, row.cwd): row for row in _with_subagents(statement.rows)}
    listed = [
        _Listed(each, tallies.get(each.path), rows.get((each.id, each.header.cwd)))
        for each in sessions
        if stored.is_in_folder(args, each.header.cwd)
    ]
    listed = sorted(listed, key=lambda each: -each.updated_at)[: args.limit]
    if args.json:
        prices = {"currency": statement.currency, "prices_as_of": statement.prices_as_of}
        say_json({"sessions": [*map(_describe, listed)], **prices, "warnings": warnings})
        return 0
    if listed:
        _show(listed, statement)
    elif args.folder:
        say(f"No session was started in {args.folder} or below it.")
    else:
        say(f"No sessions under {stored.root_in(args)}.")
    warn(warnings)
    return 0


class _Listed(NamedTuple):
    """A session with its own tally, and the row that includes its subagents. An unreadable one has neither."""

    session: StoredSession
    tally: Tally | None
    row: Row | None

    @property
    def updated_at(self) -> int:
        return (self.tally.updated_at if self.tally else 0) or self.session.header.created_at

    def own(self) -> Row | None:
        """Total the session's own calls."""
        total = Row(key=self.session.id)
        for slot in self.tally.slots if self.tally else ():
            total.add(slot, None)
        return total if self.tally else None


def _with_subagents(rows: Iterable[Row]) -> Iterator[SessionRow]:
    for row in rows:
        if isinstance(row, SessionRow):
            yield row
            yield from _with_subagents(row.subagents)


def _describe(listed: _Listed) -> dict[str, object]:
    session, tally, row = listed
    header, own = session.header, listed.own()
    return {
        "session_id": session.id,
        "title": tally.title if tally else "",
        "cwd": header.cwd,
        "parent": header.parent,
        "preset": header.preset,
        "format": header.version,
        "created_at": header.created_at,
        "updated_at": listed.updated_at,
        "bytes": session.size,
        "path": str(session.path),
        "requests": own and own.requests,
        "input_tokens": own and own.input_tokens,
        "cached_tokens": own and own.cached_tokens,
        "output_tokens": own and own.output_tokens,
        "cost": row and row.cost,
        "unpriced_models": row.unpriced_models if row else [],
    }


def _show(listed: list[_Listed], statement: Statement) -> None:
    """Print a table. No id is cut and no row is wrapped, so that they can be copied or piped to grep."""
    rows = [["SESSION", "UPDATED", "SIZE", "TOKENS IN", "OUT", "COST", "FOLDER", "TITLE"]]
    for each in listed:
        session, tally, row = each
        header, own = session.header, each.own()
        tokens = [short(own.input_tokens), short(own.output_tokens)] if own else ["?", "?"]
        cost = statement.money(row) if row else "–" if tally else "?"
        about = clip(tally.title if tally else "", 80) + (f" (child of {header.parent})" if header.parent else "")
        cells = [session.id, local_time(each.updated_at), decimal(session.size), *tokens, cost, header.cwd or "", about]
        rows.append([printable(one_line(cell)).strip() for cell in cells])
    heading, *lines = table(rows, right={2, 3, 4, 5})
    print(paint(heading, HEADING), *lines, sep="\n")
    say_footnotes(["A session's cost includes that of its subagents."] * statement.has_subagents + statement.caveats)
