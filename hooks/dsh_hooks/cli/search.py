"""`dsh-hooks search`, which finds a text in one stored session or in all of them."""

import argparse
import shlex

from dsh_hooks.cli import entries, stored
from dsh_hooks.cli.arguments import whole_number
from dsh_hooks.cli.output import HEADING, MATCH, one_line, paint, printable, say, say_json, warn
from dsh_hooks.cli.progress import progress_bar
from dsh_hooks.formatting import counted
from dsh_hooks.history.search import Found, Hit, newest_first, search


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("query", metavar="QUERY", help="any part of any text, in any letter case; not a pattern")
    parser.add_argument("--session", metavar="SID", help="an id or the start of one (default: every session)")
    parser.add_argument("--limit", metavar="N", type=whole_number(1), default=20, help="hits to show (20)")
    parser.add_argument("--types", help="roles or event types, with commas: user,assistant,tool/result")
    parser.add_argument("--cursor", help="go on where an earlier page of this search ended")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print a page of hits. The status is 1 if there are none."""
    warnings: list[str] = []
    pool = entries.open_pool(args.home, warnings)
    if args.session is None:
        sessions = newest_first(stored.all_sessions(args, warnings))
    else:
        sessions = [stored.one_session(args, args.session)]
    with progress_bar(sum(session.size for session in sessions)) as progress:
        options = {"limit": args.limit, "types": args.types, "cursor": args.cursor}
        found = search(pool, sessions, args.query, progress=progress, **options)
    warnings += found.warnings
    cursor = found.hits[-1].cursor if found.remaining else None
    if args.json:
        hits = [_describe(hit) for hit in found.hits]
        say_json({"hits": hits, "total": found.total, "cursor": cursor, "warnings": warnings})
    else:
        _show(found, cursor, len(sessions))
        warn(warnings)
    return 0 if found.hits else 1


def _describe(hit: Hit) -> dict[str, object]:
    snippet = {"snippet": hit.entry.text, "match": hit.match, "offset": hit.offset, "length": hit.length}
    return {"session_id": hit.session_id, **entries.describe(hit.entry), **snippet}


def _show(found: Found, cursor: str | None, searched: int) -> None:
    for hit in found.hits:
        before, match, after = map(one_line, hit.parts())
        offset = f"  offset {hit.offset}" if hit.offset else ""
        print(paint(f"{one_line(hit.session_id)}  {entries.heading(hit.entry)}{offset}", HEADING))
        print(f"    {printable(before)}{paint(match, MATCH)}{printable(after)}")
    where = counted(searched, "session")
    if not found.total:
        say(f"No hits in {where}.")
    elif len(found.hits) < found.total:
        more = f" For the next, add: --cursor {shlex.quote(cursor)}" if cursor else ""
        say(f"{len(found.hits)} of {found.total} hits in {where}, newest first.{more}")
