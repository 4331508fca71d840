"""Gathers what the panel shows from the other hooks, and does without those that are off."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from dsh_hooks.archive import StoredSession, find_session, open_session, redaction_of
from dsh_hooks.archive_hook import Archive
from dsh_hooks.brief import Briefs
from dsh_hooks.config import BudgetConfig, RolloverConfig, or_default
from dsh_hooks.costs import Prices, WindowSize
from dsh_hooks.measure import Reading, RequestLog, Threshold, Usage
from dsh_hooks.meter import Meter
from dsh_hooks.notebook import Pages
from dsh_hooks.notes import Notes
from dsh_hooks.panel import texts
from dsh_hooks.panel.lists import shown_notes
from dsh_hooks.panel.marks import ConversationMark, FirstText, PanelLog, bars_of, brief_text, first_text, marks_of
from dsh_hooks.panel.overview import LargeMessage, Overview, large_item, largest_nodes, overview, previews
from dsh_hooks.panel.spending import ShownCost, cost_of, estimates_of
from dsh_hooks.redaction import Redaction
from dsh_hooks.rollover import Rollover
from dsh_hooks.transcripts import (
    AssistantMessage,
    Fold,
    Follower,
    Interpreter,
    Item,
    LogReader,
    Summary,
    ToolResult,
    UserMessage,
    types_of,
)
from dsh_hooks.window.hook import Windows
from dsh_realms import Context, HostError, Language, Refusal, Session, Sessions, translate

_PREVIEWS_KEPT = 16

T = TypeVar("T")
F = TypeVar("F", bound=Fold)


class Shown(NamedTuple):
    """A session that a page shows. A blank one is not stored yet, and a finished subagent is no longer live."""

    id: str
    live: Session | None
    stored: StoredSession | None

    def transcript(self) -> StoredSession:
        """Return its transcript, or raise `Refusal` if it has none yet."""
        if self.stored is None:
            raise Refusal(texts.NOTHING_LOGGED.fill())
        return self.stored


class Panel:
    """Answers the panel's questions about a session, in the language of whoever asks."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._sessions = ctx.service(Sessions)
        self._meter = ctx.service(Meter)
        self._previews: dict[tuple[str, str], dict[int, str]] = {}

    async def find(self, session_id: str) -> Shown:
        """Return a session for which the panel is on, or raise `Refusal`."""
        live = await self._sessions.get(session_id)
        if live is None:
            if stored := await self._ctx.offload(find_session, self._ctx.home / "sessions", session_id):
                return Shown(session_id, None, stored)
            raise Refusal(texts.NOT_OPEN.fill())
        if not self._ctx.serves(live):
            raise Refusal(texts.OFF.fill())
        await self._sessions.flush(session_id)
        path = Path(live.transcript or "")
        return Shown(session_id, live, open_session(path) if path.is_file() else None)

    async def view(self, shown: Shown, language: Language, *, details: bool = True) -> Overview:
        """Return the session's figures, and with `details` its largest messages, its notes and its windows."""
        reading = await (self._read_live(shown.live) if shown.live else self._read_stored(shown))
        if shown.live and not (details and shown.stored):
            view, largest = self._figures(shown.id, reading, await self._meter.usage(shown.live))
        else:  # the log has the provider's count of every request, so its split is the same after a restart
            view, largest = await self._ask(shown, RequestLog, lambda log: self._figures(shown.id, reading, log.usage))
        if self._rollover(shown.live):
            view.new_window = {"waiting": self.is_waiting(shown)}
        view.has_brief = self._ctx.find(Briefs, shown.live) is not None
        if details:
            view.largest = await self._with_previews(shown, largest)
            pages = await self._notes(shown, language)
            view.notes = shown_notes(pages) if pages else None
            changes = pages.window_changes() if pages else {}
            windows = await self._ask(shown, PanelLog, lambda log: log.window_log.completed(changes, view.used))
            view.windows = bars_of(windows, language)
        return view

    async def marks(self, shown: Shown, language: Language) -> list[ConversationMark]:
        """Return a mark for each new window, and for each request that opened none."""
        pages = await self._notes(shown, language) or Pages([], [])
        return await self._ask(shown, PanelLog, lambda log: marks_of(log, pages, language))

    def is_waiting(self, shown: Shown) -> bool:
        """Tell whether a request for a new window is waiting for the session's next step."""
        rollover = self._rollover(shown.live)
        return rollover is not None and rollover.flags.is_raised(shown.id)

    async def cost(self, shown: Shown, language: Language) -> ShownCost | None:
        """Return what the session has cost, or None before its first request."""
        if shown.stored is None:
            return None
        prices = Prices(self._ctx.settings.prices, self._ctx.home)
        return await self._ctx.offload(cost_of, self._ctx.home, shown.stored, prices, language)

    async def estimates(self, shown: Shown, windows: Sequence[WindowSize]) -> dict[str, str]:
        """Return what the session would have cost in each of these windows, if its history is long enough to say."""
        if (stored := shown.stored) is None:
            return {}
        prices = Prices(self._ctx.settings.prices, self._ctx.home)
        summarises = or_default(self._ctx.config_of("rollover"), RolloverConfig).mode != "notes"
        return await self._ask(
            shown, RequestLog, lambda log: estimates_of(log, stored, windows, prices, summarises=summarises)
        )

    async def first_texts(self, shown: Shown, number: int, language: Language) -> list[FirstText]:
        """Return the texts with which a window began: its summary, its brief, or both."""
        windows = await self._ask(shown, PanelLog, lambda log: log.window_log.completed({}))
        if not 1 < number <= len(windows):
            raise Refusal(texts.NO_SUCH_WINDOW.fill(number=number))
        seqs = [seq for seq in (windows[number - 1].summary_seq, windows[number - 1].brief_seq) if seq is not None]
        items = await self._ctx.offload(_items_at, self._ctx.home, shown.transcript().path, seqs)
        return [first_text(item, language) for item in items]

    async def next_first_texts(self, shown: Shown, language: Language) -> list[FirstText]:
        """Return the brief that a new window would get now, in the form of `first_texts`."""
        if not (briefs := self._ctx.find(Briefs, shown.live)):
            raise Refusal(texts.NEEDS_HOOK.fill(hook="brief"))
        return [brief_text(texts.NEXT_BRIEF(language), await briefs.preview(shown.transcript()))]

    async def request(self, session: Session | None, checkpoint: str) -> None:
        """Ask for a new window. A person's request never expires, so one that nothing would take is refused."""
        if not (session and (rollover := self._rollover(session))):
            raise Refusal((texts.CANNOT if session else texts.NOT_OPEN).fill())
        await rollover.request(session, source="user", checkpoint=checkpoint)

    async def cancel(self, session: Session | None) -> None:
        """Take back the request for a new window, or raise `Refusal` if it is too late."""
        if not (session and (rollover := self._rollover(session)) and await rollover.cancel(session)):
            raise Refusal(texts.TOO_LATE.fill())

    async def _ask(self, shown: Shown, kind: type[F], question: Callable[[F], T]) -> T:
        """Put a question to a fold of the session's log. It runs in a thread, and must not keep the fold."""
        if shown.stored is None:
            return question(kind())
        if archive := self._ctx.find(Archive):
            return await self._ctx.offload(archive.ask, shown.stored, kind, question, masks=False, again=True)
        path = shown.stored.path
        redaction = partial(redaction_of, self._ctx.home, path, masks=False)
        return await self._ctx.offload(lambda: question(Follower(path, kind, redaction).read()))

    async def _notes(self, shown: Shown, language: Language) -> Pages | None:
        """Read the session's notes, or return None if their hook is off. A failure becomes a warning."""
        if not (notes := self._ctx.find(Notes, shown.live)):
            return None
        try:
            pages = await notes.read(shown.id)
        except (Refusal, OSError) as error:
            return Pages([], [texts.NOTES_UNREADABLE(language, cause=error)])
        return pages._replace(warnings=[translate(warning, language) for warning in pages.warnings])

    async def _read_live(self, session: Session) -> Reading:
        if windows := self._ctx.find(Windows, session):  # a reopened session gets its window only when it is asked for
            await windows.update(session)
        return await self._meter.read(session)

    async def _read_stored(self, shown: Shown) -> Reading:
        """Count a session that is not open, against the window and the threshold that its log last recorded."""

        def read(log: RequestLog) -> Reading:
            size, point, usage = log.threshold.window, log.window_log.threshold, log.usage
            limits = Threshold(
                size, size, 0, point or size, "window" if point == size else "host", compacts=bool(point)
            )
            return Reading(usage.used, usage.estimated, limits, usage.compactions)

        return await self._ask(shown, RequestLog, read)

    def _figures(self, session_id: str, reading: Reading, usage: Usage) -> tuple[Overview, list[LargeMessage]]:
        budget = self._ctx.config_of("budget", session_id)
        reminder_pct = None
        if isinstance(budget, BudgetConfig) and budget.enabled and budget.inject_budget_line:
            reminder_pct = budget.reminder_remaining_pct
        largest = [large_item(node, reading.used) for node in largest_nodes(usage)]
        return overview(session_id, reading, usage, reminder_pct), largest

    def _rollover(self, session: Session | None) -> Rollover | None:
        rollover = self._ctx.find(Rollover, session)
        return rollover if session and rollover and rollover.has_consumer(session) else None

    async def _with_previews(self, shown: Shown, largest: list[LargeMessage]) -> list[LargeMessage]:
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
            return previews(await self._ctx.offload(_items_at, self._ctx.home, shown.transcript().path, wanted), wanted)
        try:
            snapshot = await self._sessions.snapshot(shown.id)
        except HostError as error:
            self._ctx.log(f"the largest items are shown without their text: {error}")
            return {}
        events = (replace(event, data=redaction.blank_data(event.data)) for event in snapshot.events)
        return previews(filter(None, map(Interpreter().read, events)), wanted)


def _items_at(home: Path, path: Path, seqs: Collection[int]) -> list[Item]:
    """Read the messages and summaries with these seqs from a transcript. This blocks."""
    reader = LogReader(path, redaction=partial(redaction_of, home, path, masks=False))
    items = reader.read_items(types_of(AssistantMessage, Summary, ToolResult, UserMessage))
    last = max(seqs, default=-1)
    return [item for item in takewhile(lambda each: each.seq <= last, items) if item.seq in seqs]
