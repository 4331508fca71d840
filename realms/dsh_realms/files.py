"""Writes that a crash cannot leave half done."""

import os
import sys
from pathlib import Path

from dsh_realms.paths import private_dir


def write_atomically(path: Path, data: bytes, *, mode: int = 0o600) -> None:
    """Replace `path` so that a reader, or a restart after a power cut, sees all of the old file or all of the new."""
    draft = private_dir(path.parent) / f".{os.getpid()}-{os.urandom(6).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_dir(path.parent)


def sync_dir(folder: Path) -> None:
    """Make a new or renamed entry durable. Windows cannot open a folder, and journals the entry itself."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
