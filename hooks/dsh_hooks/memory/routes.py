"""The routes behind the panel's part for the project. They are behind DSH's login, as the panel's own are."""

from typing import Any

from msgspec import Struct

from dsh_hooks.archive_hook import Archive
from dsh_hooks.formatting import local_time, quote
from dsh_hooks.memory import texts
from dsh_hooks.memory.service import Memories
from dsh_hooks.notebook import who
from dsh_realms import Context, Language, Refusal, Session, Sessions, translate

_API = "/dsh-hooks/api/memory"


class MemoryAsked(Struct, rename="camel", kw_only=True):
    """What the routes take. Each uses the keys that it needs."""

    session_id: str
    language: Language | None = None
    text: str = ""
    number: int | None = None
    earlier: str = ""
    """The id of the session to continue."""


def offer_routes(ctx: Context, memories: Memories) -> None:
    """Serve the entries, the changes to them, and the request to continue."""
    notebook = ctx.service(Archive).notebook

    async def session_of(args: MemoryAsked) -> Session:
        session = await ctx.service(Sessions).get(args.session_id)
        if not (session and ctx.serves(session)):
            raise Refusal(texts.NOT_OPEN.fill())
        return session

    @ctx.route("GET", _API)
    async def show(args: MemoryAsked) -> dict[str, Any]:
        session = await session_of(args)
        language = args.language or ctx.language(session)
        try:
            stored, problem = await ctx.offload(memories.of(session).entries), ""
        except Refusal as error:
            stored, problem = [], translate(error, language)
        entries = [
            {
                "number": each.number,
                "text": each.text,
                "about": f"{translate(who(each.source), language)} · {local_time(each.ts, '%Y-%m-%d')}",
            }
            for each in stored
        ]
        continued = [note.continues for note in (await ctx.offload(notebook.read, session.id)).notes if note.continues]
        earlier = [] if continued or session.parent else await memories.earlier(session, 1)
        words = {name: text(language) for name, text in texts.LABELS.items()}
        words["continues"] = texts.CONTINUES(language, id=quote(continued[-1])) if continued else ""
        offer = None
        for each in earlier:
            label = texts.CONTINUE_BUTTON(language, title=each.title or each.stored.id, date=each.date)
            offer = {"id": each.stored.id, "label": label}
        return {"entries": entries, "problem": problem, "earlier": offer, "words": words}

    @ctx.route("POST", f"{_API}/write")
    async def write(args: MemoryAsked) -> dict[str, Any]:
        return {"number": (await memories.write(await session_of(args), args.text, "user", args.number)).number}

    @ctx.route("POST", f"{_API}/remove")
    async def remove(args: MemoryAsked) -> dict[str, Any]:
        memory = memories.of(await session_of(args))
        return {"number": (await ctx.offload(memory.remove, args.number or 0, "user")).number}

    @ctx.route("POST", f"{_API}/keep-pin")
    async def keep_pin(args: MemoryAsked) -> dict[str, Any]:
        return {"number": (await memories.keep_pin(await session_of(args), args.number or 0)).number}

    @ctx.route("POST", f"{_API}/continue")
    async def continue_earlier(args: MemoryAsked) -> dict[str, Any]:
        return {"earlier": (await memories.ask_to_continue(await session_of(args), args.earlier)).stored.id}
