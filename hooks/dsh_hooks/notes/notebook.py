"""Notes on disk: `<folder>/<escaped session id>.jsonl`, one note a line, only ever appended to."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from dsh_hooks.archive import StoredSession, forks_behind
from dsh_hooks.notes import texts
from dsh_hooks.notes.note import MAX_NOTE_CHARS, MAX_TAG_CHARS, Note, Pages
from dsh_hooks.transcripts import UNREADABLE, mend
from dsh_realms import Refusal, escape_id, file_lock, sync_dir

MAX_FILE_BYTES = 64 << 20


class NotWritten(Refusal, OSError):
    """The disk did not take a note. The message names the file, which is as it was."""


class _StoredNote(Note, frozen=True, kw_only=True):
    """A note as other writers store it: they leave keys out, and spell the time in other ways."""

    ts: int | float | datetime = 0  # type: ignore[assignment]
    source: str = "model"


class Notebook:
    """The folder of notes files. Several processes can use it at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, session_id: str) -> Path:
        """Return the file of a session's notes."""
        return Path(self._file(session_id))

    def _file(self, session_id: str) -> str:
        return f"{self.folder}/{escape_id(session_id)}.jsonl"

    def size(self, session_id: str) -> int:
        """Return the file's size, or 0. Every step asks, and making a `Path` would cost more than the `stat`."""
        try:
            return os.path.getsize(self._file(session_id))  # noqa: PTH202
        except (FileNotFoundError, NotADirectoryError):
            return 0

    def append(self, session_id: str, note: Note) -> None:
        """Add a note, which is on disk when this returns. If it raises `Refusal`, the file is as it was."""
        self.extend(session_id, lambda: [note])

    def extend(self, session_id: str, choose: Callable[[], Sequence[Note]]) -> None:
        """Add the notes that `choose` returns. It runs under the lock, so it can rely on what it reads."""
        path = self.path(session_id)
        try:
            with file_lock(self.folder / ".lock"):
                if lines := b"".join(map(_encode, choose())):
                    _append_whole(path, lines)
        except OSError as error:
            raise NotWritten(texts.NOT_WRITTEN.fill(path=path, cause=error.strerror or error)) from error

    def read(self, session_id: str, start: int = 0) -> Pages:
        """Read the session's own notes from byte `start` on. A line that cannot be read becomes a warning."""
        path = self.path(session_id)
        if (size := self.size(session_id)) <= start:
            return Pages([], [], size)
        if size > MAX_FILE_BYTES:
            raise Refusal(texts.FILE_TOO_LARGE.fill(path=path, most=MAX_FILE_BYTES))
        with path.open("rb") as file:
            file.seek(start)
            data = file.read(size - start)
        parsed = [_parse(line) for line in data.removeprefix(b"\xef\xbb\xbf").splitlines() if line.strip()]
        notes = [note for note in parsed if note]
        bad = len(parsed) - len(notes)
        warnings: list[str] = [texts.BAD_LINES.fill(count=bad, path=path)] if bad else []
        whole = len(data) if parsed and parsed[-1] else data.rfind(b"\n") + 1
        return Pages(notes, warnings, start + whole)

    def read_with_inherited(self, session: StoredSession) -> Pages:
        """Read a session's notes. A fork's begin with its parent's up to the cut, and with all pins made before it."""
        notes, warnings, _ = self.read(session.id)
        for fork in forks_behind(session):
            earlier = self.read(fork.parent_id)
            notes[:0] = [
                note
                for note in earlier.notes
                if note.ts <= fork.made_at
                and (note.pin or note.unpin or fork.includes(note.position or note.seq, note.ts))
            ]
            warnings += earlier.warnings
        return Pages(notes, warnings)


def _encode(note: Note) -> bytes:
    if len(note.text) > MAX_NOTE_CHARS:
        raise Refusal(texts.NOTE_TOO_LONG.fill(length=len(note.text), most=MAX_NOTE_CHARS))
    if len(note.tag or "") > MAX_TAG_CHARS:
        raise Refusal(texts.TAG_TOO_LONG.fill(length=len(note.tag or ""), most=MAX_TAG_CHARS))
    return msgspec.json.encode(note) + b"\n"


def _append_whole(path: Path, lines: bytes) -> None:
    """Append all of the lines or none. A last line that a crash cut short is closed first, so it spoils nothing."""
    with open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        size = file.seek(0, os.SEEK_END)
        if size + len(lines) > MAX_FILE_BYTES:
            raise Refusal(texts.FILE_TOO_LARGE.fill(path=path, most=MAX_FILE_BYTES))
        file.seek(max(size - 1, 0))
        left = lines if file.read(1) in (b"", b"\n") else b"\n" + lines
        try:
            while left:
                left = left[file.write(left) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise
    if not size:
        sync_dir(path.parent)


def _parse(line: bytes) -> Note | None:
    try:
        stored = msgspec.json.decode(mend(line), type=_StoredNote)
        ts = int(stored.ts.timestamp() * 1000 if isinstance(stored.ts, datetime) else stored.ts)
    except (*UNREADABLE, OverflowError, OSError):
        return None
    return Note(**msgspec.structs.asdict(msgspec.structs.replace(stored, ts=ts)))
