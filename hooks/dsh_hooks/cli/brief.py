"""`dsh-hooks brief` prints what a new window of a session would hold now."""

import argparse

from dsh_hooks.brief import Briefs
from dsh_hooks.cli import stored
from dsh_hooks.cli.offline import damage_in, with_hooks
from dsh_hooks.cli.output import say, say_json, warn


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    stored.add_session(parser)
    stored.add_unmasked(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    """Print the brief. Nothing is changed."""
    session = stored.session_to_read(args)
    brief = with_hooks(args.home, session, lambda ctx, _: ctx.service(Briefs).preview(session), masks=not args.unmasked)
    warnings = damage_in(session)
    if args.json:
        say_json({"session_id": session.id, "brief": brief, "warnings": warnings})
    else:
        warn(warnings)
        say(brief.replace("\r\n", "\n"))
    return 0
