"""The stored sessions of a home, and how they descend from one another."""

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
from dsh_hooks.archive.lineage import Fork, Scope, ancestry, forks_behind, redaction_of

__all__ = [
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
