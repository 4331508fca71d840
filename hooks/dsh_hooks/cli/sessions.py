"""`dsh-hooks sessions`: list the stored sessions."""

import argparse

from rich.filesize import decimal

from dsh_hooks.archive import StoredSession
from dsh_hooks.caches import sweep_caches
from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import whole_number
from dsh_hooks.cli.output import HEADING, one_line, paint, progress_bar, say, say_json, warn
from dsh_hooks.formatting import clip, local_time, printable, short, table
from dsh_hooks.report.costs import Tally, TallyStore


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
    sessions = [each for each in sessions if stored.is_in_folder(args, each.header.cwd)][: args.limit]
    sweep_caches(args.home, "search")
    store = TallyStore(args.home, warnings)
    listed = []
    with progress_bar(len(sessions)) as progress:
        for session in sessions:
            listed.append((session, store.tally_of(session.path)))
            progress(len(listed))
    if args.json:
        say_json({"sessions": [_describe(*pair) for pair in listed], "warnings": warnings})
        return 0
    if listed:
        _show(listed)
    elif args.folder:
        say(f"No session was started in {args.folder} or below it.")
    else:
        say(f"No sessions under {stored.root_in(args)}.")
    warn(warnings)
    return 0


def _describe(session: StoredSession, tally: Tally | None) -> dict[str, object]:
    header = session.header
    spent = tally.requests() if tally else None
    return {
        "session_id": session.id,
        "title": tally.title if tally else "",
        "cwd": header.cwd,
        "parent": header.parent,
        "preset": header.preset,
        "format": header.version,
        "created_at": header.created_at,
        "updated_at": int(session.mtime * 1000),
        "bytes": session.size,
        "path": str(session.path),
        "requests": spent and spent.calls,
        "input_tokens": spent and spent.input,
        "cached_tokens": spent and spent.cached,
        "output_tokens": spent and spent.output,
    }


def _show(listed: list[tuple[StoredSession, Tally | None]]) -> None:
    """Print a table. No id is cut and no row is wrapped, so that they can be copied or piped to grep."""
    rows = [["SESSION", "UPDATED", "SIZE", "TOKENS IN", "OUT", "FOLDER", "TITLE"]]
    for session, tally in listed:
        header = session.header
        spent = tally.requests() if tally else None
        tokens = [short(spent.input), short(spent.output)] if spent else ["?", "?"]
        about = clip(tally.title if tally else "", 80) + (f" (child of {header.parent})" if header.parent else "")
        cells = [session.id, local_time(session.mtime * 1000), decimal(session.size), *tokens, header.cwd or "", about]
        rows.append([printable(one_line(cell)).strip() for cell in cells])
    heading, *lines = table(rows, right={2, 3, 4})
    print(paint(heading, HEADING), *lines, sep="\n")
