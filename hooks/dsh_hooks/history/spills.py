"""Puts back what DSH cut out of a long result, from the files in which DSH saved the whole of it.

A result names those files in a notice. Any command can print such a notice, so a file is read only if it lies where DSH
keeps such files: in a private folder, under a name of DSH's making, and not through a link.

A file can also hold what a hook took out of the result, or would have. Such a file is never read.
"""

import os
import re
import stat
import sys
from functools import cached_property
from hashlib import sha256
from pathlib import Path, PurePath

from msgspec import Struct

from dsh_base import UNCHECKED
from dsh_hooks.archive import ancestry, open_session

MAX_SAVED = 64 << 20
"""DSH itself saves no more of a command's output than this."""

_RESULT = re.compile(r"Full (formatted|grep|sorted) result stored at: ([^\n]{1,1000}?)\. [A-Z][^\n]*\Z")
_STREAM = re.compile(r"\[(output truncated|some output was dropped from memory); full output: ([^\n\]]{1,1000})\]")
_RESULT_FILE = re.compile(r"session-([0-9a-f]{12})/[0-9a-f]{12}-[\w.~-]+")
_STREAM_FILE = re.compile(r"dsh-subprocess-[A-Za-z0-9]{6}/dsh-subprocess-\d+-\d+-[0-9a-f]{12}-\w+\.log")
_STDERR = "[stderr]\n"
_COMPARED = 100
_MOST_STREAMS = 4


class Spill(Struct):
    """What became of the files that one result names."""

    named: str | None = None
    """The file that the logged result points to, whether it is DSH's or not."""
    read: list[str] = []
    lost: list[str] = []
    """Files of DSH's store that are gone or cannot be read."""


class Spills:
    """Restores the results of one session.

    With `has_result_hooks`, the files that hooks cannot check are left out: a job goes on writing to its file, and a
    search tool saves the matches that its result does not show.
    """

    def __init__(self, transcript: Path, *, has_result_hooks: bool) -> None:
        self._transcript = transcript
        self.has_result_hooks = has_result_hooks

    def restore(self, logged: str) -> tuple[str, Spill | None]:
        """Return a result as whole as it can be had, and, if DSH had cut it, what became of the saved files.

        DSH can cut twice. The shell keeps only the end of each stream, and then any long result loses its middle.
        """
        if " stored at: " not in logged[-2000:] and "; full output: " not in logged:
            return logged, None
        spill = Spill()
        text = logged
        if notice := _RESULT.search(logged[-2000:]):
            is_formatted = notice[1] == "formatted"
            if whole := self._read(notice[2], spill, is_checked=is_formatted or not self.has_result_hooks):
                text = whole if is_formatted and whole.startswith(logged[:_COMPARED]) else f"{logged}\n{whole}"
        is_marked = UNCHECKED in text
        for notice in list(_STREAM.finditer(text))[: -_MOST_STREAMS - 1 : -1]:
            is_checked = not is_marked and (notice[1] == "output truncated" or not self.has_result_hooks)
            for path in notice[2].split(", ")[:_MOST_STREAMS]:
                if whole := self._read(path, spill, is_checked=is_checked):
                    text = _with_stream(text, notice, whole)
        return text, spill if spill.named else None

    def _read(self, given: str, spill: Spill, *, is_checked: bool) -> str:
        path = Path(given)
        spill.named = spill.named or given
        place = "/".join(path.parts[-2:])
        result = _RESULT_FILE.fullmatch(place)
        is_in_store = result[1] in self._owners if result else _STREAM_FILE.fullmatch(place)
        if not (is_checked and is_in_store and path.is_absolute()):
            return ""
        try:
            text = _read_private(path)
        except (OSError, ValueError):
            spill.lost.append(given)
            return ""
        spill.read.append(given)
        return text

    @cached_property
    def _owners(self) -> set[str]:
        """DSH names a folder by a hash of the session's id. A fork's inherited results lie in its ancestors'."""
        ids = {id for each in ancestry(open_session(self._transcript)) for id in (each.id, each.header.parent) if id}
        return {sha256(id.encode()).hexdigest()[:12] for id in ids}


def _with_stream(text: str, notice: re.Match[str], whole: str) -> str:
    """Put a whole stream in the place of its logged end. If that end is not there, add the stream after the text."""
    end = notice.start() - 1
    start = text.rfind(_STDERR, 0, end) + len(_STDERR) if notice[2].endswith("stderr.log") else 0
    if notice[1] == "output truncated" and end > start and whole.endswith(text[max(start, end - _COMPARED) : end]):
        return text[:start] + whole + text[notice.end() :]
    return f"{text}\n{whole}"


def _read_private(path: Path) -> str:
    """Read a plain file that has no other name, in a folder that is this user's own."""
    if sys.platform == "win32":
        # The place is judged first, since even asking about a file on a network share logs in to its host.
        is_private = _lies_in_own_folder(path) and not any(each.lstat().st_reparse_tag for each in (path.parent, path))
        guards = 0
    else:
        folder = path.parent.lstat()
        is_private = stat.S_ISDIR(folder.st_mode) and folder.st_uid == os.geteuid() and not folder.st_mode & 0o077
        guards = os.O_NOFOLLOW | os.O_NONBLOCK
    if not is_private:
        raise PermissionError(path.parent)
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | guards)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_nlink != 1 or status.st_size > MAX_SAVED:
            raise PermissionError(path)
        return file.read(status.st_size).decode(errors="replace")


def _lies_in_own_folder(path: PurePath) -> bool:
    """Tell whether a Windows path is in the user's profile or temporary folder, whose access rights it inherits."""
    folders = filter(None, map(os.environ.get, ("USERPROFILE", "TEMP", "TMP")))
    return ".." not in path.parts and any(map(path.is_relative_to, folders))
