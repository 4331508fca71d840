"""`dsh-hooks handoff` saves a handoff, and prints the prompt that lets a new session take over."""

import argparse

from dsh_base import Refusal
from dsh_hooks.brief import Briefs
from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import typed_text
from dsh_hooks.cli.offline import damage_in, with_hooks
from dsh_hooks.cli.output import say, say_json, warn
from dsh_hooks.handoff.hook import HandoffArguments, hand_off


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    stored.add_session(parser)
    parser.add_argument("task", metavar="TASK", help="what the successor is to do")
    parser.add_argument("--checkpoint", metavar="TEXT", default="", help="a new checkpoint; - reads stdin")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_unmasked(parser)


def run(args: argparse.Namespace) -> int:
    """Save the handoff and print its prompt."""
    if args.session is None and stored.names_a_session(args, args.task):
        raise Refusal("Say what the successor is to do: `dsh-hooks handoff [SID] TASK`, with the task in quotes.")
    found = stored.session_to_read(args)
    arguments = HandoffArguments(typed_text(args.task), typed_text(args.checkpoint))
    prompt = with_hooks(
        args.home,
        found,
        lambda ctx, session: hand_off(ctx, ctx.service(Briefs), session, found, arguments, "user"),
        masks=not args.unmasked,
    )
    warnings = damage_in(found)
    if args.json:
        say_json({"session_id": found.id, "prompt": prompt, "warnings": warnings})
    else:
        warn(warnings)
        say(prompt.replace("\r\n", "\n"))
    return 0
