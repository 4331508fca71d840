"""Takes stock of what we keep in a home, and removes what nothing needs any more. It never touches a transcript."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dsh_base import ConfigFile, Flag, Refusal, file_lock, state_dir, unescape_id
from dsh_hooks.archive import list_sessions, list_transcripts
from dsh_hooks.caches import cache_folders
from dsh_hooks.config import NotesConfig, RolloverConfig
from dsh_hooks.flags import asker_of, has_expired, rollover_flags
from dsh_hooks.forgotten import records_folder
from dsh_hooks.memory import memory_folder
from dsh_hooks.notebook import Mentions, Notebook, Pages, chain_of, verify
from dsh_hooks.rollover import expired
from dsh_hooks.setup.configured import flat_keys
from dsh_hooks.suite import SUITE
from dsh_hooks.transcripts import Follower
from dsh_hooks.window import window_flags


class FileGroup(NamedTuple):
    """The files and folders of one kind."""

    name: str
    paths: list[Path]

    @property
    def size(self) -> int:
        """Their bytes on disk."""
        total = 0
        for file in _files_in(self.paths):
            with suppress(FileNotFoundError):  # a running DSH has just removed it
                total += file.lstat().st_size
        return total


class StoredFiles:
    """What a home holds of ours, as it is when this is made. `sessions` is the folder of its transcripts."""

    def __init__(self, home: Path, sessions: Path) -> None:
        file = ConfigFile(home, SUITE, row=flat_keys(home))
        self._home = home
        self._language = file.settings.shared_language
        self._expire_after = file.config_of("rollover", RolloverConfig).expire_after_seconds
        self._notebook = Notebook(file.config_of("notes", NotesConfig).folder(home))
        self._flags = rollover_flags(home)
        self._noted = {unescape_id(path.stem): path for path in sorted(self._notebook.folder.glob("?*.jsonl"))}
        self._stored = {unescape_id(path.parent.name) for path in list_transcripts(sessions, [])}

        self.warnings: list[str] = []
        self.caches = [FileGroup(f"{kind} caches", folders) for kind, folders in cache_folders(home).items()]
        self.expired = [each for each in self._flags.waiting() if each and self._has_expired(self._flags.peek(each))]
        """The sessions whose model asked for a new window too long ago."""
        self.deleted = self._find_deleted(sessions)
        """The sessions that have notes but no transcript, and whose notes no other session relies on."""

    def expired_requests(self) -> FileGroup:
        """Return the flags of the expired requests."""
        return FileGroup("expired requests", [self._flags.path(each) for each in self.expired])

    def deleted_notes(self) -> FileGroup:
        """Return the notes files of the deleted sessions."""
        return FileGroup("notes of deleted sessions", [self._noted[each] for each in self.deleted])

    def kept(self) -> list[FileGroup]:
        """Return all that is in use."""
        waiting = [self._flags.path(each) for each in self._flags.waiting() if each and each not in self.expired]
        waiting += window_flags(self._home).folder.glob("*.json")
        groups = [
            FileGroup("notes", [path for each, path in self._noted.items() if each not in self.deleted]),
            FileGroup("waiting requests", waiting),
            FileGroup("projects' remembered entries", sorted(memory_folder(self._home).glob("*.json"))),
            FileGroup("records of forgetting", sorted(records_folder(self._home).glob("*.json"))),
        ]
        known = [*groups, *self.caches, self.expired_requests(), self.deleted_notes()]
        counted = set(_files_in(path for group in known for path in group.paths))
        rest = [file for file in _files_in([state_dir(self._home)]) if file not in counted]
        return [*groups, FileGroup("settings and other files", rest)]

    def retire_expired(self) -> None:
        """End each expired request as a running DSH would: with a note, so that its model hears of it."""
        outcome = expired(self._expire_after)
        for session_id in self.expired:
            if not (claim := self._flags.claim(session_id, only_if=self._has_expired)):
                continue
            with claim:
                if session_id in self._stored:
                    note = outcome.as_note(claim, int(time.time() * 1000), self._language)
                    self._notebook.append(session_id, note)
                claim.finish()

    def remove_notes(self, session_ids: Iterable[str]) -> None:
        """Remove the notes of some of the sessions in `deleted`."""
        for session_id in session_ids:
            with file_lock(self._notebook.folder / ".lock"):
                self._noted[session_id].unlink(missing_ok=True)

    def _has_expired(self, flag: Flag | None) -> bool:
        return flag is not None and has_expired(asker_of(flag), time.time() - flag["ts"] / 1000, self._expire_after)

    def _find_deleted(self, sessions: Path) -> list[str]:
        """A fork or a subagent reads its parent's notes, and a successor those of the sessions that handed over."""
        # `notesDir` may name a folder that has other files too, so only one that holds notes counts.
        gone = {each: notes for each in self._noted.keys() - self._stored if (notes := self._read(each).notes)}
        living = list_sessions(sessions, self.warnings) if gone else []
        needed = {session.header.parent for session in living}
        if any(note.handoff for notes in gone.values() for note in notes):
            for session in living:
                needed.update(chain_of(verify(Follower(session.path, Mentions).read().found, self._notebook).values()))
        return sorted(gone.keys() - needed)

    def _read(self, session_id: str) -> Pages:
        try:
            return self._notebook.read(session_id)
        except (Refusal, OSError) as error:
            self.warnings.append(str(error))
            return Pages([], [])


def _files_in(paths: Iterable[Path]) -> list[Path]:
    return [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
