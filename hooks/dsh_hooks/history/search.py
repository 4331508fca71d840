"""Find a text in one session or many: the newest hits first, a page at a time."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from dsh_hooks.archive import StoredSession
from dsh_hooks.history import texts
from dsh_hooks.history.cache import StaleError
from dsh_hooks.history.folding import locate, needles_for
from dsh_hooks.history.index import Entry, Index
from dsh_hooks.history.index_pool import IndexPool
from dsh_hooks.history.kinds import parse_types
from dsh_realms import Refusal

_BEFORE, _AFTER, _LONGEST_MATCH = 60, 100, 200


class Hit(msgspec.Struct, frozen=True):
    """The first match in one event. `entry.text` is the snippet, which starts at `offset` of the event's text."""

    session_id: str
    entry: Entry
    offset: int
    length: int
    """Of the event's whole text."""
    match: tuple[int, int]
    """Within the snippet."""
    cursor: str
    """Gives the hits after this one. Appending to the transcript does not move it."""

    def parts(self) -> tuple[str, str, str]:
        """The snippet before, in and after the match, with an ellipsis where the event goes on."""
        text, (start, end) = self.entry.text, self.match
        more = self.offset + len(text) < self.length
        return ("…" if self.offset else "") + text[:start], text[start:end], text[end:] + ("…" if more else "")


class Found(msgspec.Struct):
    """One page of hits."""

    hits: list[Hit] = []
    total: int = 0
    """Events that match, on all pages."""
    remaining: int = 0
    """Those of them that come after this page."""
    warnings: list[str] = []


def search(
    pool: IndexPool,
    sessions: Sequence[StoredSession],
    query: str,
    *,
    limit: int,
    types: str | None = None,
    cursor: str | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> Found:
    """Find a page of events that hold the query. Sessions are taken in the order given, the same for each page.

    An unreadable session is refused if it is the only one, and is a warning among several.
    """
    needles, wanted = needles_for(query), parse_types(types)
    resume_in, resume_row = _parse_cursor(cursor, sessions)
    ids, found, done = {session.id for session in sessions}, Found(), 0

    def look(index: Index, number: int, session: StoredSession) -> Found:
        catalog, rows = index.catalog, index.matches(needles)
        if wanted:
            rows = [row for row in rows if catalog.kind(row).is_among(wanted)]
        if session.header.parent in ids:
            inherited = session.header.seed_length or catalog.inherited
            rows = [row for row in rows if catalog.seqs[row] >= inherited]
        ahead = rows if number > resume_in else [row for row in rows if number == resume_in and row < resume_row]
        page = ahead[max(len(ahead) - limit + len(found.hits), 0) :]
        suffix = f"@{session.id}" if len(sessions) > 1 else ""
        entries = zip(page, index.entries(page), strict=True)
        hits = [_hit(session.id, entry, needles, f"r{row}{suffix}") for row, entry in entries]
        return Found(hits[::-1], len(rows), len(ahead) - len(page), index.warnings)

    for number, session in enumerate(sessions):
        try:
            advance = partial(lambda before, offset: progress(before + offset), done)
            part = pool.use(session.path, partial(look, number=number, session=session), advance)
        except (Refusal, OSError) as error:
            if len(sessions) == 1:
                raise Refusal(texts.UNREADABLE.fill(id=session.id, cause=error)) from error
            part = Found(warnings=[texts.NOT_SEARCHED.fill(cause=error)])
        found.hits += part.hits
        found.total += part.total
        found.remaining += part.remaining
        found.warnings += [texts.ABOUT_SESSION.fill(id=session.id, text=warning) for warning in part.warnings]
        done += session.size
        progress(done)
    return found


def newest_first(sessions: Sequence[StoredSession]) -> list[StoredSession]:
    """Sort sessions for `search` by when they began, so that writing to one does not change the order."""
    return sorted(sessions, key=lambda session: (-session.header.created_at, session.id, session.path))


def _parse_cursor(cursor: str | None, sessions: Sequence[StoredSession]) -> tuple[int, int]:
    if not cursor or not cursor.strip():
        return -1, 0
    if match := re.fullmatch(r"r([0-9]{1,15})(?:@(.+))?", cursor.strip(), re.DOTALL):
        for number, session in enumerate(sessions):
            if session.id == match[2] or (match[2] is None and len(sessions) == 1):
                return number, int(match[1])
    raise Refusal(texts.BAD_CURSOR.fill())


def _hit(session_id: str, entry: Entry, needles: list[bytes], cursor: str) -> Hit:
    span = locate(entry.text, needles)
    if span is None:
        raise StaleError
    start, end = span[0], min(span[1], span[0] + _LONGEST_MATCH)
    offset = max(start - _BEFORE, 0)
    snippet = msgspec.structs.replace(entry, text=entry.text[offset : end + _AFTER])
    return Hit(session_id, snippet, offset, len(entry.text), (start - offset, end - offset), cursor)
