"""`dsh-hooks uninstall`."""

import argparse

from dsh_hooks.cli.output import complain, say
from dsh_hooks.setup import uninstall
from dsh_realms import state_dir


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profile", metavar="NAME", help="only this profile's own row (default: every row)")


def run(args: argparse.Namespace) -> int:
    change = uninstall(args.home, profile=args.profile)
    for path in change.written:
        say(f"Removed from {path}")
    if change.written:
        say(f"Restart DSH if it is running. Notes and settings are kept in {state_dir(args.home)}")
    else:
        say(f"Nothing to remove in {args.home}")
    for warning in change.warnings:
        complain(f"warning: {warning}")
    return 0
