"""The `history` hook, which lets the model search and read whole transcripts: `history_search` and `history_read`."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from dsh_hooks.archive import title_of
from dsh_hooks.archive_hook import Archive
from dsh_hooks.caches import cache_root, sweep_caches
from dsh_hooks.config import MAX_HITS, HistoryConfig
from dsh_hooks.history import texts
from dsh_hooks.history.replies import Replies
from dsh_hooks.history.service import History
from dsh_realms import Context, Session, SessionClosed

inject = ("archive",)
Config = HistoryConfig

USUAL_EVENTS = 20
MAX_EVENTS = 100
_DAY = 24 * 60 * 60


class SearchArguments(Struct):
    """The arguments of `history_search`."""

    query: str
    match: Literal["auto", "exact", "ranked"] | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None
    types: str | None = None
    session_id: str | None = None
    cursor: str | None = None


class ReadArguments(Struct):
    """The arguments of `history_read`."""

    from_seq: Annotated[int, Meta(ge=0)] | None = None
    to_seq: Annotated[int, Meta(ge=0)] | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None
    session_id: str | None = None
    offset: Annotated[int, Meta(ge=0)] | None = None


class _Tools:
    def __init__(self, ctx: Context, config: HistoryConfig) -> None:
        self._ctx = ctx
        self._config = config
        self._archive = ctx.service(Archive)
        self._history = History(ctx)
        self._users: set[str] = set()
        """The open sessions that have used one of the tools."""

    async def search(self, args: SearchArguments, session: Session) -> str:
        if everywhere := (args.session_id or "").strip() == "*":
            sessions, unreadable = await self._archive.all_readable(session)
        else:
            sessions, unreadable = [await self._archive.readable(session, args.session_id)], 0
        replies = await self._begin(session)
        limit = min(args.limit or self._config.max_search_hits, MAX_HITS)
        match = args.match or "auto"
        found = await self._history.search(
            sessions, args.query, limit=limit, match=match, types=args.types, cursor=args.cursor, reader=session.id
        )
        if unreadable:
            found.warnings.append(texts.UNOPENED.fill(count=unreadable))
        others = {hit.session_id for hit in found.hits} - {session.id}
        hit_in = [each for each in sessions if each.id in others]
        titles = await self._ctx.offload(lambda: {each.id: title_of(self._ctx.home, each) or "" for each in hit_in})
        reply = [replies.hits(found, [each.id for each in sessions], match, name_sessions=everywhere, titles=titles)]
        may_lie_earlier = not (found.exact or everywhere or args.cursor) and sessions[0].id == session.id
        if may_lie_earlier and (earlier := await self._ctx.offload(self._archive.predecessors, sessions[0])):
            reply.insert(0 if found.hits else 1, replies.predecessors(earlier, args.query))
        return "\n".join(reply)

    async def read(self, args: ReadArguments, session: Session) -> str:
        stored = await self._archive.readable(session, args.session_id)
        replies = await self._begin(session)
        limit = min(args.limit or USUAL_EVENTS, MAX_EVENTS)
        span = {"from_seq": args.from_seq, "to_seq": args.to_seq}
        page = await self._history.read(
            stored, limit=limit, offset=args.offset or 0, masks=stored.id != session.id, **span
        )
        return replies.page(page, stored.id, own=stored.id == session.id, **span)

    async def _begin(self, session: Session) -> "Replies":
        """Return the wording of replies. At a session's first use, also remove the caches of deleted sessions."""
        if session.id not in self._users:
            self._users.add(session.id)
            await self._ctx.offload(sweep_caches, self._ctx.home, "search")
        prefix = self._ctx.settings.tool_prefix
        return Replies(self._ctx.language(session), prefix, self._ctx.has_tool(f"{prefix}notes", session))

    def release(self, event: SessionClosed) -> None:
        if event.session_id in self._users:
            self._users.remove(event.session_id)
            if (session := self._ctx.session(event.session_id)) and session.transcript:
                self._history.pool.release(Path(session.transcript))


def apply(ctx: Context, config: HistoryConfig) -> None:
    """Offer the two tools, and remove caches that may hold what a hook had masked, even if nobody searches."""
    language = ctx.language()
    about_search = {
        "query": texts.QUERY(language),
        "match": texts.MATCH(language),
        "limit": texts.HIT_LIMIT(language, most=MAX_HITS),
        "types": texts.TYPES(language),
        "session_id": texts.SEARCHED_SESSION(language),
        "cursor": texts.CURSOR(language),
    }
    about_read = {
        "from_seq": texts.FROM_SEQ(language),
        "to_seq": texts.TO_SEQ(language),
        "limit": texts.EVENT_LIMIT(language, usual=USUAL_EVENTS, most=MAX_EVENTS),
        "session_id": texts.READ_SESSION(language),
        "offset": texts.OFFSET(language),
    }
    tools = _Tools(ctx, config)
    ctx.tool(f"{ctx.settings.tool_prefix}history_search", texts.SEARCH(language), about_search)(tools.search)
    ctx.tool(f"{ctx.settings.tool_prefix}history_read", texts.READ(language), about_read)(tools.read)
    ctx.on(SessionClosed)(tools.release)

    @ctx.every(_DAY)
    async def remove_outdated_caches() -> None:
        if cache_root(ctx.home).exists():
            await ctx.offload(sweep_caches, ctx.home, "search")
