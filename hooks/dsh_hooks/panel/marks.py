"""The marks in the conversation, for new windows, requests that opened none and notices, and the panel's chart."""

import re
from bisect import bisect_right
from collections import Counter
from typing import ClassVar

from msgspec import Struct

from dsh_hooks.formatting import clip
from dsh_hooks.measure import LIMIT_NOTICES
from dsh_hooks.notebook import Note, Pages
from dsh_hooks.panel import texts
from dsh_hooks.transcripts import (
    WHY_OPENED,
    Item,
    Summary,
    TurnBegan,
    TurnEnded,
    UserMessage,
    Window,
    WindowLog,
    own_sections,
    types_of,
)
from dsh_realms import Language

_BARS_SHOWN = 24
_CAUSE_CHARS = 500


class ConversationMark(Struct):
    """One mark, in the page's language."""

    at: int | None
    """The seq at which it stands: the end of its compaction, or else the end of its turn, if that has come."""
    title: str
    facts: list[str]
    cause: str
    window: int | None = None
    """The number of the window that opened. A failure or a notice has none."""
    warns: bool = True
    """Whether a mark without a window is drawn as a warning."""


class FirstText(Struct):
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


class PanelLog:
    """A fold of what the panel needs of a log: its windows and its turns. It holds no text."""

    TYPES: ClassVar = WindowLog.TYPES | types_of(TurnBegan, TurnEnded)

    def __init__(self) -> None:
        self.window_log = WindowLog()
        self._turns_began: list[int] = []
        self._turns_ended: list[int] = []

    def add(self, item: Item) -> None:
        """Take in the next item."""
        self.window_log.add(item)
        match item:
            case TurnBegan():
                self._turns_began.append(item.time)
            case TurnEnded():
                self._turns_ended += [item.seq] * (len(self._turns_began) - len(self._turns_ended))

    def end_of_turn_with(self, seq: int) -> int | None:
        """Return the seq that ends the turn in which an event was logged, or None if that turn is still running."""
        turn = bisect_right(self._turns_ended, seq)
        return self._turns_ended[turn] if turn < len(self._turns_ended) else None

    def end_of_turn_at(self, time: int) -> int | None:
        """Return the seq that ends the last turn begun by this time, or None if that turn is still running."""
        turn = max(bisect_right(self._turns_began, time) - 1, 0)
        return self._turns_ended[turn] if turn < len(self._turns_ended) else None


def marks_of(log: PanelLog, pages: Pages, language: Language) -> list[ConversationMark]:
    """List a mark for each new window, request that opened none, notice, entry of the model, and pruning."""
    notes = pages.notes
    opened = [_opened(window, language) for window in log.window_log.completed(pages.window_changes())[1:]]
    failed = [_failed(log, note, language) for note in notes if note.outcome and note.outcome != "done"]
    notices = [_notice(log, note, language) for note in notes if note.tag == "limits" and note.why in LIMIT_NOTICES]
    remembered = [
        ConversationMark(log.end_of_turn_at(note.ts), texts.REMEMBERED(language), [], note.text, warns=False)
        for note in notes
        if (note.source, note.tag) == ("auto", "remembered")
    ]
    return opened + failed + notices + remembered + _prunings(log, language)


def _prunings(log: PanelLog, language: Language) -> list[ConversationMark]:
    """Describe each turn in which DSH shortened results."""
    counts = Counter(log.end_of_turn_with(seq) for window in log.window_log.windows for seq in window.prunings)
    title, cause = texts.PRUNED(language), texts.PRUNED_CAUSE(language)
    return [
        ConversationMark(at, title, [texts.PRUNED_COUNT(language, count=count)], cause, warns=False)
        for at, count in counts.items()
    ]


def _opened(window: Window, language: Language) -> ConversationMark:
    before, after = window.tokens_before, window.tokens_after
    why = WHY_OPENED.get(window.why or "")
    facts = [
        why(language) if why else "",
        f"{before:,} → {after:,} tokens" if before and after else "",
        (texts.SUMMARISED if window.summarised else texts.BRIEF_ALONE)(language),
    ]
    title = texts.OPENED(language, number=window.number)
    cause = clip(window.cause or "", _CAUSE_CHARS)
    return ConversationMark(window.first_seq - 1, title, [fact for fact in facts if fact], cause, window.number)


def _failed(log: PanelLog, note: Note, language: Language) -> ConversationMark:
    """Describe a request that opened no window. A note of the first release has its cause only in its text."""
    said = (WHY_OPENED.get(note.why or ""), texts.OUTCOMES.get(note.outcome or ""))
    known = texts.CAUSES.get(note.outcome or "")
    cause = known(language) if known else clip(note.cause or ("" if note.why else note.text), _CAUSE_CHARS)
    facts = [text(language) for text in said if text]
    return ConversationMark(log.end_of_turn_at(note.ts), texts.NOT_OPENED(language), facts, cause)


def _notice(log: PanelLog, note: Note, language: Language) -> ConversationMark:
    """Describe a notice about the model's limits."""
    sizes = {"before": note.tokens_before or 0, "after": note.tokens_after or 0}
    title, text = LIMIT_NOTICES[note.why or ""]
    return ConversationMark(log.end_of_turn_at(note.ts), title(language), [], text(language, **sizes))


def first_text(item: Item, language: Language) -> FirstText:
    """Describe a window's summary, or the message with its brief."""
    if isinstance(item, Summary) and not item.is_brief:
        return FirstText(texts.SUMMARY(language), item.text)
    briefs = [each.text for each in own_sections(item) if each.kind == "brief"] if isinstance(item, UserMessage) else []
    return brief_text(texts.BRIEF(language), "\n\n".join(briefs) or item.text)


def brief_text(label: str, brief: str) -> FirstText:
    """Describe a brief. Its first line names the sign that starts its labels, which is in nothing that it quotes."""
    lines = brief.split("\n")
    sign = re.search(r"§\d*", lines[0])
    ours = [number for number, line in enumerate(lines) if sign and (number == 0 or line.startswith(sign[0]))]
    return FirstText(label, brief, ours)


def bars_of(windows: list[Window], language: Language) -> list[Bar]:
    """Describe the latest windows for the chart."""
    shown = windows[-_BARS_SHOWN:]
    tallest = max(*(window.peak for window in shown), 1)
    return [
        Bar(
            window=window.number,
            name=texts.BAR(language, number=window.number, first=window.tokens_after or window.peak, peak=window.peak),
            peak=window.peak,
            height=window.peak / tallest,
            kept=(window.tokens_after or window.peak) / max(window.peak, 1),
        )
        for window in shown
    ]
