"""`dsh-hooks clean` lists what we keep in a home and its size, and with `--yes` removes what nothing needs."""

import argparse

from rich.filesize import decimal

from dsh_base import Refusal, state_dir
from dsh_hooks.caches import remove_caches
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import one_line, say, warn
from dsh_hooks.formatting import counted, number, table
from dsh_hooks.setup.cleaning import FileGroup, StoredFiles


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("--yes", action="store_true", help="remove caches and expired requests (default: only list)")
    about = "with --yes, also remove the notes of these sessions, which you have deleted"
    parser.add_argument("--deleted-notes", metavar="SID", nargs="*", help=about)
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print each kind of file with its size and its fate, and remove some if asked to."""
    sessions = stored.root_in(args)
    files = StoredFiles(args.home, sessions)
    warn(files.warnings)
    chosen = _chosen(args.deleted_notes or [], files)
    notes = dict(zip(files.deleted, files.deleted_notes().paths, strict=True))
    going = [*files.caches, files.expired_requests()]
    if chosen:
        going.append(FileGroup("notes of deleted sessions", [notes.pop(each) for each in chosen]))
    staying = [*([FileGroup("notes with no transcript here", list(notes.values()))] if notes else []), *files.kept()]
    freed = decimal(sum(group.size for group in going))
    rows = [_row(group, "removed" if args.yes else "--yes removes them") for group in going]
    rows += [_row(group, "kept") for group in staying]
    if args.yes:
        remove_caches(args.home)
        files.retire_expired()
        files.remove_notes(chosen)

    say(f"In {state_dir(args.home)}\n")
    for line in table([["WHAT", "COUNT", "SIZE", ""], *rows], right=(1, 2)):
        say(line)
    if notes:
        ids = " ".join(map(one_line, notes))
        say(f"\n{sessions} has no transcript for the notes of {counted(len(notes), 'session')}: {ids}")
        say("They may be kept on another disk. If you have deleted some, give their ids after --deleted-notes.")
    say(f"\nFreed {freed}." if args.yes else f"\nNothing was removed. With --yes this frees {freed}.")
    return 0


def _chosen(asked: list[str], files: StoredFiles) -> list[str]:
    """Return the sessions whose notes are to go.

    Notes cannot be made again, and a deleted session looks like one that is stored elsewhere. So each must be named.
    """
    for session_id in asked:
        if session_id not in files.deleted:
            cause = "Give the id in full. One that has a transcript, or whose notes another needs, is not listed."
            raise Refusal(f"{session_id!r} is not among the deleted sessions that `clean` lists. {cause}")
    return list(dict.fromkeys(asked))


def _row(group: FileGroup, fate: str) -> list[str]:
    return [group.name, number(len(group.paths)), decimal(group.size), fate if group.paths else ""]
