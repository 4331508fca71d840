"""`dsh-hooks forget` shows where a text stands in a session and its relatives, and with `--yes` has it forgotten."""

import argparse

from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import typed_text, whole_number
from dsh_hooks.cli.output import one_line, say, warn
from dsh_hooks.forget import Forgetting, texts_of_event, texts_of_note
from dsh_hooks.forget.forgetting import Occurrence
from dsh_hooks.formatting import counted, excerpt, quote, table
from dsh_hooks.notebook import Notebook
from dsh_hooks.setup.configured import current_plan, notebook_of
from dsh_realms import Clock, Refusal

_ROWS_SHOWN = 30


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="a session id, or the start of one")
    about = "the exact text; - reads standard input, which keeps it out of your shell's history"
    parser.add_argument("text", metavar="TEXT", nargs="?", help=about)
    about = "the text of this event, as `search` and `read` number it"
    parser.add_argument("--seq", metavar="N", type=whole_number(0), action="append", default=[], help=about)
    about = "the text of this note or pin"
    parser.add_argument("--note", metavar="N", type=whole_number(1), action="append", default=[], help=about)
    parser.add_argument("--yes", action="store_true", help="forget it, which cannot be undone (default: only show)")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Show what was found, and forget it if asked to. The status is 1 if nothing was found."""
    if args.text is None and not args.seq and not args.note:
        raise Refusal("Say what to forget: give TEXT, --seq N or --note N.")
    session = stored.one_session(args, args.session)
    notebook = notebook_of(current_plan(args.home))
    as_stored = Notebook(notebook.folder).read_with_inherited(session)
    wholes = [text for seq in args.seq for text in texts_of_event(session, seq)]
    wholes += [text for number in args.note for text in texts_of_note(as_stored, number)]
    forgetting = Forgetting(args.home, notebook, session, args.text and typed_text(args.text), wholes)
    warn(forgetting.warnings)
    if not args.yes:
        for text in forgetting.texts:
            say(f"To forget: {quote(excerpt(text))}")
    _show_findings(forgetting)
    if args.yes:
        forgetting.carry_out(Clock().millis())
    for line in forgetting.outcome():
        say(line)
    return 0 if forgetting.findings else 1


def _show_findings(forgetting: Forgetting) -> None:
    rows = [[one_line(each.session_id), _place(each), one_line(each.snippet)] for each in forgetting.findings]
    for line in table([["SESSION", "WHERE", "AFTERWARDS"], *rows[:_ROWS_SHOWN]]) if rows else ():
        say(line)
    if len(rows) > _ROWS_SHOWN:
        say(f"… and {counted(len(rows) - _ROWS_SHOWN, 'more place')}")


def _place(found: Occurrence) -> str:
    return f"project entry {found.entry}" if found.entry else f"note {found.note}" if found.note else f"seq {found.seq}"
