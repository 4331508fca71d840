"""Search and reading for hooks: the `History` behind the two tools and the panel's search box."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from dsh_hooks.archive import StoredSession
from dsh_hooks.archive_hook import Archive
from dsh_hooks.history import texts
from dsh_hooks.history.entries import Found
from dsh_hooks.history.index import IndexPool
from dsh_hooks.history.reading import Page, excerpt_of, read
from dsh_hooks.history.request import written
from dsh_hooks.history.search import newest_first, search
from dsh_hooks.notebook import Notebook
from dsh_realms import Context, Language, Refusal, translate

PATIENCE_SECONDS = 15
"""How long a search may go on indexing before it answers from what it has."""
ROOM = 12_000
"""Characters of hits, or of events' text, in one reply. DSH would cut a result some four times as long."""

_pools: WeakValueDictionary[tuple[Path, str], IndexPool] = WeakValueDictionary()


class History:
    """Searches and reads stored or live sessions, off the event loop. It checks no scope."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        key = ctx.home, ctx.settings.tool_prefix
        self.pool = _pools.setdefault(key, IndexPool(*key))
        """The indexes in memory, which all the hooks of a process share."""

    @property
    def _notebook(self) -> Notebook | None:
        """The notebook, unless the hook `archive` is off. The panel searches transcripts even then."""
        archive = self._ctx.find(Archive)
        return archive.notebook if archive else None

    async def search(self, sessions: Sequence[StoredSession], query: str, **options: Any) -> "Found":
        """Search sessions and their notes, the newest session first. The options are those of `search.search`."""
        now = self._ctx.clock.now
        deadline = now() + PATIENCE_SECONDS
        options |= {"notebook": self._notebook, "progress": lambda done: now() > deadline}
        return await self._ctx.offload(search, self.pool, newest_first(sessions), query, **options)

    async def read(self, session: StoredSession, **options: Any) -> "Page":
        """Read as much as fits in one reply. The options are those of `reading.read`."""
        return await self._ctx.offload(read, self.pool, session, room=ROOM, **options)

    async def open(
        self,
        session: StoredSession,
        seq: int | None = None,
        note: int | None = None,
        offset: int = 0,
        *,
        language: Language,
    ) -> dict[str, Any]:
        """Give a page of the text of an event or a note that a hit named, as JSON data."""
        if note is None and seq is not None:
            page = await self.read(session, from_seq=seq, to_seq=seq, limit=1, offset=offset)
            excerpts, warnings = page.excerpts, page.warnings
        elif notebook := self._notebook:
            pages = await self._ctx.offload(notebook.read_with_inherited, session)
            excerpts = [excerpt_of(entry, offset, ROOM) for number, entry in written(pages).items() if number == note]
            warnings = pages.warnings
        else:
            excerpts, warnings = [], []
        if not excerpts:
            raise Refusal(texts.NOTHING_THERE.fill())
        part = excerpts[0]
        place = {
            "offset": part.offset,
            "length": part.length,
            "next_offset": part.end if part.end < part.length else None,
        }
        warnings = [translate(warning, language) for warning in warnings]
        return {"text": part.entry.text, **place, "warnings": warnings}
