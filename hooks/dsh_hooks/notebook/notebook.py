"""Notes on disk: `<folder>/<escaped session id>.jsonl`, one note a line, appended to and rewritten only to forget."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from dsh_base import Refusal, file_lock, session_file, sync_dir, write_atomically
from dsh_hooks.archive import StoredSession, forks_behind
from dsh_hooks.forgotten import Forgotten
from dsh_hooks.notebook import texts
from dsh_hooks.notebook.note import MAX_NOTE_CHARS, MAX_TAG_CHARS, Note, Pages
from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts import UNREADABLE, mend

MAX_FILE_BYTES = 64 << 20

_STRUCTURAL_KEYS = {
    "ts",
    "source",
    "pin",
    "unpin",
    "claim",
    "outcome",
    "why",
    "token",
    "chain",
    "sessionId",
    "continues",
}
_OWN_TAGS = ("checkpoint", "compaction", "new-window", "handoff", "continue", "remembered")


class NotWritten(Refusal, OSError):
    """The disk did not take a note. The message names the file, which is as it was."""


class _StoredNote(Note, frozen=True, kw_only=True):
    """A note as other writers store it: they leave keys out, and spell the time in other ways."""

    ts: int | float | datetime = 0  # type: ignore[assignment]
    source: str = "model"


class Notebook:
    """The folder of notes files. Several processes can use it at once.

    Given the `home`, it neither writes nor returns a text that the session has forgotten.
    """

    def __init__(self, folder: Path, home: Path | None = None) -> None:
        self.folder = folder
        self._home = home

    def forgotten(self, session_id: str) -> Forgotten:
        """Return the texts that a session's notes must not hold."""
        return Forgotten.of(self._home, [session_id]) if self._home else Forgotten()

    def path(self, session_id: str) -> Path:
        """Return the file of a session's notes."""
        return Path(session_file(self.folder, session_id, ".jsonl"))

    def size(self, session_id: str) -> int:
        """Return the file's size, or 0. Every step asks, and making a `Path` would cost more than the `stat`."""
        try:
            return os.path.getsize(session_file(self.folder, session_id, ".jsonl"))  # noqa: PTH202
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
                    _append_whole(path, _blank_lines(lines, self.forgotten(session_id)))
        except OSError as error:
            raise NotWritten(texts.NOT_WRITTEN.fill(path=path, cause=error.strerror or error)) from error

    def rewrite(self, session_id: str, forgotten: Forgotten) -> None:
        """Blank some texts in a session's file. Appends wait meanwhile, and a crash leaves the old file or the new."""
        if not self.size(session_id):
            return
        path = self.path(session_id).resolve()
        with file_lock(self.folder / ".lock"):
            for draft in path.parent.glob(f".[0-9]*-{'[0-9a-f]' * 12}.tmp"):  # left by a rewrite that crashed
                draft.unlink()
            stored = path.read_bytes().removeprefix(BOM_UTF8)
            if (blanked := _blank_lines(stored, forgotten)) != stored:
                write_atomically(path, blanked)

    def read(self, session_id: str) -> Pages:
        """Read the session's own notes. A line that cannot be read becomes a warning."""
        path = self.path(session_id)
        if not (size := self.size(session_id)):
            return Pages([], [])
        if size > MAX_FILE_BYTES:
            raise Refusal(texts.FILE_TOO_LARGE.fill(path=path, most=MAX_FILE_BYTES))
        data = path.read_bytes()
        lines = _blank_lines(data.removeprefix(BOM_UTF8), self.forgotten(session_id)).splitlines()
        parsed = [_parse(line) for line in lines if line.strip()]
        notes = [note for note in parsed if note]
        bad = len(parsed) - len(notes)
        warnings: list[str] = [texts.BAD_LINES.fill(count=bad, path=path)] if bad else []
        return Pages(notes, warnings, len(data))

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


def blank_note(note: Note, forgotten: Forgotten) -> Note:
    """Return a note as it is stored once some texts are forgotten."""
    return (forgotten and _parse(_blank_line(msgspec.json.encode(note), forgotten))) or note


def blank_pages(pages: Pages, redaction: Redaction) -> Pages:
    """Return some notes as a reader with this redaction gets them."""

    def blank(note: Note) -> Note:
        return blank_note(note, redaction) if redaction.may_change(msgspec.json.encode(note)) else note

    return pages._replace(notes=list(map(blank, pages.notes))) if redaction else pages


def _blank_lines(lines: bytes, forgotten: Forgotten) -> bytes:
    return re.sub(rb"[^\r\n]+", lambda line: _blank_line(line[0], forgotten), lines) if forgotten else lines


def _blank_line(line: bytes, forgotten: Forgotten) -> bytes:
    """Blank a line's texts, under unknown keys too. A note stays a note and a torn line torn, so no number shifts."""
    try:
        stored = msgspec.json.decode(mend(line), type=dict[str, object])
    except UNREADABLE:
        return forgotten.blank(line.decode(errors="replace")).encode()
    blanked = forgotten.blank_data(stored, keep=_STRUCTURAL_KEYS)
    if stored.get("tag") in _OWN_TAGS:
        blanked["tag"] = stored["tag"]
    return line if blanked == stored else msgspec.json.encode(blanked)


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
