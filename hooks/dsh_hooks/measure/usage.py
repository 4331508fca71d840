"""Follows a session's window: its messages, how it was opened, and what the built-in hooks have added to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar

import msgspec

from dsh_base import SessionEvent, Snapshot
from dsh_hooks import transcripts as log
from dsh_hooks.measure.view import View
from dsh_hooks.transcripts import WindowChange, own_sections, recorded_threshold


class Usage(View):
    """The messages in one session's window with their sizes, and what the built-in hooks have added to it."""

    TYPES: ClassVar[frozenset[str]] = log.types_of(
        log.RequestHeader, log.SystemMessage, log.UserMessage, log.AssistantMessage, log.Summary
    ) | {"tool/result"}
    """The types of event that it needs. A result finds its call in the reply before it."""

    def __init__(self, count: Callable[[str], int]) -> None:
        super().__init__(count)
        self.seq = -1
        self.compactions = 0
        self.window_start = -1
        """The seq of the latest compaction's summary."""
        self.shrunk_at = -1
        """The seq of the latest compaction or pruning."""
        self.change = WindowChange()
        """How the present window was opened, if that happened while we were listening."""
        self.said: dict[str, int] = {}
        """The seq at which each kind of section of ours was last logged."""
        self.line: dict[str, int] = {}
        """The figures of the latest budget line or reminder, if it came in this window and while we were listening."""
        self.spoke_at = 0
        """When we, or failing that the model, last added a message. After a restart, later outcomes count as unsent."""
        self.model = ""
        """The model of the latest request."""
        self._model_since = -1
        self._interpreter = log.Interpreter()
        self._reminder: log.UserMessage | None = None
        self._next_change = WindowChange("host")
        self._size_before_shrinking = 0

    @property
    def reminder(self) -> log.UserMessage | None:
        """The message with our reminder, unless room was made or the threshold was raised after it."""
        return self._reminder if self._reminder and self._reminder.seq > self.shrunk_at else None

    @property
    def accepted(self) -> int:
        """The size of the latest request that was answered, or 0 if it may have gone to another model."""
        reply = self.last_reply
        if reply is None or reply.seq < self._model_since:
            return 0
        return round(self.tools + sum(node.tokens for node in self.nodes[: self.nodes.index(reply)]))

    def expect_compaction(self, why: str = "host", cause: str = "") -> None:
        """Say why the next compaction is made. Without this it is taken to be the host's own."""
        self._next_change = WindowChange(why, cause or None)

    @contextmanager
    def compacting(self, why: str, cause: str = "") -> Iterator[None]:
        """Say why a hook compacts inside this block."""
        self.expect_compaction(why, cause)
        try:
            yield
        finally:
            self.expect_compaction()

    def has_said(self, kind: str) -> bool:
        """Return whether a section of ours of that kind has been logged in the present window."""
        return kind in self.said and self.said[kind] >= self.window_start

    def load(self, snapshot: Snapshot) -> None:
        """Count a session that is joined late.

        A reply that outlived a compaction or a pruning gives the size of a request that is gone, so that is ignored.
        """
        changed = max((event.seq for event in snapshot.events if event.replaces), default=-1)
        for event in snapshot.events:
            if item := self._interpreter.read(event):
                if item.replaces and isinstance(item, log.ToolResult):
                    self.shrunk_at = max(self.shrunk_at, item.seq)
                item.replaces = None
                self.add(item, event.price or 0, calibrate=event.seq > changed)
        self.seq = snapshot.seq
        self.line = {}
        self.change = WindowChange()

    def hear(self, event: SessionEvent) -> None:
        """Count a live event, unless it has been counted before."""
        if event.seq > self.seq and (item := self._interpreter.read(event)):
            self.add(item, event.price or 0)

    def add(self, item: log.Item, price: int = 0, *, calibrate: bool = True) -> None:
        """Count the next item. `price` is what the host's meter charges for it."""
        self.seq = item.seq
        if isinstance(item, log.RequestHeader):
            self._count_schemas(item.tools)
            if item.model != self.model:
                self.model, self._model_since = item.model, item.seq
        elif isinstance(item, log.Summary):
            self._open_window(item)
        elif item.on_surface:
            self._count(item, price, calibrate)
            self._follow(item)

    def _follow(self, message: log.Item) -> None:
        """Note what a message that has just been counted means for the window."""
        if not message.replaces:
            self._size_before_shrinking = self.used
        match message:
            case log.AssistantMessage() if not (self.said or self.compactions):
                self.spoke_at = message.time
            case log.ToolResult() if message.replaces:
                self.shrunk_at = message.seq
            case log.UserMessage() if message.replaces:
                self._finish_change(message)
            case log.UserMessage() if message.author == "hooks":
                self._note_sections(message)

    def _open_window(self, summary: log.Summary) -> None:
        self.compactions += 1
        self.window_start = summary.seq
        self.line = {}
        self.shrunk_at = max(self.shrunk_at, summary.seq)
        self.change = msgspec.structs.replace(
            self._next_change, tokens_before=self._size_before_shrinking, summariser=not summary.is_brief
        )
        self.expect_compaction()
        if not self.said.keys() - {"brief"}:
            self.spoke_at = summary.time - 1  # the outcome of this very compaction is still to be sent
        if summary.is_brief:
            self.said["brief"] = max(self.said.get("brief", -1), summary.seq)

    def _finish_change(self, summary: log.UserMessage) -> None:
        """Complete the record of a compaction, now that its summary stands in the place of the old messages."""
        self.change.tokens_after = self._size_before_shrinking = self.used
        if "sourceCommandId" in summary.details:
            self.change.why = "command"

    def _note_sections(self, message: log.UserMessage) -> None:
        self.spoke_at = message.time
        for kind, _, figures in own_sections(message):
            self.said[kind] = message.seq
            if kind == "reminder":
                self._reminder = message
            elif self.reminder and figures.get("threshold", 0) > (recorded_threshold(self.reminder) or 0):
                self._reminder = None
            if kind in ("budget", "reminder"):
                self.line = figures or self.line
