"""`dsh-hooks install` adds the plugin's row to DSH's patch file."""

import argparse

from dsh_hooks.cli.output import say, warn
from dsh_hooks.setup import install
from dsh_hooks.setup.patchfile import patch_path


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("--profile", metavar="NAME", help="only this profile, such as web (default: every profile)")


def run(args: argparse.Namespace) -> int:
    """Install, and say which files changed."""
    known = args.home.is_dir()
    change = install(args.home, profile=args.profile)
    path = patch_path(args.home, args.profile)
    say(f"{'Installed' if path in change.written else 'Already installed'} in {path}")
    for other in change.written:
        if other != path:
            say(f"Updated the plugin's rows in {other}")
    if change.written:
        say("Start DSH as usual, or restart it if it is running. `dsh-hooks doctor` checks the set-up.")
    if not known:
        warn([f"{args.home} did not exist. If DSH's home is elsewhere, pass --home or set DSH_HOME."])
    warn(change.warnings)
    return 0
