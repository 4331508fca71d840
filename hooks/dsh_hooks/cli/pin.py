"""`dsh-hooks pin`: pin a text for every later window of a session, or list its pins."""

import argparse

from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import typed_text
from dsh_hooks.cli.output import HEADING, one_line, paint, say, warn
from dsh_hooks.formatting import local_time
from dsh_hooks.notebook import MAX_PINNED_CHARS, Note, Pins
from dsh_hooks.setup.configured import current_plan, notebook_of
from dsh_realms import Clock


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    stored.add_session(parser)
    parser.add_argument("text", metavar="TEXT", nargs="*", help="- reads standard input; with none, list the pins")


def run(args: argparse.Namespace) -> int:
    """Pin the text if there is one, and else print the pins."""
    if args.session is not None and not args.text and not stored.names_a_session(args, args.session):
        args.session, args.text = None, [args.session]
    session = stored.session_to_read(args)
    notebook = notebook_of(current_plan(args.home))
    if args.text:
        note = Note(ts=Clock().millis(), source="user", text=typed_text(" ".join(args.text), MAX_PINNED_CHARS))
        number = Pins.of(session, notebook).add(note)
        say(f"Pinned as #{number} of session {session.id}. The model gets it at its next step and in every window.")
        return 0
    pages = notebook.read_with_inherited(session)
    warn(pages.warnings)
    for number, note in pages.pins:
        print(paint(one_line(f"#{number}  {local_time(note.ts)}  {note.source}"), HEADING))
        say(note.text + "\n")
    if not pages.pins:
        say(f"Session {session.id} has no pins.")
    return 0
