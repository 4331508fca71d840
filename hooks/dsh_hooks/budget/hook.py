"""Tells the model how full its window is, with the budget line, the reminder and the `remaining` tool."""

from msgspec.structs import replace

from dsh_hooks.brief import Briefs
from dsh_hooks.budget import texts
from dsh_hooks.budget.lines import budget_line, remaining_report, reminder_text
from dsh_hooks.budget.reminder import is_line_due, is_reminder_due
from dsh_hooks.config import BudgetConfig
from dsh_hooks.measure import Reading, Usage, section_name
from dsh_hooks.meter import Meter
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import Rollover
from dsh_realms import Context, Next, NoArguments, Opening, Session, Step

inject = ("meter",)
Config = BudgetConfig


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
        name = section_name("reminder" if remind else "budget", threshold=reading.threshold.tokens, band=reading.band)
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
