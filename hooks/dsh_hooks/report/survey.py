"""Everything that is known of a stored session: its transcript, its notes and the requests that wait for it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from dsh_base import Refusal
from dsh_hooks.archive import StoredSession, redaction_of
from dsh_hooks.formatting import excerpt
from dsh_hooks.notebook import Notebook, Pages, blank_pages
from dsh_hooks.redaction import Redaction
from dsh_hooks.report.records import Mark, Status, Waiting, cache_rate
from dsh_hooks.report.timeline import Timeline, read_timeline
from dsh_hooks.report.waiting import waiting_requests
from dsh_hooks.transcripts import LogReader


@dataclass
class Survey:
    """What was found out about one session."""

    session: StoredSession
    timeline: Timeline
    warnings: list[str]
    redaction: Redaction
    pages: Pages = field(default_factory=lambda: Pages([], []))
    waiting: list[Waiting] = field(default_factory=list)

    def marks(self) -> list[Mark]:
        """List the chart's marks in order. An automatic note gets none, since its compaction has one."""
        times = [request.time for request in self.timeline.requests]
        written = (note for note in self.pages.notes if note.is_checkpoint)
        notes = [Mark("note", bisect_left(times, note.ts), note.ts, note.seq, excerpt(note.text)) for note in written]
        return sorted(self.timeline.marks + notes, key=lambda mark: mark.before)

    def status(self) -> Status:
        """Sum up the session in its main figures."""
        timeline = self.timeline
        requests = timeline.requests
        threshold = timeline.threshold
        in_view = defaultdict(float, system=timeline.usage.tools)
        for node in timeline.usage.nodes:
            in_view[node.kind] += node.tokens
        checkpoint = self.pages.latest_checkpoint()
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
            inherited_requests=timeline.inherited,
            input_tokens=sum(request.tokens for request in requests),
            cached_tokens=sum(request.cached or 0 for request in requests),
            output_tokens=sum(request.output for request in requests),
            cache_hit_rate=cache_rate(requests),
            compactions=len(timeline.windows) - 1,
            rollovers=sum(window.ended_by == "rollover" for window in timeline.windows),
            reminders=sum(mark.kind == "reminder" for mark in timeline.marks),
            notes=sum(not note.unpin for note in self.pages.notes),
            checkpoint=checkpoint[1].text if checkpoint else None,
            pins=[pin.text for _, pin in self.pages.pins],
            largest=timeline.spending.largest[:5],
            files=timeline.files.totals(),
            waiting=self.waiting,
            warnings=self.warnings,
        )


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
