"""The stored sessions of a home, how they descend from one another, and the projects that they belong to."""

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
from dsh_hooks.archive.projects import project_of, sessions_of, title_of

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
    "project_of",
    "redaction_of",
    "resolve_session",
    "root_of",
    "sessions_of",
    "title_of",
]
