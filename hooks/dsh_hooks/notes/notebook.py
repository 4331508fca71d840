"""Notes on disk: `<folder>/<escaped session id>.jsonl`, one note a line, only ever appended to."""

import os
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from dsh_hooks.archive import StoredSession, ancestry
from dsh_hooks.transcripts import UNREADABLE, mend
from dsh_realms import Refusal, escape_id, lock, sync_dir

MAX_NOTE_CHARS = 40_000
"""DSH cuts a tool's result at about 50,000, and a note must be readable whole."""
MAX_TAG_CHARS = 80
MAX_FILE_BYTES = 64 << 20

Source = Literal["model", "auto", "user"]


class Quote(msgspec.Struct, frozen=True, rename="camel"):
    """A message that stands in a transcript. `text` is its start, if `length` is greater."""

    session_id: str
    seq: int
    text: str
    length: int


class Handoff(msgspec.Struct, frozen=True):
    """What a handoff's note holds beside its checkpoint."""

    token: str
    """Also in the prompt. Whoever quotes it may read the session."""
    task: str
    goal: Quote | None = None
    """The request that began the whole chain."""
    chain: tuple[str, ...] = ()
    """The sessions before this one, the earliest first."""


class Note(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One line of a notes file. docs/formats.md describes each key."""

    ts: int
    """Epoch milliseconds."""
    source: str
    tag: str | None = None
    text: str
    compactions: int | None = None
    seq: int | None = None
    """The event that it came from: the model's message with the call, or a compaction's end."""
    outcome: str | None = None
    claim: str | None = None
    """The claim that an outcome settles, so that no request is settled twice."""
    handoff: Handoff | None = None

    @property
    def is_checkpoint(self) -> bool:
        """Whether somebody wrote it for the next window, as opposed to an automatic note."""
        return self.source in ("model", "user") and bool(self.text.strip())


class _StoredNote(Note, frozen=True, kw_only=True):
    """Other writers leave keys out, and spell the time in other ways."""

    ts: int | float | datetime = 0  # type: ignore[assignment]
    source: str = "model"


class Pages(NamedTuple):
    """The notes of one session, the earliest first, and what was wrong with their file."""

    notes: list[Note]
    warnings: list[str]
    end: int = 0
    """The offset after the last whole line, from which a later read goes on."""

    def latest_checkpoint(self) -> tuple[int, Note] | None:
        """Return the latest note that somebody wrote, with its number, which counts from 1."""
        return next(((n, note) for n, note in reversed(list(enumerate(self.notes, 1))) if note.is_checkpoint), None)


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
        """Add a note, which is on disk when this returns. A line that a crash cut short does not spoil the next."""
        for what, text, most in (("note", note.text, MAX_NOTE_CHARS), ("tag", note.tag or "", MAX_TAG_CHARS)):
            if len(text) > most:
                raise Refusal(f"The {what} has {len(text):,} characters, and the limit is {most:,}.")
        path = self.path(session_id)
        line = msgspec.json.encode(note) + b"\n"
        with (
            lock(self.folder / ".lock"),
            open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
        ):
            size = file.seek(0, os.SEEK_END)
            if size + len(line) > MAX_FILE_BYTES:
                raise Refusal(f"{path} has reached the limit of {MAX_FILE_BYTES:,} bytes.")
            file.seek(max(size - 1, 0))
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
            file.flush()
            os.fsync(file.fileno())
            if not size:
                sync_dir(self.folder)

    def read(self, session_id: str, start: int = 0) -> Pages:
        """Read the session's own notes from byte `start` on. A line that cannot be read becomes a warning."""
        path = self.path(session_id)
        if (size := self.size(session_id)) <= start:
            return Pages([], [], size)
        if size > MAX_FILE_BYTES:
            raise Refusal(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        with path.open("rb") as file:
            file.seek(start)
            data = file.read(size - start)
        parsed = [_parse(line) for line in data.removeprefix(b"\xef\xbb\xbf").splitlines() if line.strip()]
        notes = [note for note in parsed if note]
        bad = len(parsed) - len(notes)
        warnings = [f"{bad} of the lines in {path} could not be read as notes."] if bad else []
        whole = len(data) if parsed and parsed[-1] else data.rfind(b"\n") + 1
        return Pages(notes, warnings, start + whole)

    def read_with_inherited(self, session: StoredSession) -> Pages:
        """Read a session's notes. A fork's begin with those that its parent had when it was forked."""
        notes, warnings, _ = self.read(session.id)
        until = session.header.created_at
        for fork in takewhile(lambda each: each.header.is_seeded and each.header.parent, ancestry(session)):
            earlier = self.read(str(fork.header.parent))
            until = min(until, fork.header.created_at)
            notes[:0] = [note for note in earlier.notes if note.ts <= until]
            warnings += earlier.warnings
        return Pages(notes, warnings)


def _parse(line: bytes) -> Note | None:
    try:
        stored = msgspec.json.decode(mend(line), type=_StoredNote)
        ts = int(stored.ts.timestamp() * 1000 if isinstance(stored.ts, datetime) else stored.ts)
    except (*UNREADABLE, OverflowError, OSError):
        return None
    return Note(**msgspec.structs.asdict(stored) | {"ts": ts})
