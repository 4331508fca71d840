"""`dsh-hooks sessions`: list the stored sessions."""

import argparse
from itertools import islice

from dsh_hooks.archive import StoredSession
from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import whole_number
from dsh_hooks.cli.output import one_line, say, say_json, warn
from dsh_hooks.cli.progress import progress_bar
from dsh_hooks.formatting import local_time, printable, table
from dsh_hooks.history.cache import cache_root, sweep
from dsh_hooks.transcripts import LogReader, Titled
from dsh_realms import Refusal

_OPENING = 100
"""DSH titles a session at its first prompt, so only this many items are read for the title."""


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("--limit", metavar="N", type=whole_number(1), help="only the N latest")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print the sessions, the latest first."""
    warnings: list[str] = []
    sessions = stored.all_sessions(args, warnings)[: args.limit]
    sweep(cache_root(args.home))
    titled = []
    with progress_bar(len(sessions)) as progress:
        for session in sessions:
            titled.append((session, _title(session, warnings)))
            progress(len(titled))
    if args.json:
        say_json({"sessions": [_describe(*pair) for pair in titled], "warnings": warnings})
        return 0
    if titled:
        _show(titled)
    else:
        say(f"No sessions under {stored.root_in(args)}.")
    warn(warnings)
    return 0


def _title(session: StoredSession, warnings: list[str]) -> str:
    try:
        opening = islice(LogReader(session.path).read_items(), _OPENING)
        titles = [item.title for item in opening if isinstance(item, Titled)]
    except (Refusal, OSError) as error:
        warnings.append(f"Session {session.id}: {error}")
        return ""
    return titles[-1] if titles else ""


def _describe(session: StoredSession, title: str) -> dict[str, object]:
    header = session.header
    return {
        "session_id": session.id,
        "title": title,
        "cwd": header.cwd,
        "parent": header.parent,
        "preset": header.preset,
        "format": header.version,
        "created_at": header.created_at,
        "updated_at": int(session.mtime * 1000),
        "bytes": session.size,
        "path": str(session.path),
    }


def _show(titled: list[tuple[StoredSession, str]]) -> None:
    """Print a table. No id is cut and no row is wrapped, so that they can be copied or piped to grep."""
    from rich.filesize import decimal

    rows = [["SESSION", "UPDATED", "SIZE", "FOLDER", "TITLE"]]
    for session, title in titled:
        about = f"{title[:80]} (child of {session.header.parent})" if session.header.parent else title[:80]
        cells = [
            session.id,
            local_time(session.mtime * 1000),
            decimal(session.size),
            session.header.cwd or "",
            about,
        ]
        rows.append([printable(one_line(cell)).strip() for cell in cells])
    say("\n".join(table(rows)))
