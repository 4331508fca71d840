"""`dsh-hooks report`: write a session's context history as one HTML page."""

import argparse
from pathlib import Path

from dsh_hooks.cli import stored, surveys
from dsh_hooks.cli.export import as_markdown
from dsh_hooks.cli.output import complain, warn
from dsh_hooks.report.page import render


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    stored.add_session(parser)
    stored.add_unmasked(parser)
    parser.add_argument("--out", metavar="FILE.html", type=Path, required=True, help="the page to write or replace")


def run(args: argparse.Namespace) -> int:
    """Write the page. A file with the name of a Markdown file gets what `export` would write."""
    out = surveys.target(args)
    found = surveys.survey(args)
    if out.suffix.lower() in (".md", ".markdown"):
        surveys.write(out, as_markdown(found))
        complain(f"{out.name} is Markdown, as from `dsh-hooks export`. For the HTML page, name a .html file.")
    else:
        surveys.write(out, render(found))
        if out.suffix.lower() not in (".html", ".htm"):
            complain(f"{out.name} is an HTML page, whatever its name says. `dsh-hooks export` gives Markdown.")
    warn(found.warnings)
    return 0
