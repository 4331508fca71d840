"""Files that outlive a process: where they lie, how they are written and locked, and flags."""

from dsh_base.storage.files import file_lock, remove_file, retry_while_in_use, sync_dir, write_atomically
from dsh_base.storage.flags import Claim, Flag, Flags
from dsh_base.storage.paths import (
    MAX_ESCAPED_ID,
    escape_id,
    find_home,
    openable,
    private_dir,
    session_file,
    state_dir,
    unescape_id,
)
from dsh_base.storage.status_file import read_status_files

__all__ = [
    "MAX_ESCAPED_ID",
    "Claim",
    "Flag",
    "Flags",
    "escape_id",
    "file_lock",
    "find_home",
    "openable",
    "private_dir",
    "read_status_files",
    "remove_file",
    "retry_while_in_use",
    "session_file",
    "state_dir",
    "sync_dir",
    "unescape_id",
    "write_atomically",
]
