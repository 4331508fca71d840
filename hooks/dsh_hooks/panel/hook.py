"""Show the user a session's context: the panel in DSH's web UI, `/context` and `/new-window`.

The routes return notes and transcript text, so they are behind DSH's login and never open to local programs.
"""

from typing import Any

import msgspec

from dsh_hooks.config import BudgetConfig
from dsh_hooks.meter import Meter
from dsh_hooks.meter.usage import Node
from dsh_hooks.notes import Notes, Pages
from dsh_hooks.panel import texts
from dsh_hooks.panel.overview import Overview, items, largest_nodes, overview, previews, shown_notes
from dsh_hooks.rollover import Rollover
from dsh_realms import Context, HookConfig, HostError, Refusal, Session, SessionClosed, Sessions

inject = ("sessions", "meter")


class Asked(msgspec.Struct, rename="camel"):
    session_id: str
    details: bool = True
    """Without them no file is read, and no text fetched: that is all a closed panel needs."""


class NewWindow(msgspec.Struct, rename="camel"):
    session_id: str
    checkpoint: str = ""


class Panel:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._language = ctx, ctx.settings.language
        self._sessions, self._meter = ctx.service(Sessions), ctx.service(Meter)
        self._previews: dict[str, dict[int, str]] = {}

    async def find(self, session_id: str) -> Session:
        session = await self._sessions.get(session_id)
        if session is None:
            raise Refusal(texts.NOT_OPEN(self._language))
        if (config := self._ctx.config_of("panel", session_id)) and not config.enabled:
            raise Refusal(texts.OFF(self._language))
        return session

    async def view(self, session: Session, *, details: bool = True) -> Overview:
        reading, usage = await self._meter.read(session), await self._meter.usage(session)
        view = overview(session.id, reading, usage, self._reminder_pct(session))
        if rollover := self._rollover(session):
            view.new_window = {"waiting": rollover.flags.is_raised(session.id)}
        if details:
            nodes = largest_nodes(usage)
            view.largest = items(nodes, reading.used, await self._previews_of(session, nodes))
            if notes := self._ctx.find(Notes):
                view.notes = shown_notes(await self._pages(notes, session))
        return view

    async def request(self, session: Session, checkpoint: str) -> None:
        """A person's request never expires, so one that nothing would take is refused here and now."""
        if not (rollover := self._rollover(session)):
            raise Refusal(texts.CANNOT(self._language))
        await rollover.request(session, source="user", checkpoint=checkpoint)

    def forget(self, event: SessionClosed) -> None:
        self._previews.pop(event.session_id, None)

    def _reminder_pct(self, session: Session) -> float | None:
        budget = self._ctx.config_of("budget", session.id)
        if isinstance(budget, BudgetConfig) and budget.enabled and budget.inject_budget_line:
            return budget.reminder_remaining_pct
        return None

    def _rollover(self, session: Session) -> Rollover | None:
        rollover = self._ctx.find(Rollover)
        return rollover if rollover and rollover.has_consumer(session) else None

    async def _previews_of(self, session: Session, nodes: list[Node]) -> dict[int, str]:
        """A snapshot holds the whole window's text, so one is fetched only when a new item is among the largest."""
        known, wanted = self._previews.get(session.id, {}), [node.seq for node in nodes]
        if known.keys() >= set(wanted):
            return known
        try:
            found = previews((await self._sessions.snapshot(session.id)).events, wanted)
        except HostError as error:
            self._ctx.log(f"the largest items are shown without their text: {error}")
            found = dict.fromkeys(wanted, "")
        self._previews[session.id] = found
        return found

    async def _pages(self, notes: Notes, session: Session) -> Pages:
        try:
            return await notes.read(session.id)
        except (Refusal, OSError) as error:
            return Pages([], [texts.NOTES_UNREADABLE(self._language, cause=error)])


def apply(ctx: Context, config: HookConfig) -> None:
    panel, language = Panel(ctx), ctx.settings.language
    ctx.on(SessionClosed)(panel.forget)

    @ctx.command("context", texts.CONTEXT(language))
    async def show(text: str, session: Session) -> str:
        return texts.spell(await panel.view(session), language)

    @ctx.command("new-window", texts.NEW_WINDOW(language), texts.CHECKPOINT(language))
    async def ask(text: str, session: Session) -> str:
        await panel.request(session, text)
        return (texts.SAVED if text.strip() else texts.WAITING)(language)

    @ctx.route("GET", "/dsh-hooks/api/context")
    async def context(args: Asked) -> dict[str, Any]:
        return dict(msgspec.to_builtins(await panel.view(await panel.find(args.session_id), details=args.details)))

    @ctx.route("POST", "/dsh-hooks/api/new-window")
    async def new_window(args: NewWindow) -> dict[str, Any]:
        await panel.request(await panel.find(args.session_id), args.checkpoint)
        return {"sessionId": args.session_id}
