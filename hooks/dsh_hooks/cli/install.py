"""`dsh-hooks install` adds the plugin's row to DSH's patch file, or writes a bundle that has the row."""

import argparse

from dsh_hooks.cli.output import say, warn
from dsh_hooks.formatting import spell_command
from dsh_hooks.setup import install
from dsh_hooks.setup.installing import install_bundle
from dsh_hooks.setup.patchfile import patch_path


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("--profile", metavar="NAME", help="only this profile, such as web (default: every profile)")
    about = "write a bundle for `dsh plugin add` and DSH's plugin page, and change no patch file"
    parser.add_argument("--bundle", action="store_true", help=about)


def run(args: argparse.Namespace) -> int:
    """Install, and say which files changed."""
    known = args.home.is_dir()
    path = patch_path(args.home, args.profile)
    if args.bundle:
        change = install_bundle(args.home, profile=args.profile)
        say(f"Wrote the bundle {change.written[0]}")
        say("Unless the profile has it already, give that path to DSH's plugin page, or run:")
        say(spell_command("dsh", "plugin", "--profile", args.profile or "web", "add", str(change.written[0])))
        if (args.profile or "desktop").lower() == "desktop":
            say("For the desktop app, use its plugin page. Or quit the app, and run that command with the app's own")
            say("`dsh` and `--profile desktop`: any other `dsh` refuses that profile.")
    else:
        change = install(args.home, profile=args.profile)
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
