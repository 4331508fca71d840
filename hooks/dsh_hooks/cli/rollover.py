"""`dsh-hooks rollover` asks a session to open a new window at its next step."""

import argparse

from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import typed_text
from dsh_hooks.cli.output import complain, say, say_json
from dsh_hooks.config import RolloverConfig, or_default
from dsh_hooks.flags import post_request, rollover_flags
from dsh_hooks.notebook import Note
from dsh_hooks.setup.configured import current_plan, notebook_of
from dsh_realms import Clock


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="a session id, or the start of one")
    parser.add_argument(
        "--checkpoint", metavar="TEXT", default="", help="what the new window starts with; - reads stdin"
    )
    parser.add_argument("--json", action="store_true")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Save the checkpoint, if there is one, and post the request."""
    session = stored.one_session(args, args.session)
    plan = current_plan(args.home)
    checkpoint = typed_text(args.checkpoint)
    flags = rollover_flags(args.home)
    now = Clock().millis()
    if saved := bool(checkpoint.strip()):
        notebook_of(plan).append(session.id, Note(ts=now, source="user", tag="checkpoint", text=checkpoint))
    post_request(flags, session.id, ts=now, source="user", checkpoint=saved)
    if not (plan.settings.enabled and or_default(plan.config_of("rollover"), RolloverConfig).enabled):
        complain("Rollover is turned off in the settings, so the request waits until it is turned on.")
    if args.json:
        say_json({"session_id": session.id, "flag": str(flags.path(session.id))})
    else:
        say(f"Session {session.id} opens a new window at its next step. `dsh-hooks notes` will show the outcome.")
    return 0
