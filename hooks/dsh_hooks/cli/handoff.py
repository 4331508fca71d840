"""`dsh-hooks handoff`"""

import argparse

from dsh_hooks.brief.compose import gather
from dsh_hooks.brief.digest import Digest
from dsh_hooks.cli import stored
from dsh_hooks.cli.arguments import typed_text
from dsh_hooks.cli.output import complain, say, say_json
from dsh_hooks.handoff.prompt import hand_off
from dsh_hooks.setup.configured import config_of, current_plan, notebook_of
from dsh_hooks.transcripts import Follower
from dsh_realms import Clock


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", metavar="SID", help="a session id, or the start of one")
    parser.add_argument("task", metavar="TASK", help="what the successor is to do")
    parser.add_argument("--checkpoint", metavar="TEXT", default="", help="in place of the latest one; - reads stdin")
    parser.add_argument("--json", action="store_true")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    session, plan = stored.one_session(args, args.session), current_plan(args.home)
    notebook, follower = notebook_of(plan), Follower(session.path, Digest)
    brief = gather(session, follower.read(), notebook, plan.settings)
    task, checkpoint, room = (
        typed_text(args.task),
        typed_text(args.checkpoint),
        config_of(plan, "rollover").brief_max_chars,
    )
    prompt = hand_off(brief, notebook, task, checkpoint, source="user", ts=Clock().millis(), room=room)
    if args.json:
        say_json({"session_id": session.id, "prompt": prompt, "warnings": follower.reader.warnings})
        return 0
    for warning in follower.reader.warnings:
        complain(warning)
    say(prompt.replace("\r\n", "\n"))
    return 0
