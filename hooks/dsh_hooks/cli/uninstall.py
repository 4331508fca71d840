"""`dsh-hooks uninstall` takes the plugin's row out of DSH's patch files."""

import argparse

from dsh_base import state_dir
from dsh_hooks.cli.output import say, warn
from dsh_hooks.setup import uninstall


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("--profile", metavar="NAME", help="only this profile's own row (default: every row)")


def run(args: argparse.Namespace) -> int:
    """Uninstall, and say which files changed."""
    change = uninstall(args.home, profile=args.profile)
    for path in change.written:
        say(f"Removed from {path}")
    if change.written:
        say(f"Restart DSH if it is running. Notes, remembered entries and settings are kept in {state_dir(args.home)}")
    else:
        say(f"Nothing to remove in {args.home}")
    warn(change.warnings)
    return 0
