"""Tell the model how full its window is: the budget line, one reminder a window, and the `remaining` tool."""

from dataclasses import dataclass

from msgspec.structs import replace

from dsh_hooks.budget import texts
from dsh_hooks.budget.lines import budget_line, remaining_report
from dsh_hooks.config import BudgetConfig
from dsh_hooks.meter import Meter
from dsh_hooks.meter.threshold import Reading, Threshold
from dsh_hooks.meter.usage import Usage
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import Rollover
from dsh_realms import Context, Next, NoArguments, Opening, Session, SessionClosed, Step

inject = ("meter",)
Config = BudgetConfig

_WORTH_A_REMINDER = 0.05
"""Of the way to the point. Where a new window would free less, asking for one would only start a loop."""


@dataclass
class _Told:
    """The last line that we added. It counts once it is in the log: its step may be cancelled."""

    after: int
    band: int
    threshold: Threshold
    compactions: int
    rearmed_at: int = -1

    def is_outdated(self, reading: Reading, usage: Usage) -> bool:
        logged = max(usage.said.get("budget", -1), usage.said.get("reminder", -1)) > self.after
        same = (self.threshold, self.compactions) == (reading.threshold, reading.compactions)
        # A correction of the count can move it just back over the edge of a band, which is no news.
        return not (logged and same and self.band - 1 <= reading.band <= self.band)


def apply(ctx: Context, config: BudgetConfig) -> None:
    meter, language, prefix = ctx.service(Meter), ctx.settings.language, ctx.settings.tool_prefix
    told: dict[str, _Told] = {}

    @ctx.tool(f"{prefix}remaining", texts.REMAINING(language))
    async def remaining(args: NoArguments, session: Session) -> str:
        notes = ctx.find(Notes)
        checkpoint = (await notes.read(session.id)).latest_checkpoint() if notes else None
        return remaining_report(session, await meter.read(session), checkpoint, language)

    if not config.inject_budget_line:
        return

    @ctx.on(Opening, order=-300)
    async def add_line(event: Opening, next: Next[Step]) -> Step:
        step = await next()
        if not step.proceeds:
            return step
        session = event.session
        incoming = [*(each.text for each in step.messages), *(each.text for each in step.sections)]
        reading, usage = await meter.read(session, incoming, event.preamble), await meter.usage(session)
        last, past = told.get(session.id), reading.is_past_reminder(config.reminder_remaining_pct)
        rearmed_at = last.rearmed_at if last else -1
        if last and last.threshold.point != reading.threshold.point and not past:
            rearmed_at = usage.seq
        reminded = usage.has_said("reminder") and usage.said["reminder"] > rearmed_at
        remind = past and not reminded and _can_free_much(reading, usage)
        if not (remind or config.budget_line_every == "step" or last is None or last.is_outdated(reading, usage)):
            return step
        told[session.id] = _Told(usage.seq, reading.band, reading.threshold, reading.compactions, rearmed_at)
        own = usage.count(budget_line(reading, language))
        line = budget_line(replace(reading, used=reading.used + own), language)
        if not remind:
            return step.add("budget", line)
        advice = texts.ADVICE[_ways_on(ctx, session)](language, prefix=prefix)
        return step.add("reminder", texts.REMINDER(language, line=line, advice=advice))

    @ctx.on(SessionClosed)
    def forget(event: SessionClosed) -> None:
        told.pop(event.session_id, None)


def _ways_on(ctx: Context, session: Session) -> tuple[str, ...]:
    """The model must not be sent to a tool that is off, or whose request nobody would take."""
    rollover, handoff = ctx.find(Rollover), ctx.config_of("handoff", session.id)
    works = {"new_window": rollover and rollover.has_consumer(session), "handoff": handoff and handoff.enabled}
    return tuple(tool for tool in works if works[tool])


def _can_free_much(reading: Reading, usage: Usage) -> bool:
    """What a window opens with, up to the model's first reply in it, would be in the next window too."""
    replied = [node.kind == "assistant" and node.seq > usage.window_start for node in usage.nodes]
    if usage.compactions:
        floor = usage.tools + sum(node.tokens for node in usage.nodes[: replied.index(True)]) if any(replied) else None
    else:
        floor = reading.fixed
    return floor is not None and reading.used - floor >= (reading.threshold.point or 0) * _WORTH_A_REMINDER
