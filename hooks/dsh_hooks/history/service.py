"""Search and reading for hooks: the `History` behind the two tools and the panel's search box."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from dsh_hooks.archive import StoredSession
from dsh_hooks.config import NotesConfig, or_default
from dsh_hooks.history import texts
from dsh_hooks.notebook import Notebook
from dsh_realms import Context, Language, Refusal, translate

if TYPE_CHECKING:
    from dsh_hooks.history.entries import Found
    from dsh_hooks.history.index import IndexPool
    from dsh_hooks.history.reading import Page

PATIENCE_SECONDS = 15
"""How long a search may go on indexing before it answers from what it has."""
ROOM = 12_000
"""Characters of hits, or of events' text, in one reply. DSH would cut a result some four times as long."""

_pools: "WeakValueDictionary[tuple[Path, str], IndexPool]" = WeakValueDictionary()


class History:
    """Searches and reads stored or live sessions, off the event loop. It needs no service, and checks no scope.

    The engine is imported at its first use, so that a session that never searches pays nothing for it.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    @cached_property
    def pool(self) -> "IndexPool":
        """The indexes in memory, which all the hooks of a process share."""
        from dsh_hooks.history.index import IndexPool

        key = self._ctx.home, self._ctx.settings.tool_prefix
        return _pools.setdefault(key, IndexPool(*key))

    @property
    def _notebook(self) -> Notebook:
        return Notebook(or_default(self._ctx.config_of("notes"), NotesConfig).folder(self._ctx.home), self._ctx.home)

    async def search(self, sessions: Sequence[StoredSession], query: str, **options: Any) -> "Found":
        """Search sessions and their notes, the newest session first. The options are those of `search.search`."""
        from dsh_hooks.history.search import newest_first, search

        now = self._ctx.clock.now
        deadline = now() + PATIENCE_SECONDS
        options |= {"notebook": self._notebook, "progress": lambda done: now() > deadline}
        return await self._ctx.offload(search, self.pool, newest_first(sessions), query, **options)

    async def read(self, session: StoredSession, **options: Any) -> "Page":
        """Read as much as fits in one reply. The options are those of `reading.read`."""
        from dsh_hooks.history.reading import read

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
        from dsh_hooks.history.reading import excerpt_of
        from dsh_hooks.history.request import written

        if note is None and seq is not None:
            page = await self.read(session, from_seq=seq, to_seq=seq, limit=1, offset=offset)
            excerpts, warnings = page.excerpts, page.warnings
        else:
            pages = await self._ctx.offload(self._notebook.read_with_inherited, session)
            excerpts = [excerpt_of(entry, offset, ROOM) for number, entry in written(pages).items() if number == note]
            warnings = pages.warnings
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
