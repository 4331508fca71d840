"""A session's windows: where each began, why, and with how many tokens. Every feature that shows one reads it here."""

from bisect import bisect_right
from collections.abc import Mapping
from copy import copy
from typing import ClassVar

import msgspec

from dsh_hooks.transcripts.items import CompactionEnded, Item
from dsh_hooks.transcripts.meanings import types_of
from dsh_hooks.transcripts.messages import AssistantMessage, Summary, ToolResult, UserMessage
from dsh_hooks.transcripts.sections import own_sections


class WindowChange(msgspec.Struct):
    """What is known of the compaction that opened a window. docs/formats.md describes each field."""

    why: str | None = None
    cause: str | None = None
    tokens_before: int | None = None
    tokens_after: int | None = None
    summariser: bool | None = None


class Window(msgspec.Struct, omit_defaults=True):
    """The events from one compaction that succeeded to the next. A size is 0 where nothing shows it."""

    number: int = 1
    first_seq: int = 0
    """The one after the end of the compaction that opened it."""
    time: int = 0
    """When that compaction ended."""
    why: str | None = None
    """A key of `WHY_OPENED`, or None for the first window and where neither the log nor a note tells."""
    cause: str | None = None
    """What went wrong as it opened, if anything did."""
    is_rollover: bool = False
    """Whether it was asked for, or our brief took the place of a summary."""
    summarised: bool = False
    summary_seq: int | None = None
    brief_seq: int | None = None
    """That of the message with its brief, if the brief came after the summary."""
    tokens_before: int = 0
    """The size of the window before it, when that closed."""
    tokens_after: int = 0
    """The size with which it began: that of its first request."""
    is_counted: bool = False
    """Whether the provider counted that request."""
    peak: int = 0
    """The largest size that it reached."""
    requests: int = 0
    prunings: list[int] = []
    """The seq of each shortened result that took the place of a longer one in it."""


class WindowLog(msgspec.Struct):
    """A fold of a session's windows. It holds no text. Where they begin is known from `CompactionEnded` alone."""

    TYPES: ClassVar[frozenset[str]] = types_of(AssistantMessage, CompactionEnded, Summary, UserMessage) | {
        "tool/result"
    }

    windows: list[Window] = msgspec.field(default_factory=lambda: [Window()])
    """As the log alone shows them. Whoever shows their sizes or reasons takes them from `completed`."""
    threshold: int | None = None
    """The compaction threshold that the model was last told."""
    upcoming: Window = msgspec.field(default_factory=Window)
    """What is known so far of the window that the next compaction opens."""
    has_hooks: bool = False
    """Whether our hooks have added a message. If not, every compaction is DSH's own."""

    def add(self, item: Item, estimate: int = 0) -> None:
        """Take in the next item. `estimate` stands in for the size of a request that the provider did not count."""
        match item:
            case AssistantMessage(on_surface=True):
                self._take_reply(item, estimate)
            case ToolResult(replaces=tuple()):
                self.windows[-1].prunings.append(item.seq)
            case Summary():
                self.upcoming.summary_seq, self.upcoming.summarised = item.seq, not item.is_brief
            case UserMessage(author="summary") if "sourceCommandId" in item.details:
                self.upcoming.why = "command"
            case UserMessage(author="hooks"):
                self._take_sections(item)
            case CompactionEnded(error=""):
                self._open(item)

    def _take_reply(self, reply: AssistantMessage, estimate: int) -> None:
        window, counted = self.windows[-1], reply.tokens.prompt
        tokens = counted or estimate
        if not window.tokens_after:
            window.tokens_after, window.is_counted = tokens, bool(counted)
        window.requests += 1
        window.peak = max(window.peak, tokens)
        self.upcoming.tokens_before = tokens
        self.upcoming.why = "model" if any(call.name.endswith("new_window") for call in reply.calls) else None

    def _take_sections(self, message: UserMessage) -> None:
        self.has_hooks = True
        window = self.windows[-1]
        is_just_opened = window.number > 1 and not window.requests
        for kind, _, figures in own_sections(message):
            self.threshold = figures.get("threshold") or self.threshold
            if kind == "new-window" and is_just_opened:
                window.is_rollover = True
                window.why = "request" if window.why in (None, "host") else window.why
            elif kind == "brief" and window.number > 1 and window.brief_seq is None:
                window.brief_seq = message.seq

    def _open(self, end: CompactionEnded) -> None:
        window, self.upcoming = self.upcoming, Window()
        window.number, window.first_seq, window.time = len(self.windows) + 1, end.seq + 1, end.time
        window.is_rollover = window.why == "model" or (window.summary_seq is not None and not window.summarised)
        if not (window.why or window.is_rollover or self.has_hooks):
            window.why = "host"
        self.windows.append(window)

    def number_at(self, seq: int) -> int:
        """Return the number of the window in which an event was logged."""
        return bisect_right(self.windows, seq, key=lambda window: window.first_seq)

    def spans(self, last_seq: int) -> list[tuple[int, int]]:
        """List the first and the last seq of each window, in a log that ends at `last_seq`."""
        starts = [window.first_seq for window in self.windows]
        return list(zip(starts, [*(start - 1 for start in starts[1:]), max(last_seq, starts[-1])], strict=True))

    def completed(self, changes: Mapping[int, WindowChange], used: int = 0) -> list[Window]:
        """List the windows with what the notes add. `changes` are by the seq of a compaction's end.

        A note knows the reason, and the size at the close with the last reply and its results. Its size after the
        compaction lacks what the next step adds, so that serves only until a request has been counted.
        `used` is the size of the present window now.
        """
        windows = list(map(copy, self.windows))
        for window in windows:
            if change := changes.get(window.first_seq - 1):
                window.why, window.cause = change.why or window.why, change.cause
                window.is_rollover |= change.why in ("model", "user", "hook")
                window.tokens_before = change.tokens_before or window.tokens_before
                if not window.is_counted:
                    window.tokens_after = change.tokens_after or window.tokens_after
        for window, at_end in zip(windows, [*(each.tokens_before for each in windows[1:]), used], strict=True):
            window.peak = max(window.peak, window.tokens_after, at_end)
        return windows
