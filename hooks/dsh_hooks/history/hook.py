"""Let the model search and read whole transcripts: `history_search` and `history_read`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from dsh_hooks.config import MAX_HITS, HistoryConfig
from dsh_hooks.history import texts
from dsh_hooks.notes import Access
from dsh_realms import Context, Session, SessionClosed

if TYPE_CHECKING:
    from dsh_hooks.history.index_pool import IndexPool

inject = ("archive",)
Config = HistoryConfig

USUAL_EVENTS, MAX_EVENTS = 20, 100


class SearchArguments(Struct):
    query: str
    limit: Annotated[int, Meta(ge=1)] | None = None
    types: str | None = None
    session_id: str | None = None
    cursor: str | None = None


class ReadArguments(Struct):
    from_seq: Annotated[int, Meta(ge=0)] | None = None
    to_seq: Annotated[int, Meta(ge=0)] | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None
    session_id: str | None = None
    offset: Annotated[int, Meta(ge=0)] | None = None


def apply(ctx: Context, config: HistoryConfig) -> None:
    """The search engine is imported at its first use, to keep it off DSH's boot path."""
    access, language, prefix = Access(ctx), ctx.settings.language, ctx.settings.tool_prefix

    @cache
    def pool() -> "IndexPool":
        from dsh_hooks.history.index_pool import IndexPool

        return IndexPool(ctx.home, prefix)

    swept: set[str] = set()

    async def open_pool(session: Session) -> "IndexPool":
        if session.id not in swept:
            swept.add(session.id)
            await ctx.offload(pool().sweep)
        return pool()

    about_search = {
        "query": texts.QUERY(language),
        "limit": texts.HIT_LIMIT(language, most=MAX_HITS),
        "types": texts.TYPES(language),
        "session_id": texts.SEARCHED_SESSION(language),
        "cursor": texts.CURSOR(language),
    }

    @ctx.tool(f"{prefix}history_search", texts.SEARCH(language), about_search)
    async def history_search(args: SearchArguments, session: Session) -> str:
        from dsh_hooks.history.replies import Replies
        from dsh_hooks.history.search import newest_first, search

        if everywhere := (args.session_id or "").strip() == "*":
            sessions, unreadable = await access.all_readable(session)
        else:
            sessions, unreadable = [await access.readable(session, args.session_id)], 0
        limit = min(args.limit or config.max_search_hits, MAX_HITS)
        shelf, sessions = await open_pool(session), newest_first(sessions)
        found = await ctx.offload(
            search, shelf, sessions, args.query, limit=limit, types=args.types, cursor=args.cursor
        )
        if unreadable:
            found.warnings.append(texts.UNOPENED(language, count=unreadable))
        replies = Replies(language, f"{prefix}history_read")
        return replies.hits(found, [each.id for each in sessions], name_sessions=everywhere)

    about_read = {
        "from_seq": texts.FROM_SEQ(language),
        "to_seq": texts.TO_SEQ(language),
        "limit": texts.EVENT_LIMIT(language, usual=USUAL_EVENTS, most=MAX_EVENTS),
        "session_id": texts.READ_SESSION(language),
        "offset": texts.OFFSET(language),
    }

    @ctx.tool(f"{prefix}history_read", texts.READ(language), about_read)
    async def history_read(args: ReadArguments, session: Session) -> str:
        from dsh_hooks.history.reading import read
        from dsh_hooks.history.replies import ROOM, Replies

        stored = await access.readable(session, args.session_id)
        page = await ctx.offload(
            read,
            await open_pool(session),
            stored,
            from_seq=args.from_seq,
            to_seq=args.to_seq,
            limit=min(args.limit or USUAL_EVENTS, MAX_EVENTS),
            offset=args.offset or 0,
            room=ROOM,
        )
        replies = Replies(language, f"{prefix}history_read")
        return replies.page(page, stored.id, from_seq=args.from_seq, to_seq=args.to_seq, own=stored.id == session.id)

    @ctx.on(SessionClosed)
    def release(event: SessionClosed) -> None:
        if event.session_id in swept:
            swept.remove(event.session_id)
            if (session := ctx.session(event.session_id)) and session.transcript:
                pool().release(Path(session.transcript))
