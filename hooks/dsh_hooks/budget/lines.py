"""Puts a reading into the words that the model gets."""

from collections.abc import Container

from dsh_hooks.budget import texts
from dsh_hooks.formatting import clip
from dsh_hooks.measure import Reading, Threshold
from dsh_hooks.notebook import Note
from dsh_realms import Language, Session

_CHECKPOINT_SHOWN = 2_000
_LEAD_WORTH_NAMING = 0.02
"""If DSH's own count brings compaction forward by less than this share of the threshold, that is left unsaid."""


def budget_line(reading: Reading, language: Language) -> str:
    """Write the budget line. What is used and what is left add up to the size that it names."""
    used = _used(reading, language)
    if reading.threshold.tokens is None:
        return texts.LINE_WITHOUT_WINDOW(language, used=used, compactions=reading.compactions)
    size = _size_at_compaction(reading)
    left = size - reading.used
    with_cause = reading.threshold.narrowed or (reading.threshold.compacts and reading.threshold.cause != "host")
    line = texts.LINE(
        language,
        used=used,
        left=max(left, 0),
        until=_until(reading.threshold, size, language, with_cause=with_cause),
        share=texts.OVER(language, over=-left) if left < 0 else texts.SHARE(language, pct=left * 100 // max(size, 1)),
        compactions=reading.compactions,
    )
    if size == reading.threshold.tokens:
        return line
    return texts.HOST_COUNTS_MORE(
        language, line=line, count=reading.host_count, threshold=reading.threshold.by_characters
    )


def reminder_text(reading: Reading, tools: Container[str], *, briefed: bool, prefix: str, language: Language) -> str:
    """Write what follows the budget line in a reminder.

    `tools` are those of ours that would work in the session, and `briefed` says whether a new window gets a brief.
    """
    can_roll_over = "new_window" in tools
    action = next(text for needed, text in texts.ACTIONS.items() if all(tool in tools for tool in needed))
    return texts.REMINDER(
        language,
        outlook=(texts.GOES_ON if can_roll_over or reading.threshold.compacts else texts.NO_NEXT_WINDOW).fill(),
        action=action.fill(prefix=prefix),
        contents=(texts.ONLY_THE_REST if briefed else texts.EVERYTHING).fill(),
    )


def remaining_report(
    session: Session, reading: Reading, checkpoint: tuple[int, Note] | None, language: Language
) -> str:
    """Write the reply of the `remaining` tool."""
    threshold = reading.threshold
    window = texts.UNKNOWN(language)
    rooms = ""
    if threshold.window is not None:
        window = f"{threshold.window:,}"
        if threshold.narrowed:
            window = texts.NARROWED(language, window=threshold.window, base=threshold.base)
        size = _size_at_compaction(reading)
        rooms = texts.ROOMS(
            language,
            until=_until(threshold, size, language, with_cause=True),
            left=max(size - reading.used, 0),
            left_in_window=max(threshold.window - reading.used, 0),
        )
    latest = texts.NONE(language)
    if checkpoint:
        latest = texts.CHECKPOINT(language, number=checkpoint[0], text=clip(checkpoint[1].text, _CHECKPOINT_SHOWN))
    return texts.REPORT(
        language,
        id=session.id,
        window=window,
        used=_used(reading, language),
        rooms=rooms,
        compactions=reading.compactions,
        transcript=session.transcript or texts.NONE(language),
        checkpoint=latest,
    )


def _size_at_compaction(reading: Reading) -> int:
    """Return the threshold, or the smaller size at which DSH's own count will reach it."""
    threshold = reading.threshold.tokens or 0
    size = reading.used + (reading.room or 0)
    return max(size, 0) if size < threshold * (1 - _LEAD_WORTH_NAMING) else threshold


def _used(reading: Reading, language: Language) -> str:
    return texts.ESTIMATE(language, used=f"{reading.used:,}") if reading.estimated else f"{reading.used:,}"


def _until(threshold: Threshold, size: int, language: Language, *, with_cause: bool) -> str:
    until = (texts.UNTIL_COMPACTION if threshold.compacts else texts.UNTIL_FULL)(language, size=size)
    cause = threshold.cause
    if size != threshold.tokens:
        cause = "host" if threshold.by_characters == threshold.host_point else "model"
    return texts.UNTIL_BY(language, until=until, cause=texts.CAUSE[cause](language)) if with_cause else until
