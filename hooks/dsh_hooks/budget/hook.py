"""Tells the model how full its window is, with the budget line, the reminder and the `remaining` tool."""

from msgspec.structs import replace

from dsh_hooks.brief import Briefs
from dsh_hooks.budget import texts
from dsh_hooks.budget.lines import budget_line, remaining_report, reminder_text
from dsh_hooks.config import BudgetConfig
from dsh_hooks.measure import Reading, Usage
from dsh_hooks.meter import Meter
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import Rollover
from dsh_hooks.transcripts import section_name
from dsh_realms import Context, Next, NoArguments, Opening, Session, Step

inject = ("meter",)
Config = BudgetConfig
_WORTH_A_REMINDER = 0.05
"""The share of the threshold that a new window must free. Asking for one that frees less would only start a loop."""


def is_reminder_due(reading: Reading, usage: Usage, remaining_pct: float, *, begins_turn: bool = False) -> bool:
    """Return whether to remind the model now: little room is left, it has not heard so, and a new window would help.

    A reminder holds for one turn. A model that was about to answer has rightly let it pass, and a checkpoint that it
    wrote says nothing of the next request.
    """
    return (
        reading.is_past_reminder(remaining_pct)
        and (usage.reminder is None or begins_turn)
        and _would_free(reading, usage) >= (reading.threshold.tokens or 0) * _WORTH_A_REMINDER
    )


def is_line_due(reading: Reading, usage: Usage) -> bool:
    """Return whether the window lacks a budget line, or the latest one is out of date.

    A correction of the count can move it back by one band, which is no news.
    """
    band = usage.line.get("band")
    return band not in (reading.band, reading.band + 1) or usage.line.get("threshold") != reading.threshold.tokens


def _would_free(reading: Reading, usage: Usage) -> float:
    """Estimate what a new window would free. What this one held before its first reply would be there again."""
    if not usage.compactions:
        return reading.used - reading.fixed
    opening = usage.tools
    for node in usage.nodes:
        if node.kind == "assistant" and node.seq > usage.window_start:
            return reading.used - opening
        opening += node.tokens
    return 0


def apply(ctx: Context, config: BudgetConfig) -> None:
    """Offer the `remaining` tool, and add a budget line or the reminder to the steps that need one."""
    meter = ctx.service(Meter)
    prefix = ctx.settings.tool_prefix

    @ctx.tool(f"{prefix}remaining", texts.REMAINING(ctx.language()))
    async def remaining(args: NoArguments, session: Session) -> str:
        notes = ctx.find(Notes, session)
        checkpoint = (await notes.read(session.id)).latest_checkpoint() if notes else None
        return remaining_report(session, await meter.read(session), checkpoint, ctx.language(session))

    if not config.inject_budget_line:
        return

    def wants_line(reading: Reading, usage: Usage) -> bool:
        return config.budget_line_every == "step" or is_line_due(reading, usage)

    async def needs_no_line(session: Session) -> bool:
        reading, usage = await meter.read(session), await meter.usage(session)
        return not (is_reminder_due(reading, usage, config.reminder_remaining_pct) or wants_line(reading, usage))

    @ctx.on(Opening, order=-300, idle=needs_no_line)
    async def add_line(event: Opening, next: Next[Step]) -> Step:
        step = await next()
        if not step.proceeds:
            return step
        incoming = [*(each.text for each in step.messages), *(each.text for each in step.sections)]
        reading = await meter.read(event.session, incoming, event.preamble)
        usage = await meter.usage(event.session)
        remind = is_reminder_due(reading, usage, config.reminder_remaining_pct, begins_turn=event.step == 1)
        if not (remind or wants_line(reading, usage)):
            return step
        language = ctx.language(event.session)
        line_tokens = usage.count(budget_line(reading, language))
        line = budget_line(replace(reading, used=reading.used + line_tokens), language)
        limits = reading.threshold
        full = limits.base if limits.narrowed else None  # DSH logs only the narrowed window
        name = section_name("reminder" if remind else "budget", threshold=limits.tokens, band=reading.band, full=full)
        return step.add(name, f"⚠ {line}\n{_advice(ctx, event.session, reading)}" if remind else line)


def _advice(ctx: Context, session: Session, reading: Reading) -> str:
    """Write the reminder for what the session has. A tool whose request nobody would take does not count."""
    prefix = ctx.settings.tool_prefix
    tools = {name for name in ("new_window", "handoff", "notes") if ctx.has_tool(prefix + name, session)}
    rollover = ctx.find(Rollover, session)
    if not (rollover and rollover.has_consumer(session)):
        tools.discard("new_window")
    briefed = ctx.find(Briefs, session) is not None
    return reminder_text(reading, tools, briefed=briefed, prefix=prefix, language=ctx.language(session))
