"""`dsh-hooks search`."""

import argparse
import shlex

from dsh_hooks.cli import stored
from dsh_hooks.cli.output import complain, printable, say, say_json
from dsh_hooks.history.search import Found, Hit, newest_first, search


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="any part of any text, in any letter case; not a pattern")
    parser.add_argument("--session", metavar="SID", help="an id or the start of one (default: every session)")
    parser.add_argument("--limit", metavar="N", type=stored.whole_number(1), default=20, help="hits to show (20)")
    parser.add_argument("--types", help="roles or event types, with commas: user,assistant,tool/result")
    parser.add_argument("--cursor", help="go on where an earlier page of this search ended")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    warnings: list[str] = []
    pool = stored.open_pool(args.home, warnings)
    if args.session is None:
        sessions = newest_first(stored.all_sessions(args, warnings))
    else:
        sessions = [stored.one_session(args, args.session)]
    with stored.progress_bar(sum(session.size for session in sessions)) as progress:
        options = {"limit": args.limit, "types": args.types, "cursor": args.cursor}
        found = search(pool, sessions, args.query, progress=progress, **options)
    warnings += found.warnings
    cursor = found.hits[-1].cursor if found.remaining else None
    if args.json:
        hits = [_describe(hit) for hit in found.hits]
        say_json({"hits": hits, "total": found.total, "cursor": cursor, "warnings": warnings})
    else:
        _show(found, cursor, len(sessions))
        for warning in warnings:
            complain(f"warning: {warning}")
    return 0 if found.hits else 1


def _describe(hit: Hit) -> dict[str, object]:
    snippet = {"snippet": hit.entry.text, "match": hit.match, "offset": hit.offset, "length": hit.length}
    return {"session_id": hit.session_id, **stored.describe(hit.entry), **snippet}


def _show(found: Found, cursor: str | None, searched: int) -> None:
    for hit in found.hits:
        before, match, after = map(stored.one_line, hit.parts())
        offset = f"  offset {hit.offset}" if hit.offset else ""
        print(stored.paint(f"{stored.one_line(hit.session_id)}  {stored.heading(hit.entry)}{offset}", stored.HEADING))
        print(f"    {printable(before)}{stored.paint(match, stored.MATCH)}{printable(after)}")
    where = "1 session" if searched == 1 else f"{searched} sessions"
    if not found.total:
        say(f"No hits in {where}.")
    elif len(found.hits) < found.total:
        more = f" For the next, add: --cursor {shlex.quote(cursor)}" if cursor else ""
        say(f"{len(found.hits)} of {found.total} hits in {where}, newest first.{more}")
