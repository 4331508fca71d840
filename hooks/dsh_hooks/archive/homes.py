"""Find the sessions under a root: `<root>/<project>/<escaped id>/session[.vN].jsonl[.zstd]`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from dsh_base import Refusal, escape_id, openable, unescape_id
from dsh_hooks.archive import texts
from dsh_hooks.transcripts import Header, read_header

_TRANSCRIPT = re.compile(r"session(?:\.v([0-9]+))?\.jsonl(?:\.zstd)?")
_CANDIDATES_SHOWN = 8


class StoredSession(msgspec.Struct, frozen=True):
    """A transcript on disk, with its header and its size and time when it was opened."""

    id: str
    path: Path
    header: Header
    mtime: float
    size: int


def root_of(transcript: Path) -> Path:
    """Return the sessions folder that holds a transcript. A profile can move it out of the home."""
    return _openable(transcript.parents[2])


def open_session(path: Path) -> StoredSession:
    """Read a transcript's header. Raises `Refusal` if it has none, and `OSError` if the file cannot be read."""
    header = read_header(path)
    status = path.stat()
    return StoredSession(header.id, path, header, status.st_mtime, status.st_size)


def list_sessions(root: Path, warnings: list[str] | None = None) -> list[StoredSession]:
    """List the readable sessions, the latest written first. Why another could not be read goes to `warnings`."""
    warnings = [] if warnings is None else warnings
    sessions = []
    for path in list_transcripts(root, warnings):
        try:
            sessions.append(open_session(path))
        except (Refusal, OSError) as error:
            warnings.append(texts.SESSION_LEFT_OUT.fill(id=unescape_id(path.parent.name), cause=error))
    return sorted(sessions, key=lambda session: (-session.mtime, session.id))


def list_transcripts(root: Path, warnings: list[str]) -> Iterator[Path]:
    """Yield the transcript of each session, without opening it."""
    for folder in _session_folders(root, warnings):
        try:
            if path := current_transcript(folder):
                yield path
        except OSError as error:
            warnings.append(texts.SESSION_LEFT_OUT.fill(id=unescape_id(folder.name), cause=error))


def newest_transcript(root: Path) -> Path | None:
    """Find the transcript that was written last, whether it can be read or not."""
    paths = filter(None, map(current_transcript, _session_folders(root, [])))
    return max(paths, key=lambda path: path.stat().st_mtime, default=None)


def find_session(root: Path, session_id: str) -> StoredSession | None:
    """Find the session with exactly this id. One that is there but unreadable is refused, not called absent."""
    name = escape_id(session_id)
    paths = [path for project in _folders(root) if (path := current_transcript(_openable(project / name)))]
    found = [session for session in map(open_session, paths) if session.id == session_id]
    return max(found, key=lambda session: session.mtime, default=None)


def resolve_session(root: Path, given: str) -> StoredSession:
    """Find the session with this id, or the only one whose id starts so. DSH's `session-` prefix may be left out."""
    if session := find_session(root, given):
        return session
    ids = {unescape_id(folder.name): folder for folder in _session_folders(root, [])}
    typed = given.strip().casefold()
    near = [name for name in sorted(ids) if typed and name.casefold().startswith((typed, f"session-{typed}"))]
    near = [name for name in near if name.casefold() == typed] or near
    paths = {name: path for name in near if (path := current_transcript(ids[name]))}
    if len(paths) == 1:
        return open_session(*paths.values())
    if not paths:
        raise Refusal(texts.NO_SUCH_ID.fill(root=root, given=given))
    listed = ", ".join(list(paths)[:_CANDIDATES_SHOWN]) + (", …" if len(paths) > _CANDIDATES_SHOWN else "")
    raise Refusal(texts.SEVERAL_IDS.fill(count=len(paths), given=given, ids=listed))


def _session_folders(root: Path, warnings: list[str]) -> Iterator[Path]:
    for project in _folders(root):
        try:
            yield from _folders(project)
        except OSError as error:
            warnings.append(texts.FOLDER_LEFT_OUT.fill(cause=error))


def _folders(parent: Path) -> list[Path]:
    names = sorted(os.listdir(parent)) if parent.is_dir() else []
    return [path for name in names if (path := _openable(parent / name)).is_dir()]


def _openable(path: Path) -> Path:
    """DSH spells each Chinese letter of a project's path with five characters, which soon passes Windows' limit."""
    return path if (spelled := openable(path)) == str(path) else Path(spelled)


def current_transcript(folder: Path) -> Path | None:
    """Pick the file of the newest format. Migration leaves the older ones beside it, and they are stale."""
    if not folder.is_dir():
        return None
    found = [
        (int(match[1] or 0), path.stat().st_mtime, path)
        for path in map(_openable, folder.iterdir())
        if (match := _TRANSCRIPT.fullmatch(path.name)) and path.is_file()
    ]
    return max(found)[2] if found else None
