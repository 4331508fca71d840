"""Where DSH and we keep things, and how a session id becomes a file name."""

import ntpath
import os
import re
import sys
from pathlib import Path

from dsh_base.errors import Refusal
from dsh_base.storage import texts

MAX_ESCAPED_ID = 200
"""File systems allow 255 bytes a name, and a claimed flag needs some of them for its suffix."""

ON_WINDOWS = sys.platform == "win32"
_LONGEST_PLAIN_PATH = 240
"""Windows allows 247 characters for a folder, and a lock's name can be a few longer than its file's."""
_LONG, _LONG_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def find_home(given: str | os.PathLike[str] | None = None) -> Path:
    """Return DSH's home: the given folder, else `$DSH_HOME`, else `~/.dsh`."""
    return Path(given or os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def state_dir(home: Path) -> Path:
    """Return the folder of our config, notes, flags and caches."""
    return home / "context-budget"


def private_dir(folder: Path) -> Path:
    """Create a folder and any missing parents, readable by this user alone."""
    if not folder.is_dir():
        private_dir(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def escape_id(session_id: str) -> str:
    """Spell an id as DSH does on disk. The result is one path segment, whatever the id holds."""
    if not session_id:
        raise Refusal(texts.EMPTY_ID.fill())
    unsafe = r"\." if session_id in (".", "..") else r"[^A-Za-z0-9._-]"
    escaped = re.sub(unsafe, _escape_units, session_id[: MAX_ESCAPED_ID + 1])
    if len(escaped) > MAX_ESCAPED_ID:
        raise Refusal(texts.LONG_ID.fill(limit=MAX_ESCAPED_ID))
    return escaped


def unescape_id(name: str) -> str:
    """Return the id that `escape_id` spells as `name`."""
    return re.sub(r"(?:~[0-9A-F]{4})+", _unescape_units, name)


def session_file(folder: Path, session_id: str, suffix: str) -> str:
    """Return the path of our file for a session. It is a string, since every step asks and a `Path` is slow to make.

    Windows takes a name such as `con.jsonl` for a device, so there its first letter is escaped too.
    """
    name = escape_id(session_id)
    if ON_WINDOWS and _DEVICE.match(name):
        name = f"~{ord(name[0]):04X}{name[1:]}"
    return openable(f"{folder}{os.sep}{name}{suffix}")


def openable(path: str | Path) -> str:
    """Spell a path so that it can be opened however long it is. On Windows a long one needs a prefix for that.

    A short one loses the prefix, so each file has one spelling.
    """
    if not ON_WINDOWS:
        return str(path)
    plain = str(path).replace(_LONG_SHARE, "\\\\", 1).removeprefix(_LONG)
    if len(whole := ntpath.abspath(plain)) <= _LONGEST_PLAIN_PATH:
        return plain
    return _LONG_SHARE + whole[2:] if whole.startswith("\\\\") else _LONG + whole


def _escape_units(match: re.Match[str]) -> str:
    return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()


def _unescape_units(match: re.Match[str]) -> str:
    return bytes.fromhex(match[0].replace("~", "")).decode("utf-16-be", "surrogatepass")
