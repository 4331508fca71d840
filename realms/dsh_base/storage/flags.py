"""Flag files: durable requests to a session, which cross realms and processes and outlive a crash.

A flag is `<folder>/<sid>.json`. It is claimed by renaming it into `claims/`, so exactly one claimant wins. The
claimant holds a lock on the claim while it works; a claim that nobody has locked was left by one that died.
"""

import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from dsh_base.storage.files import file_lock, remove_file, retry_while_in_use, sync_dir, write_atomically
from dsh_base.storage.paths import openable, session_file, unescape_id

if TYPE_CHECKING:
    from filelock import BaseFileLock

MAX_FLAG_BYTES = 64 << 10

Flag = dict[str, Any]
"""Always has `ts`, in epoch milliseconds. A file that cannot be parsed is a flag with `unreadable` and its own time."""

_CLAIM = re.compile(r"(.+)\.(\d+)\.(-?\d+)\.([0-9a-f]{12})\.claim")


@dataclass
class Claim:
    """A flag that this process has taken. Leaving its `with` block without `finish` orphans it, as a crash would."""

    session_id: str
    seq: int
    """The session's latest seq when the flag was claimed."""
    id: str
    flag: Flag
    path: Path
    _lock: "BaseFileLock"

    def finish(self) -> None:
        """Delete the claim, because its work is done."""
        remove_file(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        _let_go(self._lock, self.path)


class Flags:
    """The flags of one kind."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._claims = folder / "claims"

    def path(self, session_id: str) -> Path:
        """Return where a session's flag lies while it waits."""
        return Path(session_file(self.folder, session_id, ".json"))

    def post(self, session_id: str, flag: Flag, merge: Callable[[Flag, Flag], Flag] | None = None) -> None:
        """Write a flag to disk. One that is still waiting is replaced, or given to `merge` with the new one."""
        with self._exclusive():
            if merge and (waiting := self.peek(session_id)):
                flag = merge(waiting, flag)
            write_atomically(self.path(session_id), msgspec.json.encode(flag))

    def is_raised(self, session_id: str) -> bool:
        """Return whether a flag is waiting. It costs one `stat` and never raises, so every step can ask."""
        return os.path.isfile(session_file(self.folder, session_id, ".json"))  # noqa: PTH113

    def peek(self, session_id: str) -> Flag | None:
        """Read a waiting flag without claiming it."""
        return _read(self.path(session_id))

    def waiting(self) -> list[str]:
        """Return the ids of the sessions that have a flag."""
        return [unescape_id(name.removesuffix(".json")) for name in _names(self.folder) if name.endswith(".json")]

    def claim(self, session_id: str, seq: int = -1, only_if: Callable[[Flag], object] | None = None) -> Claim | None:
        """Take a session's flag. None if there is none, somebody else was first, or `only_if` rejects it."""
        token = os.urandom(6).hex()
        path = Path(session_file(self._claims, session_id, f".{os.getpid()}.{seq}.{token}.claim"))
        with self._exclusive():
            flag = self.peek(session_id)
            if flag is None or (only_if and not only_if(flag)):
                return None
            held = file_lock(path.with_suffix(".lock"), 0)
            held.acquire()
            claim = Claim(session_id, seq, token, flag, path, held)
            try:
                retry_while_in_use(lambda: self.path(session_id).rename(path))
                sync_dir(self.folder)
            except BaseException:
                _let_go(held, path)
                raise
            return claim

    def claimed(self) -> list[tuple[str, Path]]:
        """Return the session id and file of each claim, whether its claimant is alive or not."""
        matches = filter(None, map(_CLAIM.fullmatch, _names(self._claims)))
        return [(unescape_id(match[1]), Path(openable(self._claims / match[0]))) for match in matches]

    def adopt(self, path: Path) -> Claim | None:
        """Take over a claim from `claimed`. None while its claimant is still at work."""
        match = _CLAIM.fullmatch(path.name)
        assert match
        held = file_lock(path.with_suffix(".lock"), 0)
        try:
            held.acquire()
        except TimeoutError:
            return None
        if (flag := _read(path)) is None:
            _let_go(held, path)
            return None
        return Claim(unescape_id(match[1]), int(match[3]), match[4], flag, path, held)

    def _exclusive(self) -> "BaseFileLock":
        """Keeps a flag from being replaced between the look at it and the rename or merge."""
        return file_lock(self._claims / "folder.lock")


def _let_go(held: "BaseFileLock", claim: Path) -> None:
    held.release()
    if not claim.exists():
        with contextlib.suppress(OSError):
            claim.with_suffix(".lock").unlink()


def _names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []


def _read(path: Path) -> Flag | None:
    try:
        with retry_while_in_use(lambda: path.open("rb")) as file:
            data = file.read(MAX_FLAG_BYTES)
            written = int(os.fstat(file.fileno()).st_mtime * 1000)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        flag = msgspec.json.decode(data.decode("utf-8-sig"), type=Flag)
    except (ValueError, RecursionError):
        return {"ts": written, "unreadable": True}
    return flag if type(flag.get("ts")) in (int, float) else flag | {"ts": written}
