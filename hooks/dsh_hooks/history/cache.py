"""The files in which an index is kept between processes.

Whatever is read from them is first checked against a hash. That is why they can be written in place, with no lock and
no sync: a kill, a full disk or a second writer can cost a rebuild, but never a wrong answer.
"""

import os
import shutil
import sys
import unicodedata
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec
from xxhash import xxh3_64_digest, xxh3_64_hexdigest, xxh3_64_intdigest

from dsh_hooks import __version__
from dsh_realms import private_dir, state_dir

_FORMAT = 5
_STAMP = "checked"
"""An empty file in each cache. One without it is from a release that copied output which no hook had checked."""
EDITION = xxh3_64_intdigest(f"{_FORMAT} {__version__} {unicodedata.unidata_version} {sys.byteorder}".encode())
"""Seeds the hash of `index`, so that a file from another release or another Unicode version reads as damaged."""

T = TypeVar("T")


class StaleError(Exception):
    """The cache or the transcript is no longer what the index was built from."""


def cache_root(home: Path) -> Path:
    """Return the folder that holds a folder of cache files for each searched session."""
    return state_dir(home) / "cache" / "search"


def sweep(root: Path) -> None:
    """Remove the caches of deleted sessions: they hold the words that the user meant to be rid of."""
    for folder in root.glob("*"):
        try:
            Path(os.fsdecode((folder / "source").read_bytes())).stat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            shutil.rmtree(folder, ignore_errors=True)
        except OSError:
            continue


def sweep_outdated(root: Path) -> None:
    """Remove the caches that may hold what a hook had masked."""
    for folder in root.glob("*"):
        _remove_if_outdated(folder)


def _remove_if_outdated(folder: Path) -> None:
    with suppress(OSError):
        if (folder / "source").exists() and not (folder / _STAMP).exists():
            shutil.rmtree(folder)


class Cache:
    """One transcript's files: `source` names it, `text` holds its folded text, and `index` all else of its index.

    `words.db` is the database of ranked search, which checks it in a way of its own. What other sessions search has
    its credentials masked, and lies in a folder of its own.
    """

    def __init__(self, root: Path, transcript: Path, *, masked: bool = False) -> None:
        self.folder = root / xxh3_64_hexdigest(os.fsencode(transcript.parent), seed=int(masked))
        self._source = os.fsencode(transcript)

    def load(self, type: type[T]) -> T | None:
        """Read what `save` wrote, or return None if it is missing or damaged."""
        _remove_if_outdated(self.folder)
        with suppress(OSError, ValueError):
            data = memoryview((self.folder / "index").read_bytes())
            if xxh3_64_digest(data[8:], EDITION) == data[:8]:
                return msgspec.msgpack.decode(data[8:], type=type, dec_hook=lambda _, raw: array("q", raw))
        return None

    def save(self, index: object) -> None:
        """Write a struct, with its checksum, as the file `index`."""
        data = msgspec.msgpack.encode(index, enc_hook=bytes)
        with self._open("index") as file:
            file.writelines([xxh3_64_digest(data, EDITION), data])
            file.truncate()

    def write_text(self, at: int, text: bytearray) -> int:
        """Write a segment of text at a byte offset, and return the hash that `read_text` will ask for."""
        with self._open("text") as file:
            file.seek(at)
            file.write(text)
        return xxh3_64_intdigest(text)

    def cut_text(self, size: int) -> None:
        """Drop the text that lies past `size` bytes."""
        with self._open("text") as file:
            file.truncate(size)

    def read_text(self, segments: list[tuple[int, int]]) -> Iterator[bytes]:
        """Yield the segments with these sizes and hashes. Raises `StaleError` at one that is not as it was written."""
        if not segments:
            return
        try:
            with (self.folder / "text").open("rb") as file:
                for size, digest in segments:
                    if xxh3_64_intdigest(text := file.read(size)) != digest:
                        raise StaleError
                    yield text
        except OSError as error:
            raise StaleError from error

    def words(self) -> Path:
        """Return the path of `words.db`, which is made, empty and private, if it is not there."""
        if not (path := self.folder / "words.db").exists():
            self._open(path.name).close()
        return path

    def empty_words(self) -> None:
        """Drop the contents of `words.db`. The file itself stays, since another process may wait for its lock."""
        with suppress(OSError):
            os.truncate(self.folder / "words.db", 0)

    def remove(self) -> None:
        """Remove all the files."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _open(self, name: str) -> BinaryIO:
        source = private_dir(self.folder) / "source"
        if not source.exists() or source.read_bytes() != self._source:
            (self.folder / _STAMP).touch(0o600)
            source.write_bytes(self._source)
        return open(self.folder / name, "r+b", opener=lambda path, flags: os.open(path, flags | os.O_CREAT, 0o600))
