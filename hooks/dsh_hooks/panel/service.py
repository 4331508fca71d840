"""Gathers what the panel shows from the other hooks, and does without those that are off."""

from msgspec.structs import replace

from dsh_hooks.archive import redaction_of
from dsh_hooks.brief import Briefs
from dsh_hooks.config import BudgetConfig
from dsh_hooks.measure import Reading, Threshold, Usage, estimate
from dsh_hooks.meter import Meter
from dsh_hooks.panel import texts
from dsh_hooks.panel.marks import Mark, OpeningText, bars_of, brief_text, marks_of, opening_text
from dsh_hooks.panel.notes import shown_notes
from dsh_hooks.panel.overview import LargeItem, Overview, large_item, largest_nodes, overview, previews
from dsh_hooks.panel.sources import Shown, Sources
from dsh_hooks.panel.windows import WindowLog, items_at
from dsh_hooks.redaction import Redaction
from dsh_hooks.rollover import Rollover
from dsh_hooks.transcripts import Interpreter
from dsh_hooks.window.hook import Windows
from dsh_realms import Context, HostError, Language, Refusal, Session, Sessions

_PREVIEWS_KEPT = 16


class _StoredUsage(Usage):
    """The count of a session that is not open, as a fold of its log."""

    def __init__(self) -> None:
        super().__init__(estimate)


class Panel:
    """Answers the panel's questions about a session, in the language of whoever asks."""

    def __init__(self, ctx: Context) -> None:
        self.sources = Sources(ctx)
        self._ctx = ctx
        self._meter = ctx.service(Meter)
        self._previews: dict[tuple[str, str], dict[int, str]] = {}

    async def view(self, shown: Shown, language: Language, *, details: bool = True) -> Overview:
        """Return the session's figures, and with `details` its largest messages, its notes and its windows."""
        view, largest = await (self._count_live(shown.live) if shown.live else self._count_stored(shown))
        if rollover := self._rollover(shown.live):
            view.new_window = {"waiting": rollover.flags.is_raised(shown.id)}
        view.has_brief = self._ctx.find(Briefs, shown.live) is not None
        if details:
            view.largest = await self._with_previews(shown, largest)
            pages = await self.sources.notes(shown, language)
            view.notes = shown_notes(pages) if pages else None
            view.windows = await self.sources.ask(shown, WindowLog, lambda log: bars_of(log, view.used, language))
        return view

    async def marks(self, shown: Shown, language: Language) -> list[Mark]:
        """Return a mark for each new window, and for each request that opened none."""
        pages = await self.sources.notes(shown, language)
        notes = pages.notes if pages else []
        return await self.sources.ask(shown, WindowLog, lambda log: marks_of(log, notes, language))

    async def opening(self, shown: Shown, number: int, language: Language) -> list[OpeningText]:
        """Return the texts with which a window began: its summary, its brief, or both."""
        openings = await self.sources.ask(shown, WindowLog, lambda log: [window.opening for window in log.windows])
        if not 1 < number <= len(openings):
            raise Refusal(texts.NO_SUCH_WINDOW.fill(number=number))
        items = await self._ctx.offload(items_at, self._ctx.home, shown.transcript().path, openings[number - 1])
        return [opening_text(item, language) for item in items]

    async def next_opening(self, shown: Shown, language: Language) -> list[OpeningText]:
        """Return the brief that a new window would get now, in the form of `opening`."""
        if not (briefs := self._ctx.find(Briefs, shown.live)):
            raise Refusal(texts.NEEDS_HOOK.fill(hook="brief"))
        return [brief_text(texts.NEXT_BRIEF(language), await briefs.preview(shown.transcript()))]

    async def request(self, session: Session | None, checkpoint: str) -> None:
        """Ask for a new window. A person's request never expires, so one that nothing would take is refused."""
        if not (session and (rollover := self._rollover(session))):
            raise Refusal((texts.CANNOT if session else texts.NOT_OPEN).fill())
        await rollover.request(session, source="user", checkpoint=checkpoint)

    async def _count_live(self, session: Session) -> tuple[Overview, list[LargeItem]]:
        if windows := self._ctx.find(Windows, session):  # a reopened session gets its window only when it is asked for
            await windows.update(session)
        return self._figures(session.id, await self._meter.read(session), await self._meter.usage(session))

    async def _count_stored(self, shown: Shown) -> tuple[Overview, list[LargeItem]]:
        """Count a session that is not open, against the window and the threshold that its log last recorded."""
        size, point = await self.sources.ask(shown, WindowLog, lambda log: (log.size, log.threshold))
        threshold = Threshold(size, size, 0, point or size, "window" if point == size else "host", compacts=bool(point))

        def figures(usage: Usage) -> tuple[Overview, list[LargeItem]]:
            return self._figures(shown.id, Reading(usage.used, usage.estimated, threshold, usage.compactions), usage)

        return await self.sources.ask(shown, _StoredUsage, figures)

    def _figures(self, session_id: str, reading: Reading, usage: Usage) -> tuple[Overview, list[LargeItem]]:
        budget = self._ctx.config_of("budget", session_id)
        reminder_pct = None
        if isinstance(budget, BudgetConfig) and budget.enabled and budget.inject_budget_line:
            reminder_pct = budget.reminder_remaining_pct
        largest = [large_item(node, reading.used) for node in largest_nodes(usage)]
        return overview(session_id, reading, usage, reminder_pct), largest

    def _rollover(self, session: Session | None) -> Rollover | None:
        rollover = self._ctx.find(Rollover, session)
        return rollover if session and rollover and rollover.has_consumer(session) else None

    async def _with_previews(self, shown: Shown, largest: list[LargeItem]) -> list[LargeItem]:
        """Give each item a line of its text. That takes the whole window's, so it is fetched only for a new item."""
        wanted = [item.seq for item in largest]
        redaction = redaction_of(self._ctx.home, shown.stored.path, masks=False) if shown.stored else Redaction()
        key = shown.id, redaction.stamp
        known = self._previews.pop(key, {})
        if not known.keys() >= set(wanted):
            known = dict.fromkeys(wanted, "") | await self._read_previews(shown, wanted, redaction)
        self._previews = dict([*self._previews.items(), (key, known)][-_PREVIEWS_KEPT:])
        for item in largest:
            item.preview = known[item.seq]
        return largest

    async def _read_previews(self, shown: Shown, wanted: list[int], redaction: Redaction) -> dict[int, str]:
        if shown.live is None:
            return previews(await self._ctx.offload(items_at, self._ctx.home, shown.transcript().path, wanted), wanted)
        try:
            snapshot = await self._ctx.service(Sessions).snapshot(shown.id)
        except HostError as error:
            self._ctx.log(f"the largest items are shown without their text: {error}")
            return {}
        events = (replace(event, data=redaction.blank_data(event.data)) for event in snapshot.events)
        return previews(filter(None, map(Interpreter().read, events)), wanted)
