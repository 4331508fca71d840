"""The folders in which we keep what was read from a transcript, and every way in which they are removed.

Whatever is read from them is first checked against a hash. That is why they can be written in place, with no lock and
no sync: a kill, a full disk or a second writer can cost a rebuild, but never a wrong answer. No file is mapped,
replaced or held open between two uses, since Windows could then not remove it.
"""

import os
import shutil
import sys
import time
import unicodedata
from array import array
from contextlib import suppress
from functools import lru_cache
from os.path import exists, join
from pathlib import Path
from typing import BinaryIO, Literal, TypeVar

import msgspec
from xxhash import xxh3_64_digest, xxh3_64_hexdigest, xxh3_64_intdigest

from dsh_base import private_dir, retry_while_in_use, state_dir
from dsh_hooks import __version__

Purpose = Literal["search", "usage"]
PURPOSES: tuple[Purpose, ...] = ("search", "usage")

_FORMAT = 6
_STAMP = "checked"
"""An empty file in each cache. One without it is from a release that copied output which no hook had checked."""
EDITION = xxh3_64_intdigest(f"{_FORMAT} {__version__} {unicodedata.unidata_version} {sys.byteorder}".encode())
"""Seeds the hash of `index`, so that a file from another release or another Unicode version reads as damaged."""

_BLOCK = 64 * 1024
_SETTLED_NS = 2_000_000_000
"""A file's dates are coarse, so they show a later write only once they are this old."""
_HAS_CHANGE_TIME = sys.platform != "win32"
"""On Windows `st_ctime` is when a file was made. Its time of writing can be set back, and lags while it is open."""

T = TypeVar("T")


class StaleError(Exception):
    """The cache or the transcript is no longer what the index was built from."""


class Cache:
    """One transcript's folder: `source` names the transcript, `index` holds a struct, and its user may add files.

    The folder is named by a hash, so the length of its path does not depend on the project or the session. What other
    sessions search has its credentials masked, and lies in a folder of its own.
    """

    def __init__(self, home: Path, purpose: Purpose, transcript: Path, *, masked: bool = False) -> None:
        self.folder = cache_root(home, purpose) / xxh3_64_hexdigest(os.fsencode(transcript.parent), seed=int(masked))
        self._source = os.fsencode(transcript)

    def load(self, type: type[T]) -> T | None:
        """Read what `save` wrote, or return None if it is missing or damaged."""
        with suppress(OSError, ValueError):
            if _is_outdated(self.folder):
                shutil.rmtree(self.folder)
            data = memoryview((self.folder / "index").read_bytes())
            if xxh3_64_digest(data[8:], EDITION) == data[:8]:
                return msgspec.msgpack.decode(data[8:], type=type, dec_hook=lambda _, raw: array("q", raw))
        return None

    def save(self, index: object) -> None:
        """Write a struct, with its checksum, as the file `index`."""
        data = msgspec.msgpack.encode(index, enc_hook=bytes)
        with self.open("index") as file:
            file.writelines([xxh3_64_digest(data, EDITION), data])
            file.truncate()

    def open(self, name: str) -> BinaryIO:
        """Open a file to write in place. It and the folder are made, private to the user, if they are not there."""
        source = private_dir(self.folder) / "source"
        if not source.exists() or source.read_bytes() != self._source:
            (self.folder / _STAMP).touch(0o600)
            source.write_bytes(self._source)
        return open(self.folder / name, "r+b", opener=lambda path, flags: os.open(path, flags | os.O_CREAT, 0o600))

    def remove(self) -> None:
        """Remove the folder, or as much of it as can be removed."""
        try:
            _remove(self.folder)
        except OSError:
            shutil.rmtree(self.folder, ignore_errors=True)


@lru_cache(maxsize=8)
def cache_root(home: Path, purpose: Purpose = "search") -> Path:
    """Return the folder that holds each session's cache for one purpose."""
    return state_dir(home) / "cache" / purpose


def cache_folders(home: Path) -> dict[Purpose, list[Path]]:
    """List, by purpose, the folder of each session's cache."""
    return {purpose: sorted(cache_root(home, purpose).glob("[0-9a-f]" * 16)) for purpose in PURPOSES}


def sweep_caches(home: Path, purpose: Purpose) -> None:
    """Remove the caches that hold words which should be gone: those of deleted sessions, and outdated ones."""
    for folder in cache_root(home, purpose).glob("*"):
        with suppress(OSError):
            if _is_orphaned(folder) or _is_outdated(folder):
                shutil.rmtree(folder, ignore_errors=True)


def remove_caches(home: Path) -> None:
    """Remove every cache, or raise `OSError`. Whoever is using one builds it again."""
    for folders in cache_folders(home).values():
        for folder in folders:
            _remove(folder)


def _is_orphaned(folder: Path) -> bool:
    try:
        with open(join(folder, "source"), "rb", buffering=0) as source:
            os.stat(os.fsdecode(source.read()) or ".")  # it is empty while it is being written
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    return False


def _is_outdated(folder: Path) -> bool:
    return not exists(join(folder, _STAMP)) and exists(join(folder, "source"))


def _remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        retry_while_in_use(lambda: shutil.rmtree(folder))


class Fingerprint(msgspec.Struct):
    """What a transcript held when it was last looked at. It tells growth from change without reading it all."""

    size: int = 0
    blocks: list[int] = []
    """The hash of each block of the first `size` bytes. The last block may be short."""
    inode: int = 0
    changed_ns: int = 0
    """The file's time of change, which cannot be set back. Where there is none, its time of writing."""
    is_settled: bool = False
    """Whether any later write is sure to change that time."""

    def update(self, path: Path, *, trust_growth: bool) -> bool:
        """Take the file as it is now, and tell whether it still begins with what it held before.

        With `trust_growth`, a file that has grown in place, or shows no change, is compared only near its former end.
        """
        status = path.stat()
        changed_ns = status.st_ctime_ns if _HAS_CHANGE_TIME else status.st_mtime_ns
        looks_same = (status.st_ino, status.st_size, changed_ns) == (self.inode, self.size, self.changed_ns)
        if looks_same and self.is_settled:
            return True
        self.is_settled = _HAS_CHANGE_TIME and time.time_ns() - changed_ns > _SETTLED_NS
        has_grown = status.st_ino == self.inode and status.st_size > self.size
        trusted = self.blocks[:-2] if trust_growth and (has_grown or looks_same) else []
        is_intact = _hashes(path, self.size, trusted) == self.blocks
        self.blocks = _hashes(path, status.st_size, self.blocks[:-1] if is_intact else [])
        self.size = status.st_size
        self.inode = status.st_ino
        self.changed_ns = changed_ns
        return is_intact

    def of_first(self, path: Path, size: int) -> int:
        """Return one hash of the file's first `size` bytes."""
        return hash(tuple(_hashes(path, size, self.blocks[: min(size, self.size) // _BLOCK])))


def _hashes(path: Path, size: int, known: list[int]) -> list[int]:
    """Hash the blocks of a file's first `size` bytes that come after those already known."""
    with path.open("rb", buffering=0) as file:
        starts = range(file.seek(len(known) * _BLOCK), size, _BLOCK)
        return known + [xxh3_64_intdigest(file.read(min(_BLOCK, size - start))) for start in starts]
