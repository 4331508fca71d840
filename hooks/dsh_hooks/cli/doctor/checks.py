"""Checks of a set-up, made by doing. They reach no provider, and change nothing in the home."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from dsh_hooks.cli.doctor import home as local
from dsh_hooks.cli.doctor import host, row
from dsh_hooks.cli.doctor.findings import Finding, failed
from dsh_hooks.setup.mounts import Mount
from dsh_realms import Refusal


def examine(home: Path, sessions: Path, *, profile: str | None = None, dsh: str | None = None) -> Iterator[Finding]:
    """Each finding as it is made. A check that cannot finish fails, and the others still run."""
    working: list[Mount] = []
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "row": partial(row.check_rows, home, profile, working),
        "config": partial(local.check_config, home, profile),
        "predecessors": partial(row.check_rivals, home, profile),
        "folders": partial(local.check_folders, home, profile),
        "transcript": partial(local.check_transcript, sessions),
        "flags": partial(local.check_flags, home, sessions, profile),
        "dsh": partial(host.check_host, dsh, working),
    }
    for name, check in checks.items():
        try:
            yield from check()
        except (Refusal, OSError) as error:
            yield failed(name, str(error), "Mend that, and run `dsh-hooks doctor` again.")
