"""Where each running child posts the state of its hooks, for `dsh-hooks hooks` to read."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec

from dsh_base.storage.files import write_atomically
from dsh_base.storage.paths import state_dir


class Posting(msgspec.Struct):
    """What one child last wrote: its process, the time, and the state of its hooks."""

    pid: int
    ts: float
    realms: list[dict[str, Any]]
    faults: list[dict[str, Any]] = []


def _folder(home: Path) -> Path:
    return state_dir(home) / "cache" / "running"


class StatusFile:
    """The file in which this process posts."""

    def __init__(self, home: Path, log: Callable[[str], object]) -> None:
        self._path = _folder(home) / f"{os.getpid()}.json"
        self._log = log

    def post(self, realms: list[dict[str, Any]], faults: Iterable[dict[str, Any]] = ()) -> None:
        """Replace the posting. A failure is only logged."""
        posting = Posting(os.getpid(), time.time(), realms, list(faults))
        try:
            write_atomically(self._path, msgspec.json.encode(posting), sync=False)
        except OSError as error:
            self._log(f"`dsh-hooks hooks` will not show this process: {error}")

    def clear(self) -> None:
        """Remove the posting."""
        with contextlib.suppress(OSError):
            self._path.unlink()


def read_status_files(home: Path) -> list[Posting]:
    """Return the postings of children that are alive. Those of killed ones are removed."""
    import psutil

    alive = []
    for path in sorted(_folder(home).glob("*.json")):
        try:
            posting = msgspec.json.decode(path.read_bytes(), type=Posting)
            if psutil.Process(posting.pid).create_time() <= posting.ts + 2:  # else the pid has been reused
                alive.append(posting)
                continue
        except (OSError, ValueError, psutil.Error):
            pass
        with contextlib.suppress(OSError):
            path.unlink()
    return alive
