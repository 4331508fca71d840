"""The project that a folder belongs to, and the stored sessions of a project.

A project is a git repository with its worktrees, or else one folder. Git is never run: only its files are read.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from dsh_base import Refusal, unescape_id
from dsh_hooks.archive.homes import StoredSession, current_transcript, open_session
from dsh_hooks.archive.lineage import redaction_of
from dsh_hooks.formatting import excerpt
from dsh_hooks.transcripts import LogReader, Titled, ToolCall, TurnBegan, types_of

_TITLE_BYTES = 128 * 1024
"""DSH gives a title after the first prompt, so only this much of a transcript is read for it."""
_TITLE_CHARS = 60
_LINK_BYTES = 8_192
_NAME_LETTERS = 40
"""DSH cuts a long folder name short, so only so many of its letters are compared."""


def project_of(folder: str | Path) -> Path:
    """Return the folder that stands for a folder's project, with links, and on Windows short names, resolved.

    A repository in the user's home folder, as for dotfiles, does not join all the folders below it into one project.
    """
    start = Path(os.path.realpath(folder))
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (it never raises)
    for place in (start, *start.parents):
        if place == home:
            break
        with suppress(OSError):
            if (place / ".git" / "HEAD").is_file():
                return place
            if (place / ".git").is_file():
                return _main_tree_of(place)
    return start


def sessions_of(project: Path, root: Path, folder: str | Path | None = None) -> Iterator[StoredSession]:
    """Yield a project's readable sessions under a root, the latest written first. Each is opened only when it is due.

    DSH groups sessions by a name made of their folder, so only groups whose name could be the project's are looked at.
    `folder` is one in the project as a session spells it, which may be through a link.
    """
    spelt = [each for each in (Path(folder), *Path(folder).parents) if project_of(each) == project] if folder else []
    starts = tuple(_letters(str(each))[:_NAME_LETTERS] for each in (project, *_worktrees_of(project), *spelt))
    groups = [each for each in _entries(root) if _letters(unescape_id(each.name)).startswith(starts)]
    is_inside = cache(lambda cwd: bool(cwd) and "\0" not in cwd and project_of(cwd) == project)
    for _, place in sorted(
        ((_written_at(each), each.path) for group in groups for each in _entries(group)), reverse=True
    ):
        with suppress(Refusal, OSError):
            if (path := current_transcript(Path(place))) and is_inside((session := open_session(path)).header.cwd):
                yield session


def title_of(home: Path, session: StoredSession) -> str | None:
    """Return a session's title as others may see it. It is None if the session has had no turn, or cannot be read."""
    title = None
    with suppress(Refusal, OSError):
        reader = LogReader(session.path, redaction=lambda: redaction_of(home, session.path))
        for item in reader.read_items(types_of(Titled, TurnBegan, ToolCall)):
            title = item.title if isinstance(item, Titled) else title or ""
            if reader.position > _TITLE_BYTES and title:
                break
    return title and excerpt(title, _TITLE_CHARS)


def _main_tree_of(tree: Path) -> Path:
    """Follow a worktree's `.git` file to its repository, which must point back: a copied file joins no project."""
    with suppress(OSError, ValueError):
        private = _follow(tree / ".git")
        if _follow(private / "gitdir") == tree / ".git":
            common = _follow(private / "commondir")
            return common.parent if common.name == ".git" else common
    return tree


def _worktrees_of(project: Path) -> Iterator[Path]:
    for each in (*_entries(project / ".git" / "worktrees"), *_entries(project / "worktrees")):
        with suppress(OSError, ValueError):
            yield _follow(Path(each.path, "gitdir")).parent


def _follow(link: Path) -> Path:
    """Return the path that one of git's one-line files names."""
    if not link.is_file():
        raise FileNotFoundError(link)
    with link.open("rb") as file:
        named = os.fsdecode(file.readline(_LINK_BYTES)).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(link.parent / named))


def _written_at(folder: os.DirEntry[str]) -> float:
    """Return when a session's transcript was last written. It uses no `Path`, as it runs for every session."""
    latest = 0.0
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208
            if ".jsonl" in name:
                latest = max(latest, os.stat(f"{folder.path}/{name}").st_mtime)  # noqa: PTH116
    return latest


def _entries(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _letters(path: str) -> str:
    return re.sub("[^a-z0-9]+", "", path.lower())
