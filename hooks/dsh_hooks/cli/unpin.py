"""`dsh-hooks unpin`: remove one of a session's pins, whoever set it."""

import argparse

from dsh_hooks.cli import stored
from dsh_hooks.cli.output import say
from dsh_hooks.notebook import Note, Pins
from dsh_hooks.setup.configured import current_plan, notebook_of
from dsh_realms import Clock


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="a session id, or the start of one")
    parser.add_argument("number", metavar="N", help="the pin's number, as `dsh-hooks pin SID` lists it")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Remove the pin."""
    session = stored.one_session(args, args.session)
    pins = Pins.of(session, notebook_of(current_plan(args.home)))
    number = pins.remove(args.number, Note(ts=Clock().millis(), source="user", text=""))
    say(f"Pin #{number} of session {session.id} is removed.")
    return 0
