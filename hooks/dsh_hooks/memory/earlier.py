"""A project's earlier sessions, and a request that a session continue one of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dsh_base import Language, Refusal
from dsh_hooks.archive import StoredSession, project_of, sessions_of, title_of
from dsh_hooks.formatting import local_time, quote
from dsh_hooks.memory import texts
from dsh_hooks.notebook import Note, Notebook


class EarlierSession(NamedTuple):
    """A stored session with its title."""

    stored: StoredSession
    title: str

    def spell(self, language: Language) -> str:
        """Name it on one line by its id, its title and its date."""
        return texts.SESSION(language, id=quote(self.stored.id), title=quote(self.title), date=self.date)

    @property
    def date(self) -> str:
        """The day on which it was last written."""
        return local_time(self.stored.mtime * 1000, "%Y-%m-%d")


def earlier_sessions(home: Path, root: Path, folder: str, but: str) -> Iterator[EarlierSession]:
    """Yield the conversations of a folder's project, the latest first, without subagents and the session `but`."""
    for each in sessions_of(project_of(folder), root, folder):
        if each.id != but and each.header.origin != "subagent" and (title := title_of(home, each)) is not None:
            yield EarlierSession(each, title)


def choose_earlier(home: Path, root: Path, folder: str | None, but: str, named: StoredSession | None) -> EarlierSession:
    """Return the session that `but` is to continue: the one that was named, or else the project's latest."""
    if named and named.id == but:
        raise Refusal(texts.ITSELF.fill())
    if named:
        return EarlierSession(named, title_of(home, named) or "")
    if folder and (latest := next(earlier_sessions(home, root, folder, but), None)):
        return latest
    raise Refusal(texts.NO_EARLIER.fill())


def ask_to_continue(notebook: Notebook, session_id: str, earlier: EarlierSession, ts: int, language: Language) -> None:
    """Leave the note on which a session takes over from an earlier one, at its next step."""
    text = texts.CONTINUES(language, id=quote(earlier.stored.id))
    notebook.append(session_id, Note(ts=ts, source="auto", tag="continue", text=text, continues=earlier.stored.id))
