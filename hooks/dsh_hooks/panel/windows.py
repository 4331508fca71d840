"""The windows of a session as its log shows them: how large each grew, and where its opening text is."""

from bisect import bisect_right
from collections.abc import Collection
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from dsh_hooks.archive import redaction_of
from dsh_hooks.measure import own_sections, recorded_threshold
from dsh_hooks.transcripts import (
    AssistantMessage,
    CompactionEnded,
    Item,
    LogReader,
    RequestContext,
    Summary,
    ToolResult,
    TurnBegan,
    TurnEnded,
    UserMessage,
    types_of,
)


class Window(Struct):
    """One window. Its sizes are the provider's counts of its requests, and 0 where there is none."""

    seq: int = -1
    """Of the end of the compaction that opened it."""
    summarised: bool = False
    """Whether a summariser wrote its opening text, as opposed to the brief alone."""
    opening: tuple[int, ...] = ()
    """The seqs of its summary and of the message with its brief."""
    first: int = 0
    last: int = 0
    peak: int = 0


class WindowLog:
    """A fold of a session's windows and turns. It holds no text."""

    TYPES: ClassVar = types_of(
        AssistantMessage, CompactionEnded, RequestContext, Summary, TurnBegan, TurnEnded, UserMessage
    )

    def __init__(self) -> None:
        self.windows = [Window()]
        self.size: int | None = None
        """The context window of the latest request."""
        self.threshold: int | None = None
        """The compaction threshold that the model was last told."""
        self._next: Window | None = None
        self._turns_began: list[int] = []
        self._turns_ended: list[int] = []

    def add(self, item: Item) -> None:
        """Take in the next item."""
        window = self.windows[-1]
        match item:
            case AssistantMessage() if prompt := item.tokens.prompt:
                window.first = window.first or prompt
                window.last = prompt
                window.peak = max(window.peak, prompt)
            case Summary():
                self._next = Window(summarised=not item.is_brief, opening=(item.seq,))
            case CompactionEnded():
                if self._next and not item.error:
                    self._next.seq = item.seq
                    self.windows.append(self._next)
                self._next = None
            case UserMessage(author="hooks"):
                self.threshold = recorded_threshold(item) or self.threshold
                if len(window.opening) == 1 and brief_in(item):
                    window.opening += (item.seq,)
            case RequestContext():
                self.size = item.window or None
            case TurnBegan():
                self._turns_began.append(item.time)
            case TurnEnded():
                self._turns_ended += [item.seq] * (len(self._turns_began) - len(self._turns_ended))

    def end_of_turn_at(self, time: int) -> int | None:
        """Return the seq that ends the last turn begun by this time, or None if that turn is still running."""
        turn = max(bisect_right(self._turns_began, time) - 1, 0)
        return self._turns_ended[turn] if turn < len(self._turns_ended) else None


def brief_in(message: UserMessage) -> str:
    """Return the brief that a message of ours holds, if any."""
    return "\n\n".join(section.text for section in own_sections(message) if section.kind == "brief")


def items_at(home: Path, path: Path, seqs: Collection[int]) -> list[Item]:
    """Read the messages and summaries with these seqs from a transcript. This blocks."""
    reader = LogReader(path, redaction=partial(redaction_of, home, path, masks=False))
    items = reader.read_items(types_of(AssistantMessage, Summary, ToolResult, UserMessage))
    last = max(seqs, default=-1)
    return [item for item in takewhile(lambda each: each.seq <= last, items) if item.seq in seqs]
