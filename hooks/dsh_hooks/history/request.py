"""One search as it is being answered: what was asked, where a later page resumes, and the walk over the sessions."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from msgspec import Struct

from dsh_base import Refusal
from dsh_hooks.archive import StoredSession
from dsh_hooks.history import texts
from dsh_hooks.history.entries import NOTE, Entry, NoteLabel
from dsh_hooks.history.index import Index, IndexPool, Progress
from dsh_hooks.notebook import Notebook, Pages, blank_pages
from dsh_hooks.redaction import Redaction

T = TypeVar("T")

Matched = dict[tuple[int, str], list[int]]
"""The notes ("n") or rows ("r") that hold the query, by the position of their session and that letter."""


class Cursor(NamedTuple):
    """The place of one hit, after which the next page starts. The default is the place before the first hit."""

    sort: str = ""
    """"n" for an exact hit in a note, "r" for one in a row of the transcript, and "k" for a ranked hit."""
    number: int = 0
    """The note, the row, or the rank."""
    session: int = -1
    """The position of an exact hit's session among those searched."""
    until: int | None = None
    """The time of the latest text that was ranked. Later pages rank the same texts, so that no hit moves."""

    @classmethod
    def parse(cls, given: str | None, sessions: Sequence[StoredSession]) -> "Cursor":
        """Read a hit's `cursor`. Raises `Refusal` if it cannot come from a search of these sessions."""
        if not (given := (given or "").strip()):
            return cls()
        if match := re.fullmatch(r"k([0-9]{1,15})t(-?[0-9]{1,18})", given):
            return cls("k", int(match[1]), len(sessions), int(match[2]))
        if match := re.fullmatch(r"([nr])([0-9]{1,15})(?:@(.+))?", given, re.DOTALL):
            for position, session in enumerate(sessions):
                if session.id == match[3] or (match[3] is None and len(sessions) == 1):
                    return cls(match[1], int(match[2]), position)
        raise Refusal(texts.BAD_CURSOR.fill())


class SearchRequest(Struct, dict=True):
    """What the exact and the ranked part of a search share."""

    pool: IndexPool
    sessions: Sequence[StoredSession]
    wanted: frozenset[str]
    """The result of `parse_types`."""
    cursor: Cursor
    notebook: Notebook | None
    progress: Progress
    reader: str | None = None
    """The id of the session whose model searches, or None for the user. It gets no credential of another."""
    warnings: dict[str, None] = {}
    done: int = 0
    """Bytes of transcripts walked over so far. A ranked search walks twice."""

    def __post_init__(self) -> None:
        self._ids = {session.id for session in self.sessions}

    def walk(self) -> Iterator[tuple[int, StoredSession]]:
        """Yield each session with its position, until `progress` says that the time is up."""
        for position, session in enumerate(self.sessions):
            yield position, session
            self.done += session.size
            if self.progress(self.done) and (left := len(self.sessions) - position - 1):
                self.warnings[texts.OUT_OF_TIME.fill(count=left)] = None
                return

    def consult(self, session: StoredSession, work: Callable[[Index, Progress], T]) -> T | None:
        """Run `work` on a session's index. An unreadable session is refused if it is the only one, else a warning."""
        if self.wanted == {NOTE.role}:
            return None
        progress = partial(lambda before, offset: self.progress(before + offset), self.done)
        try:
            result, warnings = self.pool.use(
                session.path, lambda it: (work(it, progress), it.warnings), progress, masks=self._masks(session)
            )
        except (Refusal, OSError) as error:
            if len(self.sessions) == 1:
                raise Refusal(texts.UNREADABLE.fill(id=session.id, cause=error)) from error
            self.warn(session, [texts.NOT_SEARCHED.fill(cause=error)])
            return None
        self.warn(session, warnings)
        return result

    def first_seq(self, session: StoredSession, index: Index) -> int:
        """Return the first seq to search. What a fork inherited is left to its parent, if that is searched too."""
        return (session.header.seed_length or index.catalog.inherited) if session.header.parent in self._ids else 0

    def notes(self, session: StoredSession) -> dict[int, Entry]:
        """Read the session's notes that are to be searched, by number.

        A note that the model wrote is also in the transcript, as its call. It is left to that, if calls are searched.
        """
        if self.notebook is None or not NOTE.is_among(self.wanted):
            return {}
        try:
            pages = self.notebook.read_with_inherited(session)
            own = self.notebook.read(session.id) if session.header.parent in self._ids else pages
        except (Refusal, OSError) as error:
            pages = own = Pages([], [texts.NOTES_NOT_SEARCHED.fill(cause=error)])
        self.warn(session, pages.warnings)
        has_calls = not self.wanted or bool(self.wanted & {"tool", "tool/call"})
        logged = {n for n, note in enumerate(pages.notes, 1) if note.source == "model" and note.seq is not None}
        inherited = len(pages.notes) - len(own.notes)
        pages = blank_pages(pages, Redaction(masks=self._masks(session)))
        return {n: entry for n, entry in written(pages).items() if n > inherited and not (has_calls and n in logged)}

    def _masks(self, session: StoredSession) -> bool:
        return self.reader not in (None, session.id)

    def warn(self, session: StoredSession, warnings: list[str]) -> None:
        """Add warnings about a session, each once."""
        self.warnings |= dict.fromkeys(texts.ABOUT_SESSION.fill(id=session.id, text=text) for text in warnings)


def written(pages: Pages) -> dict[int, Entry]:
    """Make entries of the notes that somebody wrote, by number. Our own records and removed pins are left out."""
    pins = dict(pages.pins)
    entries = {}
    for number, note in enumerate(pages.notes, 1):
        if note.is_checkpoint or number in pins:
            label = NoteLabel(number, note.source, "pin" if note.pin else note.tag or "")
            entries[number] = Entry(-1, NOTE, (note.compactions or 0) + 1, "current", note.ts, note.text, note=label)
    return entries
