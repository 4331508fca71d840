"""The `panel` hook, which shows the user a session's context: in DSH's web UI, and by `/context` and `/new-window`.

The routes return notes and transcript text, so they are behind DSH's login and never open to local programs.
"""

from typing import Any

import msgspec

from dsh_hooks.config import BudgetConfig
from dsh_hooks.meter import Meter
from dsh_hooks.notes import Notes, Pages
from dsh_hooks.panel import texts
from dsh_hooks.panel.overview import Overview, large_item, largest_nodes, overview, previews, shown_notes
from dsh_hooks.panel.wording import spell, words_for
from dsh_hooks.rollover import Rollover
from dsh_realms import Context, HookConfig, HostError, Language, Refusal, Session, SessionClosed, Sessions

inject = ("sessions", "meter")


class Asked(msgspec.Struct, rename="camel"):
    """The arguments of the `context` route."""

    session_id: str
    language: Language = "en"
    details: bool = True
    """A closed panel asks without them, and then no file is read and no text is fetched."""


class NewWindow(msgspec.Struct, rename="camel"):
    """The body of the `new-window` route."""

    session_id: str
    language: Language | None = None
    checkpoint: str = ""


class Panel:
    """Gathers what the panel shows from the other hooks, and does without those that are off."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._sessions = ctx.service(Sessions)
        self._meter = ctx.service(Meter)
        self._previews: dict[str, dict[int, str]] = {}

    async def find(self, session_id: str) -> Session:
        """Return an open session for which the panel is on, or raise `Refusal`."""
        session = await self._sessions.get(session_id)
        if session is None or not self._ctx.serves(session):
            raise Refusal((texts.OFF if session else texts.NOT_OPEN).fill())
        return session

    async def view(self, session: Session, *, details: bool = True) -> Overview:
        """Return the session's figures, and with `details` its largest messages and its notes."""
        reading = await self._meter.read(session)
        usage = await self._meter.usage(session)
        view = overview(session.id, reading, usage, self._reminder_pct(session))
        if rollover := self._rollover(session):
            view.new_window = {"waiting": rollover.flags.is_raised(session.id)}
        if details:
            nodes = largest_nodes(usage)
            known = await self._previews_of(session, [node.seq for node in nodes])
            view.largest = [large_item(node, reading.used, known[node.seq]) for node in nodes]
            if notes := self._ctx.find(Notes):
                view.notes = shown_notes(await self._pages(notes, session))
        return view

    async def request(self, session: Session, checkpoint: str) -> None:
        """Ask for a new window. A person's request never expires, so one that nothing would take is refused."""
        if not (rollover := self._rollover(session)):
            raise Refusal(texts.CANNOT.fill())
        await rollover.request(session, source="user", checkpoint=checkpoint)

    def forget(self, event: SessionClosed) -> None:
        """Drop what is kept for a session that has closed."""
        self._previews.pop(event.session_id, None)

    def _reminder_pct(self, session: Session) -> float | None:
        budget = self._ctx.config_of("budget", session.id)
        if isinstance(budget, BudgetConfig) and budget.enabled and budget.inject_budget_line:
            return budget.reminder_remaining_pct
        return None

    def _rollover(self, session: Session) -> Rollover | None:
        rollover = self._ctx.find(Rollover)
        return rollover if rollover and rollover.has_consumer(session) else None

    async def _previews_of(self, session: Session, wanted: list[int]) -> dict[int, str]:
        """A snapshot holds the whole window's text, so one is fetched only when a new item is among the largest."""
        known = self._previews.get(session.id, {})
        if not known.keys() >= set(wanted):
            try:
                known = previews((await self._sessions.snapshot(session.id)).events, wanted)
            except HostError as error:
                self._ctx.log(f"the largest items are shown without their text: {error}")
                known = previews([], wanted)
            self._previews[session.id] = known
        return known

    async def _pages(self, notes: Notes, session: Session) -> Pages:
        try:
            return await notes.read(session.id)
        except (Refusal, OSError) as error:
            return Pages([], [texts.NOTES_UNREADABLE(self._ctx.settings.language, cause=error)])


def apply(ctx: Context, config: HookConfig) -> None:
    """Offer the commands and the routes."""
    panel = Panel(ctx)
    language = ctx.settings.language
    ctx.on(SessionClosed)(panel.forget)

    @ctx.command("context", texts.CONTEXT(language))
    async def show(text: str, session: Session) -> str:
        return spell(await panel.view(session), language)

    @ctx.command("new-window", texts.NEW_WINDOW(language), texts.CHECKPOINT(language))
    async def ask(text: str, session: Session) -> str:
        await panel.request(session, text)
        return (texts.SAVED if text.strip() else texts.WAITING)(language)

    @ctx.route("GET", "/dsh-hooks/api/context")
    async def context(args: Asked) -> dict[str, Any]:
        view = await panel.view(await panel.find(args.session_id), details=args.details)
        return {**msgspec.to_builtins(view), "words": words_for(view, args.language)}

    @ctx.route("POST", "/dsh-hooks/api/new-window")
    async def new_window(args: NewWindow) -> dict[str, Any]:
        await panel.request(await panel.find(args.session_id), args.checkpoint)
        return {"sessionId": args.session_id}
