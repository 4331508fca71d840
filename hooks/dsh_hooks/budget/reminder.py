"""Decides whether a step gets the reminder, a budget line, or neither."""

from dsh_hooks.measure import Reading, Usage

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
