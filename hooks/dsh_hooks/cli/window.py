"""`dsh-hooks window`: ask for a session's window by leaving a flag that DSH takes at its next step."""

import argparse
import re
import time

from dsh_hooks.archive import find_session, list_sessions
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import say
from dsh_hooks.setup.configured import config_of, current_plan
from dsh_hooks.window.choices import Choices, WindowConfig, means_default, window_flags
from dsh_realms import Refusal

_GENERATED_ID = re.compile(r"(?:session-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORTEST_START = 6


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="an id, used yet or not; or the start of one that DSH made up")
    parser.add_argument("size", metavar="SIZE", help="300K, 307200, 307,200, 1M, or default")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Leave the flag, unless the settings alone show that it would be refused."""
    config = _config(args)
    typed = args.size.strip()
    wanted = "the model's default window" if means_default(typed) else f"a window of {_checked(typed, config)}"
    session_id, is_stored = _session(args)
    window_flags(args.home).post(session_id, {"ts": int(time.time() * 1000), "window": typed})
    when = "its next step" if is_stored else "its first step: no stored session has this id yet"
    say(f"Asked for {wanted} in session {session_id}, from {when}.")
    if not means_default(typed):
        say("A size above the model's own is refused then, in DSH's log and in the session's notes.")
    return 0


def _config(args: argparse.Namespace) -> WindowConfig:
    plan = current_plan(args.home)
    config = config_of(plan, "window")
    if not (plan.settings.enabled and isinstance(config, WindowConfig) and config.enabled):
        raise Refusal("The window hook is turned off, so nothing would take this request. See `dsh-hooks hooks`.")
    return config


def _checked(typed: str, config: WindowConfig) -> str:
    """Refuse a size below the minimum. Only DSH knows the model, and so the upper end of the range."""
    choices = Choices(config, None)
    if (size := choices.parse(typed)) < config.minimum_window:
        least = choices.spell(config.minimum_window)
        raise Refusal(f"A window of {size:,} is outside the allowed range: {least} to the model's default.")
    return typed


def _session(args: argparse.Namespace) -> tuple[str, bool]:
    """Return the id that is meant, and whether such a session is stored.

    `job-1` may be about to start while `job-10` is stored, so only an id that DSH made up can be shortened.
    """
    root = stored.root_in(args)
    given = args.session.strip()
    if find_session(root, given):
        return given, True
    start = given.lower().removeprefix("session-")
    generated = (each.id for each in list_sessions(root) if _GENERATED_ID.fullmatch(each.id))
    near = [name for name in generated if name.removeprefix("session-").startswith(start)]
    if len(start) < _SHORTEST_START or not near:
        return given, False
    if len(near) > 1:
        raise Refusal(f"{len(near)} session ids start with {given!r}. `dsh-hooks sessions` lists them.")
    return near[0], True
