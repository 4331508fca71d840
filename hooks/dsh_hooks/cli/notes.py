"""`dsh-hooks notes`: show a session's notes, or add one."""

import argparse
import sys

import msgspec

from dsh_hooks.cli import stored
from dsh_hooks.cli.output import HEADING, complain, one_line, paint, say, say_json
from dsh_hooks.formatting import local_time
from dsh_hooks.notes import MAX_NOTE_CHARS, Note
from dsh_hooks.setup.configured import current_plan, notebook_of
from dsh_realms import Clock, Refusal


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="a session id, or the start of one")
    parser.add_argument("--add", metavar="TEXT", help="save a note, which becomes the latest checkpoint; - reads stdin")
    parser.add_argument("--tag", help="the tag of the new note, or of the notes to show")
    parser.add_argument("--json", action="store_true")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Save the new note if there is one, and else print the notes."""
    session = stored.one_session(args, args.session)
    notebook = notebook_of(current_plan(args.home))
    tag = (args.tag or "").strip()
    if args.add is not None:
        if not (text := typed_text(args.add)).strip():
            raise Refusal("The note is empty.")
        notebook.append(session.id, Note(ts=Clock().millis(), source="user", tag=typed_text(tag) or None, text=text))
    pages = notebook.read_with_inherited(session)
    numbered = [
        (n, note) for n, note in enumerate(pages.notes, 1) if tag.casefold() in ("", (note.tag or "").casefold())
    ]
    if args.json:
        notes = [{"number": number, **msgspec.to_builtins(note)} for number, note in numbered]
        say_json({"session_id": session.id, "notes": notes, "warnings": pages.warnings})
        return 0
    for warning in pages.warnings:
        complain(warning)
    if args.add is not None:
        say(f"Saved as note #{len(pages.notes)} of session {session.id}.")
        return 0
    for number, note in numbered:
        label = [f"#{number}", local_time(note.ts), note.source, note.tag, note.outcome]
        print(paint(one_line("  ".join(filter(None, label))), HEADING))
        say(note.text.replace("\r\n", "\n") + "\n")
    if not numbered:
        say(f"Session {session.id} has no notes" + (f" tagged {tag}." if tag else "."))
    return 0


def typed_text(given: str) -> str:
    """Return an argument's text, or standard input for `-`."""
    try:
        data = sys.stdin.buffer.read(4 * MAX_NOTE_CHARS + 4) if given == "-" else given.encode()
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise Refusal(f"The text is not UTF-8, or is over the limit of {MAX_NOTE_CHARS:,} characters.") from None
