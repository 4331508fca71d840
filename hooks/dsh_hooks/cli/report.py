"""`dsh-hooks report`."""

import argparse
from pathlib import Path

from dsh_hooks.cli import stored
from dsh_hooks.cli.output import complain, say
from dsh_hooks.report.page import render
from dsh_hooks.report.survey import survey
from dsh_realms import Refusal, write_atomically


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", metavar="SID", help="an id or the start of one")
    parser.add_argument("--out", metavar="FILE.html", type=Path, required=True, help="the page to write or replace")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    session, out = stored.one_session(args, args.session), args.out.expanduser().resolve()
    if out.exists() and not out.is_file():
        raise Refusal(f"{out} is not a file. Give --out a file name, such as report.html.")
    if out.is_relative_to(stored.root_in(args).resolve()):
        raise Refusal(f"{out} is among DSH's transcripts, which are never written to. Choose another folder.")
    with stored.progress_bar(session.size) as progress:
        found = survey(args.home, session, progress)
    page = render(found)
    try:
        write_atomically(out, page, sync=False)
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}") from None
    say(f"Wrote {out}")
    for warning in found.warnings:
        complain(f"warning: {warning}")
    return 0
