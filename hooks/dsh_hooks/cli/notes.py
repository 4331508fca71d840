"""`dsh-hooks notes`: show a session's notes, or add one."""

import argparse

import msgspec

from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import typed_text
from dsh_hooks.cli.output import HEADING, one_line, paint, say, say_json, warn
from dsh_hooks.formatting import local_time
from dsh_hooks.notebook import Note
from dsh_hooks.setup.configured import current_plan, notebook_of
from dsh_realms import Clock, Refusal


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    stored.add_session(parser)
    parser.add_argument("--add", metavar="TEXT", help="save a note for the next window; - reads standard input")
    parser.add_argument("--tag", help="the tag of the new note, or of the notes to show")
    parser.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> int:
    """Save the new note if there is one, and else print the notes."""
    if args.add is not None and args.session is None:
        raise Refusal("Name the session that the note is for. `dsh-hooks sessions` lists them.")
    session = stored.session_to_read(args)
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
    warn(pages.warnings)
    if args.add is not None:
        say(f"Saved as note #{len(pages.notes)} of session {session.id}.")
        return 0
    pins = dict(pages.pins)
    for number, note in numbered:
        if note.unpin:
            continue
        pinned = note.pin and ("pinned" if number in pins else "no longer pinned")
        label = [f"#{number}", local_time(note.ts), note.source, note.tag, note.outcome, pinned]
        print(paint(one_line("  ".join(filter(None, label))), HEADING))
        say(note.text.replace("\r\n", "\n") + "\n")
    if not numbered:
        say(f"Session {session.id} has no notes" + (f" tagged {tag}." if tag else "."))
    return 0
