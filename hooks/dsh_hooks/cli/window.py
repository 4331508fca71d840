"""`dsh-hooks window`: ask for a session's window by leaving a flag that DSH takes at its next step."""

import argparse
import re
import time

from dsh_base import Refusal, show_size
from dsh_hooks.archive import find_session, list_sessions
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import say, warn
from dsh_hooks.config import or_default
from dsh_hooks.formatting import spell_command
from dsh_hooks.setup.configured import current_plan
from dsh_hooks.window.choices import Choices, WindowConfig, means_default, means_full, window_flags

_GENERATED_ID = re.compile(r"(?:session-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORTEST_START = 6


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("session", metavar="SID", help="an id, used yet or not; or the start of one that DSH made up")
    parser.add_argument("size", metavar="SIZE", help="300K, 307200, 307,200, 1M, default, or full")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Leave the flag, unless the settings alone show that it would be refused."""
    config = _config(args)
    typed = args.size.strip()
    is_size = not (means_default(typed) or means_full(typed))
    wanted = f"a window of {_checked(typed, config)}" if is_size else _named(typed, config)
    session_id, is_stored = _session(args)
    window_flags(args.home).post(session_id, {"ts": int(time.time() * 1000), "window": typed})
    when = "its next step" if is_stored else "its first step: no stored session has this id yet"
    say(f"Asked for {wanted} in session {session_id}, from {when}.")
    if is_size:
        say("A size above the model's own is refused then, in DSH's log and in the session's notes.")
    return 0


def _config(args: argparse.Namespace) -> WindowConfig:
    plan = current_plan(args.home)
    config = or_default(plan.config_of("window"), WindowConfig)
    if not (plan.settings.enabled and config.enabled):
        raise Refusal("The window hook is turned off, so nothing would take this request. See `dsh-hooks hooks`.")
    return config


def _named(typed: str, config: WindowConfig) -> str:
    if means_full(typed):
        return "the model's full window"
    return f"the configured default of {show_size(config.default)}" if config.default else "the model's default window"


def _checked(typed: str, config: WindowConfig) -> str:
    """Refuse a size below the minimum. Only DSH knows the model, and so the upper end of the range."""
    choices = Choices(config, None)
    if (size := choices.parse(typed)) < config.minimum_window:
        least = choices.spell(config.minimum_window)
        raise Refusal(f"A window of {size:,} is outside the allowed range: {least} to the model's full window.")
    return typed


def _session(args: argparse.Namespace) -> tuple[str, bool]:
    """Return the id that is meant, and whether such a session is stored.

    `job-1` may be about to start while `job-10` is stored, so only an id that DSH made up can be shortened.
    """
    root = stored.root_in(args)
    given = args.session.strip()
    if find_session(root, given):
        return given, True
    start = given.casefold().removeprefix("session-")
    near = [each.id for each in list_sessions(root) if each.id.casefold().removeprefix("session-").startswith(start)]
    generated = [name for name in near if _GENERATED_ID.fullmatch(name)] if len(start) >= _SHORTEST_START else []
    if len(generated) > 1:
        raise Refusal(f"{len(generated)} session ids start with {given!r}. `dsh-hooks sessions` lists them.")
    if generated:
        return generated[0], True
    if near and start:
        others = f" and {len(near) - 1} more" if len(near) > 1 else ""
        meant = spell_command("dsh-hooks", "window", near[0], args.size.strip())
        warn([f"{given!r} is taken as a new id, though it is the start of {near[0]!r}{others}. For that one: {meant}"])
    return given, False
