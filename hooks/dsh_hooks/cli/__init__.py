"""The `dsh-hooks` command.

To add a command, give it a line in `COMMANDS` and a module of its name here, with `configure(parser)` and
`run(args) -> exit status`. Only the one asked for is imported, because start-up is most of a cached search's time.
"""

import argparse
import atexit
import gc
import importlib
import io
import sys
from collections.abc import Sequence

from dsh_base import Refusal, find_home
from dsh_hooks import __version__
from dsh_hooks.cli.output import complain

COMMANDS = {
    "demo": "watch a task run through a window, with no key and no network",
    "install": "add the plugin to your DSH",
    "uninstall": "take the plugin out of your DSH; notes are kept",
    "migrate": "move from dsh-context-budget or dsh-window; it shows the changes first",
    "clean": "list what dsh-hooks keeps and its size, and remove caches",
    "doctor": "check the set-up, with a fix for each failure",
    "hooks": "show the realms and the state of each hook",
    "sessions": "list stored sessions",
    "status": "show a session's context use and waiting requests",
    "report": "write a session's context history as one HTML page",
    "export": "give a session as Markdown that a colleague can read",
    "usage": "total tokens and cost by session, folder, day or model",
    "search": "find text in one session or in all of them",
    "read": "print a session's original text",
    "notes": "read or add to a session's notes",
    "pin": "pin a rule or fact for every later window of a session",
    "unpin": "remove a pin",
    "remember": "remember a rule or fact for every session of a project",
    "forget": "take a text out of briefs, notes, search and exports; it shows the places first",
    "brief": "print what a new window of a session would hold now",
    "handoff": "print a prompt that lets a new session take over",
    "continue": "make a session the successor of an earlier one",
    "rollover": "ask a session to open a new window at its next step",
    "window": "set a session's context window",
    "simulate": "run a scenario on the simulated host",
}
_HOME_HELP = "DSH's home (default: $DSH_HOME, else ~/.dsh)"


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 0; 1 for no hits or a failed check; 2 for an error."""
    args = _parse(sys.argv[1:] if argv is None else argv)
    if argv is None:
        # What is imported lives as long as the process, so no collection need look at it, even at exit.
        gc.freeze()
        atexit.register(gc.freeze)
        gc.set_threshold(50_000)
    args.home = find_home(args.home)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows a file or a pipe would get the local code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        sys.stdout = None  # or the interpreter flushes it again at exit, and complains
        return 0
    except (Refusal, OSError) as error:
        complain(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="dsh-hooks", description="Context management for DeepSeek Harness.")
    parser.add_argument("--version", action="version", version=f"dsh-hooks {__version__}")
    parser.add_argument("--home", help=_HOME_HELP)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv:
            module = importlib.import_module(f"{__name__}.{name}")
            command.add_argument("--home", default=argparse.SUPPRESS, help=_HOME_HELP)
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser.parse_args(argv)
