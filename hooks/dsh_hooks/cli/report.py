"""`dsh-hooks report`: write a session's context history as one HTML page."""

import argparse
from pathlib import Path

from dsh_hooks.cli import stored
from dsh_hooks.cli.output import say, warn
from dsh_hooks.cli.progress import progress_bar
from dsh_hooks.report import survey_session
from dsh_hooks.report.page import render
from dsh_realms import Refusal, write_atomically


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="an id or the start of one")
    parser.add_argument("--out", metavar="FILE.html", type=Path, required=True, help="the page to write or replace")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Write the page, and say where it is."""
    session = stored.one_session(args, args.session)
    out = args.out.expanduser().resolve()
    if out.exists() and not out.is_file():
        raise Refusal(f"{out} is not a file. Give --out a file name, such as report.html.")
    if out.is_relative_to(stored.root_in(args).resolve()):
        raise Refusal(f"{out} is among DSH's transcripts, which are never written to. Choose another folder.")
    with progress_bar(session.size) as progress:
        found = survey_session(args.home, session, progress)
    try:
        write_atomically(out, render(found), sync=False)
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}") from None
    say(f"Wrote {out}")
    warn(found.warnings)
    return 0
