"""`dsh-hooks doctor`."""

import argparse
from pathlib import Path

import msgspec

from dsh_hooks.cli import stored
from dsh_hooks.cli.doctor.checks import examine
from dsh_hooks.cli.doctor.findings import Finding
from dsh_hooks.cli.output import say, say_json
from dsh_hooks.formatting import counted
from dsh_hooks.setup.patchfile import patch_path

_COLOURS = {"ok": "32", "warning": "33", "failed": "1;31"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profile", metavar="NAME", help="check what this profile gets (default: every profile)")
    parser.add_argument("--dsh", metavar="PATH", help="the dsh to try (default: the one on PATH, else the bundled one)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    patch_path(args.home, args.profile)  # refuses a profile that does not exist
    sessions: Path = stored.root_in(args) if args.sessions_dir else args.home / "sessions"
    findings = []
    for finding in examine(args.home, sessions, profile=args.profile, dsh=args.dsh):
        findings.append(finding)
        if not args.json:
            _show(finding)
    failures = sum(finding.status == "failed" for finding in findings)
    if args.json:
        say_json({"ok": not failures, "checks": msgspec.to_builtins(findings)})
    else:
        say(f"\n{counted(failures, 'check')} failed." if failures else "\nNo check failed.")
    return 1 if failures else 0


def _show(finding: Finding) -> None:
    print(stored.paint(f"{finding.status:<9}", _COLOURS[finding.status]), end="")
    say(f"{finding.check:<14}{stored.one_line(finding.detail)}")
    if finding.fix:
        say(f"{'':<9}{'fix':<14}{stored.one_line(finding.fix)}")
