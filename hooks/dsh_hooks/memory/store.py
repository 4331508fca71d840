"""A project's entries on disk: one JSON file in the home, replaced whole under a lock. See docs/formats.md."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from unicodedata import normalize

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dsh_base import Refusal, file_lock, state_dir, well_formed, write_atomically
from dsh_hooks.credentials import mask
from dsh_hooks.forgotten import BLANK, Forgotten
from dsh_hooks.formatting import excerpt, quote
from dsh_hooks.memory import texts

MAX_ENTRIES = 50
MAX_CHARS = 8_000
"""Both limits hold for the user's entries, and again for all others, so a model cannot use up the user's room."""

_VERSION = 1
_MAX_FILE_BYTES = 1 << 20
_NUMBER = re.compile(r"[#＃]?\s*(\d{1,9})")


class Remembered(Struct, frozen=True):
    """One entry. Its number is never used for another."""

    number: int
    ts: int
    """When it was last written, in epoch milliseconds."""
    source: str
    text: str

    @property
    def is_users(self) -> bool:
        """Whether it has the user's authority."""
        return self.source == "user"


class _MemoryFile(Struct):
    version: int
    project: str
    last: int
    """The highest number that has been given."""
    entries: list[Remembered]


class Memory:
    """The entries of one project, which `archive.project_of` names. Every method blocks.

    Several processes can use it at once. A change is on disk when its method returns, and a `Refusal` changes nothing.
    """

    def __init__(self, home: Path, project: Path) -> None:
        self.project = project
        self.path = memory_folder(home) / f"{sha256(os.fsencode(os.path.normcase(project))).hexdigest()[:16]}.json"

    def stamp(self) -> tuple[int, ...]:
        """Return something that changes with the file, and is empty while there is none. Every step asks."""
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def entries(self) -> list[Remembered]:
        """List the entries by number. Credentials are masked again, since the file may have been edited."""
        return [replace(each, text=mask(each.text)) for each in self._read().entries]

    def add(self, text: str, source: str, ts: int) -> Remembered:
        """Add an entry, or return the one that has this text. If the user repeats another's, it becomes the user's."""
        with self._editing() as file:
            new = Remembered(file.last + 1, ts, source, _cleaned(text))
            if same := _with_text(file, new.text):
                return _put(file, replace(new, number=same.number)) if new.is_users and not same.is_users else same
            return _put(file, new)

    def change(self, which: int | str, text: str, source: str, ts: int) -> Remembered:
        """Give an entry a new text, under the name of whoever changes it."""
        with self._editing() as file:
            new = Remembered(_own(file, which, source).number, ts, source, _cleaned(text))
            if (same := _with_text(file, new.text)) and same.number != new.number:
                raise Refusal(texts.SAME_TEXT.fill(number=same.number))
            return _put(file, new)

    def remove(self, which: int | str, source: str) -> Remembered:
        """Remove an entry, and return it."""
        with self._editing() as file:
            file.entries.remove(entry := _own(file, which, source))
            return entry

    def take_over(self, other: "Memory") -> int:
        """Copy in the entries of a project that has moved here, all or none. Returns how many were new."""
        with self._editing() as file:
            new = [each for each in other.entries() if not _with_text(file, each.text)]
            for each in new:
                _put(file, replace(each, number=file.last + 1))
            return len(new)

    def forget(self, forgotten: Forgotten) -> None:
        """Blank some texts in the entries, and remove those of which nothing is left."""
        with self._editing() as file:
            for draft in self.path.parent.glob(".*.tmp"):  # left by a write that crashed
                draft.unlink()
            blanked = [replace(each, text=forgotten.blank(each.text)) for each in file.entries]
            file.entries = [each for each in blanked if each.text != BLANK]

    @contextmanager
    def _editing(self) -> Iterator[_MemoryFile]:
        try:
            with file_lock(self.path.with_name(".lock")):
                file = self._read()
                before = list(file.entries)
                yield file
                if file.entries != before:
                    write_atomically(self.path, msgspec.json.format(msgspec.json.encode(file)) + b"\n")
        except OSError as error:
            raise Refusal(texts.NOT_WRITTEN.fill(path=self.path, cause=error.strerror or error)) from error

    def _read(self) -> _MemoryFile:
        """Read the file. One that cannot be understood is refused, so that no write ever replaces it."""
        try:
            with self.path.open("rb") as stream:
                file = msgspec.json.decode(stream.read(_MAX_FILE_BYTES).removeprefix(BOM_UTF8), type=_MemoryFile)
        except (FileNotFoundError, NotADirectoryError):
            return _MemoryFile(_VERSION, well_formed(str(self.project)), 0, [])
        except (OSError, ValueError, RecursionError) as error:
            raise Refusal(texts.UNREADABLE.fill(path=self.path, cause=error)) from None
        if file.version != _VERSION:
            raise Refusal(texts.OTHER_VERSION.fill(path=self.path, version=file.version))
        file.last = max([file.last, *(each.number for each in file.entries)])
        return file


def memory_folder(home: Path) -> Path:
    """Return the folder that holds every project's entries."""
    return state_dir(home) / "memory"


def number_in(typed: int | str) -> int | None:
    """Return the number that somebody typed as `3` or `#3`, or None if it is something else."""
    return int(match[1]) if (match := _NUMBER.fullmatch(str(typed).strip())) else None


def _cleaned(text: str) -> str:
    text = well_formed(text).replace("\r\n", "\n").strip()
    if not text:
        raise Refusal(texts.EMPTY.fill())
    if len(text) > MAX_CHARS:
        raise Refusal(texts.TOO_LONG.fill(total=len(text), most=MAX_CHARS))
    return mask(text)


def _with_text(file: _MemoryFile, text: str) -> Remembered | None:
    """Find the entry that has a text, whatever its spacing. Letter case counts, as it does in a name or a flag."""
    words = normalize("NFC", text).split()
    return next((each for each in file.entries if normalize("NFC", each.text).split() == words), None)


def _own(file: _MemoryFile, which: int | str, source: str) -> Remembered:
    """Find an entry that `source` may change. Only the user can change the user's."""
    entry = next((each for each in file.entries if each.number == number_in(which)), None)
    if entry is None:
        raise Refusal(texts.NO_SUCH_ENTRY.fill(typed=quote(excerpt(str(which), 40))))
    if entry.is_users and source != "user":
        raise Refusal(texts.USERS_ENTRY.fill(number=entry.number))
    return entry


def _put(file: _MemoryFile, entry: Remembered) -> Remembered:
    """Add an entry or replace the one with its number, unless that would pass a limit."""
    entries = [*(each for each in file.entries if each.number != entry.number), entry]
    alike = [each for each in entries if each.is_users == entry.is_users]
    if len(alike) > MAX_ENTRIES:
        raise Refusal(texts.TOO_MANY.fill(most=MAX_ENTRIES))
    if (total := sum(len(each.text) for each in alike)) > MAX_CHARS:
        raise Refusal(texts.TOO_LONG.fill(total=total, most=MAX_CHARS))
    file.entries = sorted(entries, key=lambda each: each.number)
    file.last = max(file.last, entry.number)
    return entry
