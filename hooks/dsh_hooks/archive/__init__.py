"""The stored sessions of a home, and how they descend from one another."""

from typing import TYPE_CHECKING

from dsh_hooks.archive.forks import Fork, forks_behind
from dsh_hooks.archive.homes import (
    StoredSession,
    find_session,
    list_sessions,
    list_transcripts,
    newest_transcript,
    open_session,
    resolve_session,
    root_of,
)
from dsh_hooks.archive.lineage import Scope, ancestry, redaction_of
from dsh_hooks.features import hook_on_first_use

if TYPE_CHECKING:
    from dsh_hooks.archive.hook import Archive

__all__ = [
    "Archive",
    "Fork",
    "Scope",
    "StoredSession",
    "ancestry",
    "find_session",
    "forks_behind",
    "list_sessions",
    "list_transcripts",
    "newest_transcript",
    "open_session",
    "redaction_of",
    "resolve_session",
    "root_of",
]
__getattr__ = hook_on_first_use(__name__, "Archive")
