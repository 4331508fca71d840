"""A reading in the words that the model gets."""

from dsh_hooks.budget import texts
from dsh_hooks.meter.threshold import Reading
from dsh_hooks.notes import Note
from dsh_realms import Language, Session

_CHECKPOINT_SHOWN = 2_000


def budget_line(reading: Reading, language: Language) -> str:
    point, room, used = reading.threshold.point, reading.room, _used(reading, language)
    if point is None or room is None:
        return texts.LINE_WITHOUT_WINDOW(language, used=used, compactions=reading.compactions)
    room, until = max(room, 0), _until(reading, language, with_cause=reading.threshold.narrowed)
    return texts.LINE(
        language, used=used, room=f"{room:,}", until=until, pct=room * 100 // point, compactions=reading.compactions
    )


def remaining_report(
    session: Session, reading: Reading, checkpoint: tuple[int, Note] | None, language: Language
) -> str:
    threshold, window, rooms = reading.threshold, texts.UNKNOWN(language), ""
    if threshold.window is not None and reading.room is not None:
        window = f"{threshold.window:,}"
        if threshold.narrowed:
            window = texts.NARROWED(language, window=window, base=f"{threshold.base:,}")
        rooms = texts.ROOMS(
            language,
            until=_until(reading, language, with_cause=True),
            room=f"{max(reading.room, 0):,}",
            window_room=f"{max(threshold.window - reading.used, 0):,}",
        )
    latest = texts.NONE(language)
    if checkpoint:
        number, text = checkpoint[0], checkpoint[1].text
        shown = text[:_CHECKPOINT_SHOWN] + "…" * (len(text) > _CHECKPOINT_SHOWN)
        latest = texts.CHECKPOINT(language, number=number, text=shown)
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


def _used(reading: Reading, language: Language) -> str:
    return texts.ESTIMATE(language, used=f"{reading.used:,}") if reading.estimated else f"{reading.used:,}"


def _until(reading: Reading, language: Language, *, with_cause: bool) -> str:
    threshold = reading.threshold
    until = (texts.UNTIL_COMPACTION if threshold.compacts else texts.UNTIL_FULL)(language, point=f"{threshold.point:,}")
    return texts.UNTIL_BY(language, until=until, cause=texts.CAUSE[threshold.cause](language)) if with_cause else until
