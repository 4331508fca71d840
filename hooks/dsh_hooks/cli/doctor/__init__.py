"""Runs the doctor's checks and prints what they find. They reach no provider, and change nothing in the home."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import msgspec

from dsh_base import Refusal
from dsh_hooks.cli import stored
from dsh_hooks.cli.doctor import home as local
from dsh_hooks.cli.doctor import host, row
from dsh_hooks.cli.doctor.findings import Finding, failed
from dsh_hooks.cli.output import one_line, paint, say, say_json
from dsh_hooks.formatting import counted
from dsh_hooks.setup.mounts import Mount
from dsh_hooks.setup.patchfile import patch_path

_COLOURS = {"ok": "32", "warning": "33", "failed": "1;31"}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("--profile", metavar="NAME", help="check what this profile gets (default: every profile)")
    parser.add_argument("--dsh", metavar="PATH", help="the dsh to try (default: the one on PATH, else the bundled one)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    stored.add_root(parser)


def run(args: argparse.Namespace) -> int:
    """Print each finding as it is made, and return 1 if a check failed."""
    patch_path(args.home, args.profile)  # refuses a profile that does not exist
    sessions = stored.root_in(args) if args.sessions_dir else args.home / "sessions"
    findings = []
    for finding in _examine(args.home, sessions, args.profile, args.dsh):
        findings.append(finding)
        if not args.json:
            _show(finding)
    failures = sum(finding.status == "failed" for finding in findings)
    if args.json:
        say_json({"ok": not failures, "checks": msgspec.to_builtins(findings)})
    else:
        say(f"\n{counted(failures, 'check')} failed." if failures else "\nNo check failed.")
    return 1 if failures else 0


def _examine(home: Path, sessions: Path, profile: str | None, dsh: str | None) -> Iterator[Finding]:
    """Run the checks, which are generators, in turn. One that cannot finish fails, and the others still run."""
    working: list[Mount] = []
    checks = {
        "row": row.check_rows(home, profile, working),
        "config": local.check_config(home, profile),
        "predecessors": row.check_rivals(home, profile),
        "folders": local.check_folders(home, profile),
        "transcript": local.check_transcript(sessions),
        "flags": local.check_flags(home, sessions, profile),
        "dsh": host.check_host(dsh, working, home, profile),
    }
    for name, check in checks.items():
        try:
            yield from check
        except (Refusal, OSError) as error:
            yield failed(name, str(error), "Mend that, and run `dsh-hooks doctor` again.")


def _show(finding: Finding) -> None:
    print(paint(f"{finding.status:<9}", _COLOURS[finding.status]), end="")
    say(f"{finding.check:<14}{one_line(finding.detail)}")
    if finding.fix:
        say(f"{'':<9}{'fix':<14}{one_line(finding.fix)}")
