"""The `panel` hook: the routes behind the panel and the marks, and the commands `/context` and `/new-window`.

The routes return notes and transcript text, so they are behind DSH's login and never open to local programs.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct, to_builtins

from dsh_hooks.costs import WindowSize
from dsh_hooks.history.service import History
from dsh_hooks.notes import Notes
from dsh_hooks.panel import texts
from dsh_hooks.panel.lists import HITS_SHOWN, NOTES_IN_PAGE, ordered_notes, shown_hit, tally
from dsh_hooks.panel.overview import spell, words_for
from dsh_hooks.panel.service import Panel
from dsh_realms import Context, HookConfig, Language, Refusal, Session, translate

inject = ("sessions", "meter")

API = "/dsh-hooks/api"
Json = dict[str, Any]


class Asked(Struct, rename="camel", kw_only=True):
    """What every route takes."""

    session_id: str
    language: Language | None = None
    """The page's language. Without it the answer is in that of the session."""


class ContextAsked(Asked):
    """The arguments of `context`. A closed panel asks without `details`, and then no text is read."""

    details: bool = True


class FirstTextsAsked(Asked):
    """The arguments of `opening`: the number of a window, or none for the one that would open now."""

    window: int | None = None


class EstimatesAsked(Asked):
    """The arguments of `estimates`: numbers of tokens, or `full`, with commas between them."""

    sizes: Annotated[str, Meta(pattern=r"^(full|[1-9]\d{0,12})(,(full|[1-9]\d{0,12})){0,39}$")]


class NotesAsked(Asked):
    """The arguments of `notes`: how many to pass over."""

    offset: Annotated[int, Meta(ge=0)] = 0


class SearchAsked(Asked):
    """The arguments of `search`. `cursor` is that of the page before."""

    query: str
    cursor: str | None = None


class ReadAsked(Asked):
    """The arguments of `read`: the `seq` or the `note` of a hit, and where in its text to begin."""

    seq: int | None = None
    note: int | None = None
    offset: Annotated[int, Meta(ge=0)] = 0


class NewWindow(Asked):
    """The body of `new-window`."""

    checkpoint: str = ""


class Pin(Asked):
    """The body of `pin`."""

    text: str


class Unpin(Asked):
    """The body of `unpin` and of `repin`."""

    number: int


def apply(ctx: Context, config: HookConfig) -> None:
    """Offer the commands and the routes."""
    panel = Panel(ctx)
    history = History(ctx)
    find = panel.find

    def language_of(args: Asked) -> Language:
        return args.language or ctx.language(args.session_id)

    async def notes_of(args: Asked) -> Notes:
        if not (notes := ctx.find(Notes, (await find(args.session_id)).live)):
            raise Refusal(texts.NEEDS_HOOK.fill(hook="notes"))
        return notes

    @ctx.command("context", texts.CONTEXT.fill())
    async def show(text: str, session: Session) -> str:
        language = ctx.page_language(session)
        shown = await find(session.id)
        return spell(await panel.view(shown, language), language, await panel.cost(shown, language))

    @ctx.command("new-window", texts.NEW_WINDOW.fill(), texts.CHECKPOINT.fill())
    async def ask(text: str, session: Session) -> str:
        await panel.request(session, text)
        return (texts.SAVED if text.strip() else texts.WAITING)(ctx.page_language(session))

    @ctx.route("GET", f"{API}/context")
    async def context(args: ContextAsked) -> Json:
        view = await panel.view(await find(args.session_id), language_of(args), details=args.details)
        return {**to_builtins(view), "words": words_for(view, language_of(args))}

    @ctx.route("GET", f"{API}/marks")
    async def marks(args: Asked) -> Json:
        shown, language = await find(args.session_id), language_of(args)
        words = {name: texts.LABELS[name](language) for name in ("waiting", "cancel")}
        found = to_builtins(await panel.marks(shown, language))
        return {"marks": found, "waiting": panel.is_waiting(shown), "words": words}

    @ctx.route("GET", f"{API}/cost")
    async def cost(args: Asked) -> Json:
        return {"cost": to_builtins(await panel.cost(await find(args.session_id), language_of(args)))}

    @ctx.route("GET", f"{API}/estimates")
    async def estimates(args: EstimatesAsked) -> Json:
        windows: list[WindowSize] = ["full" if each == "full" else int(each) for each in args.sizes.split(",")]
        found = await panel.estimates(await find(args.session_id), windows)
        return {"estimates": found, "remark": texts.ESTIMATES(language_of(args)) if found else ""}

    @ctx.route("GET", f"{API}/opening")
    async def first_texts(args: FirstTextsAsked) -> Json:
        shown = await find(args.session_id)
        if args.window is None:
            return {"texts": to_builtins(await panel.next_first_texts(shown, language_of(args)))}
        return {"texts": to_builtins(await panel.first_texts(shown, args.window, language_of(args)))}

    @ctx.route("GET", f"{API}/notes")
    async def all_notes(args: NotesAsked) -> Json:
        notes = ordered_notes(await (await notes_of(args)).read(args.session_id))
        end = args.offset + NOTES_IN_PAGE
        return {"notes": to_builtins(notes[args.offset : end]), "next_offset": end if end < len(notes) else None}

    @ctx.route("GET", f"{API}/search")
    async def search(args: SearchAsked) -> Json:
        stored = (await find(args.session_id)).transcript()
        found = await history.search([stored], args.query, limit=HITS_SHOWN, match="auto", cursor=args.cursor)
        return {
            "hits": to_builtins([shown_hit(hit, language_of(args)) for hit in found.hits]),
            "total": found.total,
            "tally": tally(found.total, language_of(args)),
            "cursor": found.cursor,
            "warnings": [translate(warning, language_of(args)) for warning in found.warnings],
        }

    @ctx.route("GET", f"{API}/read")
    async def read(args: ReadAsked) -> Json:
        stored = (await find(args.session_id)).transcript()
        return await history.open(stored, args.seq, args.note, args.offset, language=language_of(args))

    @ctx.route("POST", f"{API}/new-window")
    async def new_window(args: NewWindow) -> Json:
        await panel.request((await find(args.session_id)).live, args.checkpoint)
        return {"sessionId": args.session_id}

    @ctx.route("POST", f"{API}/new-window/cancel")
    async def cancel(args: Asked) -> Json:
        await panel.cancel((await find(args.session_id)).live)
        return {"sessionId": args.session_id}

    @ctx.route("POST", f"{API}/pin")
    async def pin(args: Pin) -> Json:
        return {"number": await (await notes_of(args)).pin(args.session_id, args.text, "user")}

    @ctx.route("POST", f"{API}/unpin")
    async def unpin(args: Unpin) -> Json:
        return {"number": await (await notes_of(args)).unpin(args.session_id, args.number, "user")}

    @ctx.route("POST", f"{API}/repin")
    async def repin(args: Unpin) -> Json:
        pins = (await notes_of(args)).pins(args.session_id)
        return {"number": await ctx.offload(pins.restore, args.number, ctx.clock.millis())}
