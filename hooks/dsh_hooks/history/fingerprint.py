"""Tells a transcript that has only grown from one that was changed, without reading all of it at each query."""

import time
from pathlib import Path

from msgspec import Struct
from xxhash import xxh3_64_intdigest

_BLOCK = 64 * 1024
_SETTLED_NS = 2_000_000_000
"""A file's dates are coarse, so they show a later write only once they are this old."""


class Fingerprint(Struct):
    """What a file held when it was last looked at."""

    size: int = 0
    blocks: list[int] = []
    """The hash of each block of the first `size` bytes. The last block may be short."""
    inode: int = 0
    changed_ns: int = 0
    """The file's time of change, which unlike its time of writing cannot be set back."""
    is_settled: bool = False
    """Whether that time was old enough for any later write to change it."""

    def update(self, path: Path, *, trust_growth: bool) -> bool:
        """Take the file as it is now, and tell whether it still begins with what it held before.

        With `trust_growth`, a file that has grown in place, or shows no change, is compared only near its former end.
        """
        status = path.stat()
        looks_same = (status.st_ino, status.st_size, status.st_ctime_ns) == (self.inode, self.size, self.changed_ns)
        if looks_same and self.is_settled:
            return True
        self.is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
        has_grown = status.st_ino == self.inode and status.st_size > self.size
        trusted = self.blocks[:-2] if trust_growth and (has_grown or looks_same) else []
        is_intact = _hashes(path, self.size, trusted) == self.blocks
        self.blocks = _hashes(path, status.st_size, self.blocks[:-1] if is_intact else [])
        self.size = status.st_size
        self.inode = status.st_ino
        self.changed_ns = status.st_ctime_ns
        return is_intact

    def of_first(self, path: Path, size: int) -> int:
        """Return one hash of the file's first `size` bytes."""
        return hash(tuple(_hashes(path, size, self.blocks[: min(size, self.size) // _BLOCK])))


def _hashes(path: Path, size: int, known: list[int]) -> list[int]:
    """Hash the blocks of a file's first `size` bytes that come after those already known."""
    with path.open("rb", buffering=0) as file:
        starts = range(file.seek(len(known) * _BLOCK), size, _BLOCK)
        return known + [xxh3_64_intdigest(file.read(min(_BLOCK, size - start))) for start in starts]
