"""The parts of a brief that list files: those changed by the model, its subagents and commands, and those read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from dsh_hooks.archive import StoredSession, find_session, root_of
from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work import texts
from dsh_hooks.brief.work.activity import Activity
from dsh_hooks.brief.work.repository import changes_since
from dsh_hooks.formatting import clip, quote
from dsh_hooks.transcripts import Follower
from dsh_realms import Refusal, Text

_SUBAGENTS_READ = 8
_PATH_CHARS = 400


def changed_files(briefing: Briefing) -> Iterator[Part]:
    """List the changed files under whoever changed them. Git is asked only if a command or a subagent has run."""
    activity = briefing.digest.activity
    workspace = briefing.workspace
    known = [workspace / path for path in reversed(activity.changed)]
    yield _listing(briefing, "changed files", briefing.say(texts.CHANGED), known)
    for session_id, paths in _changed_by_subagents(briefing):
        yield _listing(briefing, "changed files", briefing.say(texts.CHANGED_BY_SUBAGENT, id=quote(session_id)), paths)
        known = [*known, *paths]
    if activity.first_command_at is None:
        return
    present = briefing.folder
    changes = changes_since(workspace if present.is_relative_to(workspace) else present, activity.first_command_at)
    if changes is None:
        yield briefing.passage("changed files", briefing.say(texts.CHANGES_UNKNOWN), "")
        return
    listed = set(known)
    others = [change.path for change in changes if change.path not in listed]
    yield _listing(briefing, "changed files", briefing.say(texts.CHANGED_OTHERWISE), others, gone=texts.MISSING)


def read_files(briefing: Briefing) -> Iterator[Part]:
    """List the files that the model read lately and no longer sees. A changed one is listed already."""
    activity = briefing.digest.activity
    paths = [
        briefing.workspace / path
        for path, text in reversed(activity.files.items())
        if path not in activity.changed and text.seq not in briefing.in_view
    ]
    yield _listing(briefing, "files read", briefing.say(texts.READ), paths)


def spell_path(briefing: Briefing, path: Path) -> str:
    """Spell a path as it holds from the present folder. A successor may start elsewhere, so it gets it whole."""
    is_inside = path.is_relative_to(briefing.folder) and not briefing.for_successor
    spelled = clip(str(path.relative_to(briefing.folder) if is_inside else path), _PATH_CHARS)
    return spelled if spelled.isprintable() else quote(spelled)


def has_changed(path: Path, milliseconds: int) -> bool:
    """Tell whether a file was written, replaced or removed after a time. Like DSH, this counts a change of its mode."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return True
    return max(status.st_mtime_ns, status.st_ctime_ns) // 1_000_000 > milliseconds


def _listing(briefing: Briefing, name: str, label: str, paths: Iterable[Path], gone: Text = texts.GONE) -> Part:
    def entry(path: Path) -> str:
        spelled = spell_path(briefing, path)
        return spelled if os.path.lexists(path) else briefing.say(gone, path=spelled)

    return briefing.listing(name, label, list(map(entry, paths)), priority=Rank.STATE, first=10)


def _changed_by_subagents(briefing: Briefing) -> Iterator[tuple[str, list[Path]]]:
    """Yield the latest subagents, each with the files that it changed. One that cannot be read is passed over."""
    for session_id in list(reversed(briefing.digest.activity.subagents))[:_SUBAGENTS_READ]:
        with suppress(Refusal, OSError):
            if briefing.stored and (child := find_session(root_of(briefing.stored.path), session_id)):
                yield session_id, _changed_in(child)


@lru_cache(maxsize=4 * _SUBAGENTS_READ)
def _changed_in(session: StoredSession) -> list[Path]:
    """List what a session changed, without what a fork inherited. Its size is part of the cache's key."""
    activity = Follower(session.path, Activity).read()
    own = [path for path, seq in reversed(activity.changed.items()) if seq >= activity.inherited]
    return [Path(session.header.cwd or "", path) for path in own]
