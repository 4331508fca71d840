"""Which files of a git repository have changed since a given time.

Git only lists the files, and we look at their times ourselves. `git status` would run the filters that a repository
configures, would count what was uncommitted before the session, and would miss what a command changed and committed.
"""

import os
import stat
import subprocess
import time
from itertools import chain
from pathlib import Path
from typing import NamedTuple

SECONDS = 2
"""The time limit for git and the look at the files together."""

_LIST = ("-c", "core.fsmonitor=", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
_NOT_CHECKED_OUT = "S"


class Change(NamedTuple):
    """A file that was written since the time, or a tracked one that is missing from a folder that was."""

    time: float
    path: Path


def changes_since(folder: Path, milliseconds: int) -> list[Change] | None:
    """List the changes under a folder, the latest first. None means that git could not tell within the limit."""
    deadline = time.monotonic() + SECONDS
    # With no protocol allowed, a partial clone cannot start its configured command to fetch what it lacks.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        listed = subprocess.run(
            ["git", "-C", folder, *_LIST],
            env=environment | {"GIT_ALLOW_PROTOCOL": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    changes = set()
    for entry in os.fsdecode(listed.stdout).split("\0")[:-1]:
        if time.monotonic() > deadline:
            return None
        path = folder / entry[2:]
        if entry[0] != _NOT_CHECKED_OUT and (changed_at := _changed_at(path)) * 1000 >= milliseconds:
            changes.add(Change(changed_at, path))
    return sorted(changes, reverse=True)


def _changed_at(path: Path) -> float:
    """Return when a file was last written or moved. For a missing one, that is when its folder was."""
    for place in chain([path], path.parents):
        try:
            status = place.lstat()
        except OSError:
            continue
        is_nested_repository = place is path and stat.S_ISDIR(status.st_mode)
        return 0 if is_nested_repository else max(status.st_mtime, status.st_ctime)
    return 0
