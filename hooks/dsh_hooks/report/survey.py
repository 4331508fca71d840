"""Everything that is known of a stored session: its transcript, its notes and the requests that wait for it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Literal

import msgspec

from dsh_base import Flags, Refusal
from dsh_hooks.archive import StoredSession, redaction_of
from dsh_hooks.costs import CacheMiss, Prices, Statement, cache_misses, draw_up
from dsh_hooks.flags import asker_of, rollover_flags
from dsh_hooks.formatting import excerpt
from dsh_hooks.measure import cache_rate
from dsh_hooks.notebook import Notebook, Pages, blank_pages
from dsh_hooks.redaction import Redaction
from dsh_hooks.report.spending import FileTotal, LargeItem
from dsh_hooks.report.timeline import ChartMark, Timeline, read_timeline
from dsh_hooks.transcripts import WHY_OPENED, LogReader, Window
from dsh_hooks.window import window_flags

_MISSES_SHOWN = 10


class Waiting(msgspec.Struct):
    """A flag that a session has not taken yet, or has not finished with."""

    session_id: str
    kind: Literal["rollover", "window"]
    state: Literal["waiting", "claimed", "unreadable"]
    since: int
    source: str | None
    window: str | None
    """The size that a window request asks for, as it was typed."""
    path: str


class WindowFigures(msgspec.Struct):
    """What `status` gives of a `Window`, under the same names."""

    number: int
    first_seq: int
    why: str | None
    tokens_before: int
    tokens_after: int
    peak: int


class Status(msgspec.Struct, kw_only=True):
    """A session's main figures. `dsh-hooks status --json` prints it, so its names are public."""

    session_id: str
    title: str
    cwd: str | None
    model: str | None
    updated_at: int
    used: int
    estimated: bool
    window: int | None
    threshold: int | None
    threshold_inferred: bool
    in_view: dict[str, int]
    peak: int
    requests: int
    inherited_requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cache_hit_rate: float | None
    cache_misses: list[CacheMiss]
    missed_tokens: int
    cost: float | None
    """With that of its subagents, and without what a fork inherited."""
    currency: str
    unpriced_models: list[str]
    prices_as_of: str | None
    compactions: int
    rollovers: int
    reminders: int
    notes: int
    checkpoint: str | None
    largest: list[LargeItem]
    files: list[FileTotal]
    pins: list[str]
    windows: list[WindowFigures]
    waiting: list[Waiting]
    warnings: list[str]


@dataclass
class Survey:
    """What was found out about one session."""

    session: StoredSession
    timeline: Timeline
    warnings: list[str]
    redaction: Redaction
    pages: Pages = field(default_factory=lambda: Pages([], []))
    waiting: list[Waiting] = field(default_factory=list)
    bill: Statement = field(default_factory=lambda: draw_up([], Prices({})))
    """What it cost with its subagents, once a command has asked for that."""

    @cached_property
    def windows(self) -> list[Window]:
        """The session's windows, from its transcript and its notes."""
        return self.timeline.window_log.completed(self.pages.window_changes(), self.timeline.usage.used)

    def marks(self) -> list[ChartMark]:
        """List the chart's marks in order. An automatic note gets none, since its compaction has one."""
        times = [request.time for request in self.timeline.requests]
        written = (note for note in self.pages.notes if note.is_checkpoint)
        notes = [
            ChartMark("note", bisect_left(times, note.ts), note.ts, note.seq, excerpt(note.text)) for note in written
        ]
        opened = [
            ChartMark(
                "rollover" if new.is_rollover else "compaction", before, new.time, new.first_seq - 1, reason_of(new)
            )
            for new, before in zip(self.windows[1:], accumulate(old.requests for old in self.windows), strict=False)
        ]
        return sorted(self.timeline.marks + opened + notes, key=lambda mark: mark.before)

    def status(self) -> Status:
        """Sum up the session in its main figures."""
        timeline = self.timeline
        requests = timeline.requests
        threshold = timeline.threshold
        in_view = defaultdict(float, system=timeline.usage.tools)
        for node in timeline.usage.nodes:
            in_view[node.kind] += node.tokens
        checkpoint = self.pages.latest_checkpoint()
        misses = cache_misses(requests)
        return Status(
            session_id=self.session.id,
            title=timeline.title,
            cwd=self.session.header.cwd,
            model=threshold.model,
            updated_at=timeline.time,
            used=timeline.usage.used,
            estimated=not requests or requests[-1].estimated,
            window=threshold.window,
            threshold=threshold.for_next_request(),
            threshold_inferred=threshold.inferred,
            in_view={kind: round(tokens) for kind, tokens in in_view.items() if tokens},
            peak=max((request.tokens for request in requests), default=0),
            requests=len(requests),
            inherited_requests=timeline.inherited(self.session.header),
            input_tokens=sum(request.tokens for request in requests),
            cached_tokens=sum(request.cached or 0 for request in requests),
            output_tokens=sum(request.output for request in requests),
            cache_hit_rate=cache_rate(requests),
            cache_misses=misses[:_MISSES_SHOWN],
            missed_tokens=sum(miss.tokens for miss in misses),
            cost=self.bill.total.cost,
            currency=self.bill.currency,
            unpriced_models=self.bill.total.unpriced_models,
            prices_as_of=self.bill.prices_as_of,
            compactions=len(self.windows) - 1,
            rollovers=sum(window.is_rollover for window in self.windows),
            reminders=sum(mark.kind == "reminder" for mark in timeline.marks),
            notes=sum(note.is_checkpoint for note in self.pages.notes),
            checkpoint=checkpoint[1].text if checkpoint else None,
            pins=[pin.text for _, pin in self.pages.pins],
            windows=msgspec.convert(self.windows, list[WindowFigures], from_attributes=True),
            largest=timeline.spending.largest[:5],
            files=timeline.files.totals(),
            waiting=self.waiting,
            warnings=self.warnings,
        )


def reason_of(window: Window | WindowFigures) -> str:
    """Say why a window opened."""
    why = WHY_OPENED.get(window.why or "")
    return why("en") if why else "the session began" if window.number == 1 else "the reason was not recorded"


def survey_session(
    home: Path, session: StoredSession, notebook: Notebook, progress: Callable[[int], None], *, masks: bool = True
) -> Survey:
    """Read a session's transcript, notes and flags. Of the last two, what cannot be read becomes a warning."""
    redaction = redaction_of(home, session.path, masks=masks)
    reader = LogReader(session.path, redaction=lambda: redaction)
    timeline = read_timeline(reader, progress)
    found = Survey(session, timeline, list(map(str, reader.warnings)), redaction)
    try:
        found.pages = blank_pages(notebook.read_with_inherited(session), redaction)
        found.warnings += map(str, found.pages.warnings)
    except (Refusal, OSError) as error:
        found.warnings.append(f"The notes could not be read: {error}")
    try:
        found.waiting = [each for each in waiting_requests(home) if each.session_id == session.id]
    except (Refusal, OSError) as error:
        found.warnings.append(f"Waiting requests could not be read: {error}")
    return found


def waiting_requests(home: Path) -> list[Waiting]:
    """List the requests for a rollover or a window size that are not settled yet, the earliest first."""
    found = [*_of("rollover", rollover_flags(home)), *_of("window", window_flags(home))]
    return sorted(found, key=lambda request: request.since)


def _of(kind: Literal["rollover", "window"], flags: Flags) -> Iterator[Waiting]:
    for session_id in filter(None, flags.waiting()):
        if flag := flags.peek(session_id):
            source = "user" if kind == "window" else asker_of(flag)
            size = str(flag.get("window") or "default")[:40] if kind == "window" else None
            readable = kind == "rollover" or "window" in flag
            path = str(flags.path(session_id))
            yield Waiting(
                session_id, kind, "waiting" if readable else "unreadable", int(flag["ts"]), source, size, path
            )
    for session_id, claim in flags.claimed():
        with suppress(FileNotFoundError):  # it has just been settled
            yield Waiting(session_id, kind, "claimed", int(claim.stat().st_mtime * 1000), None, None, str(claim))
