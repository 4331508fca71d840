"""Writes that a crash cannot leave half done."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dsh_base.storage import paths

if TYPE_CHECKING:
    from filelock import BaseFileLock

T = TypeVar("T")

_TRIES = 250
_PAUSE_SECONDS = 0.02


def write_atomically(path: Path, data: bytes, *, mode: int = 0o600, sync: bool = True) -> None:
    """Replace `path` so that a reader, or a restart after a power cut, sees all of the old file or all of the new.

    Without `sync` that holds for readers only, which is enough for a file that means nothing after a restart.
    """
    draft = Path(paths.openable(paths.private_dir(path.parent) / f".{os.getpid()}-{os.urandom(6).hex()}.tmp"))
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        retry_while_in_use(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)
    if sync:
        sync_dir(path.parent)


def remove_file(path: Path) -> None:
    """Delete a file, if it is there."""
    retry_while_in_use(lambda: path.unlink(missing_ok=True))


def retry_while_in_use(change: Callable[[], T]) -> T:
    """Make a change. Windows cannot rename, replace or delete a file that is being read, so it may take a while."""
    for _ in range(_TRIES if paths.ON_WINDOWS else 0):
        with suppress(PermissionError):
            return change()
        time.sleep(_PAUSE_SECONDS)
    return change()


def sync_dir(folder: Path) -> None:
    """Make a new or renamed entry durable. Windows cannot open a folder, and journals the entry itself."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def file_lock(path: Path, seconds: float = 10) -> "BaseFileLock":
    """Return a lock across processes and threads that dies with its holder. Waiting past `seconds` is an `OSError`."""
    from filelock import FileLock

    paths.private_dir(path.parent)
    return FileLock(path, timeout=seconds, mode=0o600, thread_local=False, poll_interval=0.005)
