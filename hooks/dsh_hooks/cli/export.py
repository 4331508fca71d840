"""`dsh-hooks export`: give a session as Markdown that a colleague can read."""

import argparse
from pathlib import Path

from dsh_hooks.cli import stored, surveys
from dsh_hooks.cli.output import complain, progress_bar, say, warn
from dsh_hooks.report import Survey
from dsh_hooks.report.export import compose


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    stored.add_session(parser)
    stored.add_unmasked(parser)
    parser.add_argument("--out", metavar="FILE.md", type=Path, help="the file to write or replace (default: print)")
    parser.add_argument("--full", action="store_true", help="add reasoning, tool output and each window's summary")


def run(args: argparse.Namespace) -> int:
    """Print or write the document."""
    out = None if args.out in (None, Path("-")) else surveys.target(args)
    found = surveys.survey(args, with_cost=False)
    document = as_markdown(found, full=args.full)
    if out is None:
        say(document.decode().removesuffix("\n"))
    else:
        surveys.write(out, document)
        if out.suffix.lower() not in (".md", ".markdown", ".txt"):
            complain(f"{out.name} is Markdown, whatever its name says. `dsh-hooks report` gives an HTML page.")
    warn(found.warnings)
    return 0


def as_markdown(found: Survey, *, full: bool = False) -> bytes:
    """Return the session as a Markdown document, in UTF-8."""
    with progress_bar(found.session.size) as progress:
        return compose(found, progress, full=full)
