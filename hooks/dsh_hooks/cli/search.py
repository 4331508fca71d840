"""`dsh-hooks search`, which finds a text in one stored session or in all of them."""

import argparse
from functools import partial

from dsh_hooks.cli import entries, stored
from dsh_hooks.cli.arguments import whole_number
from dsh_hooks.cli.output import HEADING, MATCH, complain, one_line, paint, printable, progress_bar, say, say_json, warn
from dsh_hooks.formatting import counted, spell_command
from dsh_hooks.history.entries import Found, Hit, parse_types
from dsh_hooks.history.search import newest_first, search


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("query", metavar="QUERY", help="any part of any text, in any letter case; not a pattern")
    ways = "exact: the query as it is (default); ranked: by its words, in any order and form; auto: exact, then ranked"
    parser.add_argument("--match", type=str.lower, choices=("exact", "ranked", "auto"), default="exact", help=ways)
    parser.add_argument("--session", metavar="SID", help="an id or the start of one (default: every session)")
    parser.add_argument("--limit", metavar="N", type=whole_number(1), default=20, help="hits to show (20)")
    parser.add_argument("--types", help="roles or event types, with commas: user,assistant,tool/result,note")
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
    wants_notes = "note" in parse_types(args.types)
    notebook = stored.notebook_in(args.home, warnings) if wants_notes else None
    ask = partial(search, pool, sessions, args.query, limit=args.limit, match=args.match)
    with progress_bar(sum(session.size for session in sessions) * (1 if args.match == "exact" else 2)) as progress:
        found = ask(types=args.types, cursor=args.cursor, notebook=notebook, progress=progress)
    warnings += found.warnings
    if args.json:
        hits = [_describe(hit) | ({} if args.match == "exact" else {"ranked": hit.ranked}) for hit in found.hits]
        say_json({"hits": hits, "total": found.total, "cursor": found.cursor, "warnings": warnings})
    else:
        _show(found, len(sessions))
        warn(warnings)
    if not found.total:
        if not wants_notes and (notes := ask(types="note", notebook=stored.notebook_in(args.home, [])).total):
            (complain if args.json else say)(f"It is in {counted(notes, 'note')}: add --types note")
        if args.match == "exact" and not args.json:
            say("To find its words in any order and form, add --match ranked")
    return 0 if found.hits else 1


def _describe(hit: Hit) -> dict[str, object]:
    snippet = {"snippet": hit.entry.text, "match": hit.match, "offset": hit.offset, "length": hit.length}
    return {"session_id": hit.session_id, **entries.describe(hit.entry), **snippet}


def _show(found: Found, searched: int) -> None:
    for hit in found.hits:
        before, match, after = map(one_line, hit.parts())
        about = (f"  offset {hit.offset}" if hit.offset else "") + ("  ranked" if hit.ranked else "")
        print(paint(f"{one_line(hit.session_id)}  {entries.heading(hit.entry)}{about}", HEADING))
        print(f"    {printable(before)}{paint(match, MATCH)}{printable(after)}")
    where = counted(searched, "session")
    if not found.total:
        say(f"No hits in {where}.")
    elif len(found.hits) < found.total:
        order = "newest first" if not found.ranked else "exact ones first" if found.exact else "best first"
        more = f" For the next, add: --cursor {spell_command(found.cursor)}" if found.cursor else ""
        say(f"{len(found.hits)} of {found.total} hits in {where}, {order}.{more}")
