"""`dsh-hooks remember`: add to, list, change or remove what is remembered for a project."""

import argparse
import os
import time
from pathlib import Path

from msgspec import to_builtins

from dsh_base import Refusal
from dsh_hooks.archive import project_of
from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import typed_text
from dsh_hooks.cli.output import HEADING, one_line, paint, say, say_json, warn
from dsh_hooks.formatting import local_time
from dsh_hooks.memory import MAX_CHARS, Memory
from dsh_hooks.notebook import Pins
from dsh_hooks.setup.configured import current_plan, notebook_of


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("text", metavar="TEXT", nargs="*", help="- reads standard input; with none, list the entries")
    parser.add_argument("--folder", metavar="DIR", help="a folder of the project (default: the present one)")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--change", metavar="N", help="give this entry the new TEXT")
    action.add_argument("--remove", metavar="N", help="remove this entry")
    action.add_argument("--pin", nargs=2, metavar=("SID", "N"), help="make an entry of a session's pin")
    action.add_argument("--moved-from", metavar="DIR", help="copy in the entries from where the project was before")
    action.add_argument("--json", action="store_true", help="list the entries as JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Make the change that was asked for, or else print the entries."""
    stored.root_in(args)
    if args.text and (args.remove or args.pin or args.moved_from or args.json):
        raise Refusal("TEXT goes only with --change, or by itself.")
    session = stored.one_session(args, args.pin[0]) if args.pin else None
    folder = os.path.expanduser(args.folder or (session and session.header.cwd) or ".")  # noqa: PTH111
    memory = Memory(args.home, project_of(folder))
    if not (Path(folder).is_dir() or memory.stamp()):
        raise Refusal(f"There is no folder {folder}.")
    # DSH sets this in the shell that it gives a model, whose words must not pass for the user's.
    source = "model" if os.environ.get("DSH_SHELL") else "user"
    now = int(time.time() * 1000)
    text = typed_text(" ".join(args.text), MAX_CHARS)
    if args.remove is not None:
        entry = memory.remove(args.remove, source)
        say(f"Entry #{entry.number} of {memory.project} is removed. It said: {one_line(entry.text)}")
    elif args.moved_from is not None:
        old = Memory(args.home, Path(os.path.realpath(os.path.expanduser(args.moved_from))))  # noqa: PTH111
        if not old.entries():
            raise Refusal(f"Nothing is remembered for {old.project}. Name the root that the project had.")
        say(f"Copied {memory.take_over(old)} of the {len(old.entries())} entries of {old.project} to {memory.project}.")
    elif args.change is not None:
        say(f"Entry #{memory.change(args.change, text, source, now).number} of {memory.project} is changed.")
    elif session or args.text:
        if session:
            _, pin = Pins.of(session, notebook_of(current_plan(args.home))).find(args.pin[1])
            text, source = pin.text, pin.source if source == "user" else source
        say(f"Remembered as #{memory.add(text, source, now).number} for {memory.project}.")
        if not stored.is_on(args.home, "memory"):
            warn(["The memory hook is turned off, so no session gets it. See `dsh-hooks hooks`."])
    else:
        _show(memory, as_json=args.json)
    return 0


def _show(memory: Memory, *, as_json: bool) -> None:
    entries = memory.entries()
    if as_json:
        say_json({"project": str(memory.project), "file": str(memory.path), "entries": to_builtins(entries)})
        return
    for entry in entries:
        print(paint(one_line(f"#{entry.number}  {local_time(entry.ts)}  {entry.source}"), HEADING))
        say("    " + entry.text.replace("\n", "\n    "))
    if not entries:
        say(f"Nothing is remembered for {memory.project}.")
