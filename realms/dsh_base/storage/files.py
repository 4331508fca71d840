"""Writes that a crash cannot leave half done."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_base.storage.paths import private_dir

if TYPE_CHECKING:
    from filelock import BaseFileLock


def write_atomically(path: Path, data: bytes, *, mode: int = 0o600, sync: bool = True) -> None:
    """Replace `path` so that a reader, or a restart after a power cut, sees all of the old file or all of the new.

    Without `sync` that holds for readers only, which is enough for a file that means nothing after a restart.
    """
    draft = private_dir(path.parent) / f".{os.getpid()}-{os.urandom(6).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if sync:
        sync_dir(path.parent)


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

    private_dir(path.parent)
    return FileLock(path, timeout=seconds, mode=0o600, thread_local=False, poll_interval=0.005)
