"""The marks in the conversation, for new windows, requests that opened none and notices, and the panel's chart."""

import re
from itertools import pairwise

from msgspec import Struct

from dsh_hooks.formatting import clip
from dsh_hooks.measure import LIMIT_NOTICES
from dsh_hooks.notebook import Note
from dsh_hooks.panel import texts
from dsh_hooks.panel.windows import Window, WindowLog, brief_in
from dsh_hooks.transcripts import Item, Summary, UserMessage
from dsh_realms import Language

_BARS_SHOWN = 24
_CAUSE_CHARS = 500


class Mark(Struct):
    """One mark, in the page's language."""

    at: int | None
    """The seq at which it stands: the end of its compaction, or else the end of its turn, if that has come."""
    title: str
    facts: list[str]
    cause: str
    window: int | None = None
    """The number of the window that opened. A failure or a notice has none."""


class OpeningText(Struct):
    """A text with which a window begins. `ours` numbers the lines, from 0, that are a brief's own and not quoted."""

    label: str
    text: str
    ours: list[int] = []


class Bar(Struct):
    """One window in the chart. The tallest has the `height` 1, and `kept` is the share that it began with."""

    window: int
    name: str
    peak: int
    height: float
    kept: float


def marks_of(log: WindowLog, notes: list[Note], language: Language) -> list[Mark]:
    """Join the windows in the log with the notes that say why each opened, and add the failures and the notices."""
    recorded = {note.seq: note for note in notes if note.source == "auto" and note.tag == "compaction"}
    opened = [
        _opened(number, old, new, recorded.get(new.seq) or Note(ts=0, source="auto", text=""), language)
        for number, (old, new) in enumerate(pairwise(log.windows), 2)
    ]
    failed = [_failed(log, note, language) for note in notes if note.outcome and note.outcome != "done"]
    notices = [_notice(log, note, language) for note in notes if note.tag == "limits" and note.why in LIMIT_NOTICES]
    return opened + failed + notices


def _opened(number: int, old: Window, new: Window, note: Note, language: Language) -> Mark:
    """Describe a new window. Where its note has no figures, those of the requests on either side stand in."""
    before = note.tokens_before or old.last
    after = note.tokens_after or new.first
    why = texts.WHY.get(note.why or "")
    facts = [
        why(language) if why else "",
        f"{before:,} → {after:,} tokens" if before and after else "",
        (texts.SUMMARISED if new.summarised else texts.BRIEF_ALONE)(language),
    ]
    title = texts.OPENED(language, number=number)
    return Mark(new.seq, title, [fact for fact in facts if fact], clip(note.cause or "", _CAUSE_CHARS), number)


def _failed(log: WindowLog, note: Note, language: Language) -> Mark:
    """Describe a request that opened no window. A note of the first release has its cause only in its text."""
    said = (texts.WHY.get(note.why or ""), texts.OUTCOMES.get(note.outcome or ""))
    known = texts.CAUSES.get(note.outcome or "")
    cause = known(language) if known else clip(note.cause or ("" if note.why else note.text), _CAUSE_CHARS)
    facts = [text(language) for text in said if text]
    return Mark(log.end_of_turn_at(note.ts), texts.NOT_OPENED(language), facts, cause)


def _notice(log: WindowLog, note: Note, language: Language) -> Mark:
    """Describe a notice about the model's limits."""
    sizes = {"before": note.tokens_before or 0, "after": note.tokens_after or 0}
    title, text = LIMIT_NOTICES[note.why or ""]
    return Mark(log.end_of_turn_at(note.ts), title(language), [], text(language, **sizes))


def opening_text(item: Item, language: Language) -> OpeningText:
    """Describe a window's summary, or the message with its brief."""
    if isinstance(item, Summary) and not item.is_brief:
        return OpeningText(texts.SUMMARY(language), item.text)
    return brief_text(texts.BRIEF(language), brief_in(item) if isinstance(item, UserMessage) else item.text)


def brief_text(label: str, brief: str) -> OpeningText:
    """Describe a brief. Its first line names the sign that starts its labels, which is in nothing that it quotes."""
    lines = brief.split("\n")
    sign = re.search(r"§\d*", lines[0])
    ours = [number for number, line in enumerate(lines) if sign and (number == 0 or line.startswith(sign[0]))]
    return OpeningText(label, brief, ours)


def bars_of(log: WindowLog, used: int, language: Language) -> list[Bar]:
    """Describe the latest windows for the chart. `used` is the size of the present one now."""
    peaks = [window.peak for window in log.windows]
    peaks[-1] = max(peaks[-1], used)
    shown = list(enumerate(zip(log.windows, peaks, strict=True), 1))[-_BARS_SHOWN:]
    tallest = max(*peaks[-_BARS_SHOWN:], 1)
    return [
        Bar(
            window=number,
            name=texts.BAR(language, number=number, first=window.first or peak, peak=peak),
            peak=peak,
            height=peak / tallest,
            kept=(window.first or peak) / max(peak, 1),
        )
        for number, (window, peak) in shown
    ]
