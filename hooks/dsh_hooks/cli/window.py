"""`dsh-hooks window`: ask for a session's window by leaving a flag that DSH takes at its next step."""

import argparse
import time

from dsh_base import Refusal, show_size
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import say
from dsh_hooks.config import or_default
from dsh_hooks.setup.configured import current_plan
from dsh_hooks.window.choices import Choices, WindowConfig, means_default, means_full, window_flags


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
    session_id, is_stored = stored.session_or_new(args, args.session)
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
    if not config.allows(size := choices.parse(typed)):
        allowed = f"{choices.spell(config.minimum_window)} to the model's full window"
        raise Refusal(f"A window of {size:,} is outside the allowed range: {allowed}. The lower end is minimumWindow.")
    return typed
