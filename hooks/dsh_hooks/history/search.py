"""Find a text in one session or many, a page at a time: exactly, by its words, or first one and then the other."""

from collections.abc import Sequence
from typing import Literal

from dsh_hooks.archive import StoredSession
from dsh_hooks.history import texts
from dsh_hooks.history.entries import Found
from dsh_hooks.history.exact import ExactSearch
from dsh_hooks.history.folding import has_several_words, needles_for
from dsh_hooks.history.index import Progress
from dsh_hooks.history.index_pool import IndexPool
from dsh_hooks.history.kinds import parse_types
from dsh_hooks.history.request import Cursor, Request
from dsh_hooks.notes import Notebook
from dsh_realms import Refusal

Match = Literal["auto", "exact", "ranked"]


def search(
    pool: IndexPool,
    sessions: Sequence[StoredSession],
    query: str,
    *,
    limit: int,
    match: Match = "exact",
    types: str | None = None,
    cursor: str | None = None,
    notebook: Notebook | None = None,
    progress: Progress = lambda done: None,
    reader: str | None = None,
) -> Found:
    """Find a page of hits. The sessions must come in the same order for each page, as `newest_first` gives them.

    Notes are searched if there is a `notebook`. `progress` counts the sessions' bytes twice if hits are ranked.
    `reader` is the id of the session whose model searches: credentials in the other sessions are masked.
    Raises `Refusal` for a bad query, type or cursor, and if the only session cannot be read.
    """
    needles = needles_for(query)
    request = Request(pool, sessions, parse_types(types), Cursor.parse(cursor, sessions), notebook, progress, reader)
    resumes_ranked = request.cursor.sort == "k"
    if request.cursor.sort and match == ("exact" if resumes_ranked else "ranked"):
        raise Refusal(texts.BAD_CURSOR.fill())
    exact = ExactSearch(request, [] if match == "ranked" else needles, limit)
    exact.run()
    found = exact.found
    if not found.remaining and match != "exact" and (resumes_ranked or not found.exact or has_several_words(query)):
        from dsh_hooks.history.ranked import add_ranked_hits  # exact search starts faster without SQLite

        add_ranked_hits(found, request, query, limit, exact.matched)
    found.warnings = list(request.warnings)
    return found


def newest_first(sessions: Sequence[StoredSession]) -> list[StoredSession]:
    """Sort sessions for `search` by when they began, so that writing to one does not change the order."""
    return sorted(sessions, key=lambda session: (-session.header.created_at, session.id, session.path))
