"""`dsh-hooks continue`: make a session the successor of an earlier one, with nothing to copy."""

import argparse
import time
from pathlib import Path

from dsh_base import Refusal
from dsh_hooks.archive import find_session
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import say
from dsh_hooks.memory.earlier import ask_to_continue, choose_earlier
from dsh_hooks.setup.configured import current_plan, notebook_of


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    about = "the earlier session: an id or the start of one (default: the project's latest other session)"
    parser.add_argument("session", metavar="SID", nargs="?", help=about)
    about = "the successor: an id, used yet or not; or the start of one that DSH made up"
    parser.add_argument("--in", dest="successor", metavar="NEWSID", required=True, help=about)
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Leave the request, which the successor takes at its next step."""
    if off := [hook for hook in ("memory", "brief") if not stored.is_on(args.home, hook)]:
        raise Refusal(f"The {off[0]} hook is turned off, so nothing would take this request. See `dsh-hooks hooks`.")
    root, plan = stored.root_in(args), current_plan(args.home)
    session_id, is_stored = stored.session_or_new(args, args.successor)
    successor = find_session(root, session_id)
    folder = successor.header.cwd if successor else str(Path.cwd())
    named = None if args.session is None else stored.one_session(args, args.session)
    earlier = choose_earlier(args.home, root, folder, session_id, named)
    ask_to_continue(notebook_of(plan), session_id, earlier, int(time.time() * 1000), plan.settings.shared_language)
    when = "its next step" if is_stored else "its first step: no stored session has this id yet"
    say(f"Session {session_id} continues {earlier.spell('en')}, from {when}.")
    return 0
