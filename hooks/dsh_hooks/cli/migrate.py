"""`dsh-hooks migrate` shows the move from dsh-context-budget or dsh-window, and makes it with `--yes`."""

import argparse
import difflib

from dsh_hooks.cli.output import paint, say
from dsh_hooks.setup.migrating import plan_migration

_COLOURS = {"+": "32", "-": "31", "@": "36"}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    about = "also write a config.toml that keeps the old plugins' tool names and habits"
    parser.add_argument("--as-before", action="store_true", help=about)
    parser.add_argument("--yes", action="store_true", help="make the changes (default: only show them)")


def run(args: argparse.Namespace) -> int:
    """Print the changes as a diff, with what does not carry over, and make them if asked to."""
    migration = plan_migration(args.home, as_before=args.as_before)
    if not migration.plugins:
        say(f"No older plugin is switched on in {args.home}, so there is nothing to move.")
        return 0
    say(f"Found {' and '.join(migration.plugins)}. These changes put dsh-hooks in their place, on every profile:")
    for path, (before, after) in migration.texts.items():
        say()
        old_lines = before.splitlines() if path.exists() else []
        for line in difflib.unified_diff(old_lines, after.splitlines(), str(path), str(path), n=2, lineterm=""):
            print(paint(line, _COLOURS.get(line[0], "0")))
    say()
    for remark in migration.remarks:
        say(f"Note: {remark}")
    if args.yes:
        migration.carry_out()
        say("Done. Restart DSH if it is running. `dsh-hooks doctor` checks the set-up.")
    else:
        say("Nothing has been changed yet. Run it again with --yes to make these changes.")
    return 0
