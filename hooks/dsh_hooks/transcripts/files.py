"""Which file a call of one of DSH's file tools read or changed."""

import os
from typing import NamedTuple

from dsh_hooks.transcripts.items import Data
from dsh_hooks.transcripts.messages import ToolResult

_WRITERS = ("write", "edit", "str_replace_editor")
FILE_TOOLS = ("read", "read_image", *_WRITERS)


class FileUse(NamedTuple):
    """One use of a file. The path is absolute, or else relative to the session's first folder."""

    path: str
    changed: bool
    arguments: Data = {}  # noqa: RUF012
    """Those of the call, so that they need not be decoded again."""


def file_of(result: ToolResult, folder: str = "") -> FileUse | None:
    """Tell which file a successful call used. `folder` is the working folder, if the session has changed it."""
    if result.call is None or result.name not in FILE_TOOLS or result.failed:
        return None
    given = result.call.arguments
    path = str(result.meta.get("path") or given.get("file_path") or given.get("path"))
    changed = result.name in _WRITERS and given.get("command") != "view"
    return FileUse(os.path.normpath(os.path.join(folder, path)), changed, given)  # noqa: PTH118 (a Path is slow)
