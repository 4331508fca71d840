"""Folds a transcript into what filled its requests and what happened between them. No item is kept."""

from collections.abc import Callable
from typing import ClassVar, Literal

import msgspec

from dsh_hooks import transcripts as log
from dsh_hooks.formatting import clip, excerpt
from dsh_hooks.measure import RequestLog, estimate
from dsh_hooks.report.spending import Files, LargeItem, Spending, command_of
from dsh_hooks.transcripts import Window, own_sections

WINDOWS_WITH_TEXT = 50
_KEPT_CHARS = 20_000

MarkKind = Literal["rollover", "compaction", "failure", "pruning", "reminder", "note"]


class ChartMark(msgspec.Struct, gc=False):
    """Something that happened between two requests, as the chart marks it."""

    kind: MarkKind
    before: int
    """The index of the next request."""
    time: int
    seq: int | None = None
    text: str = ""


class Kept(msgspec.Struct, gc=False):
    """What a window began with, of all that came before it."""

    texts: list[str]
    """The summary and the brief."""
    messages: int = 0
    """How many earlier messages stayed in view as they were."""
    message_tokens: int = 0


class Timeline(RequestLog):
    """One session's context from its first request to its last."""

    TYPES: ClassVar[frozenset[str]] = RequestLog.TYPES | log.types_of(log.Titled, log.FolderChanged)

    def __init__(self, header: log.Header) -> None:
        super().__init__()
        self.window_log.windows[0].time = header.created_at
        self.spending = Spending()
        self.files = Files(header.cwd)
        self.marks: list[ChartMark] = []
        """Those of new windows are not among them, but follow from `window_log`."""
        self.kept: dict[int, Kept] = {}
        """By the number of a window."""
        self.last_seq = -1
        self.title = ""
        self.time = header.created_at
        self._summary = ""
        self._large_reply: tuple[LargeItem, log.ToolCall] | None = None

    def add(self, item: log.Item) -> None:
        """Take in the next item."""
        self.time = item.time
        earlier_header = self.header
        super().add(item)
        match item:
            case log.ToolResult() if item.replaces:
                self._mark("pruning", item)
            case log.AssistantMessage() | log.ToolResult() | log.SystemMessage() if item.on_surface:
                self._count(item)
            case log.UserMessage() if item.on_surface:
                self._count(item)
                self._take_sections(item)
            case log.RequestHeader():
                self._count_header(item, earlier_header)
            case log.Summary():
                self._summary = clip(item.text, _KEPT_CHARS)
            case log.FolderChanged():
                self.files.folder = item.path
            case log.CompactionEnded() if item.error:
                self._mark("failure", item, excerpt(item.error))
            case log.CompactionEnded():
                self._note_what_is_kept(self.window_log.windows[-1])
            case log.Titled():
                self.title = excerpt(item.title)

    def _count_header(self, header: log.RequestHeader, earlier: log.RequestHeader) -> None:
        """Count the tool schemas, and the system prompt of an old format, if they have changed."""
        if header.tools and header.tools != earlier.tools:
            names = ", ".join(str(tool.get("name")) for tool in header.tools if isinstance(tool, dict))
            if large := self.spending.add("tool schemas", round(self.usage.tools), header.seq):
                large.about = excerpt(names)
        is_new = header.system and header.system != earlier.system
        if is_new and (large := self.spending.add("system", estimate(header.system), header.seq)):
            large.about = excerpt(header.system)

    def _take_sections(self, message: log.UserMessage) -> None:
        for section in own_sections(message):
            if section.kind == "reminder":
                self._mark("reminder", message, excerpt(section.text))
            elif section.kind == "brief" and (window := self.window_log.windows[-1]).brief_seq == message.seq:
                self.kept[window.number].texts.append(clip(section.text, _KEPT_CHARS))

    def _count(self, item: log.Item) -> None:
        nodes = self.usage.nodes
        node = next(each for each in nodes if each.seq == item.seq) if item.replaces else nodes[-1]
        source = f"{node.kind}: {clip(node.label, 64)}" if node.label else node.kind
        source = "summary" if item.replaces and node.kind == "context" else source
        large = self.spending.add(source, round(node.tokens), item.seq)
        if large:
            large.about = _about(item)
        if isinstance(item, log.ToolResult):
            self._take_result(item, round(node.tokens), large)
        elif isinstance(item, log.AssistantMessage):
            self._large_reply = (large, max(item.calls, key=_length)) if large and item.calls else None

    def _take_result(self, result: log.ToolResult, tokens: int, large: LargeItem | None) -> None:
        """Name the file or command of a large result. A reply that is large for its call gets that call's."""
        file = self.files.add(result, tokens)
        named = [large] if large else []
        if self._large_reply and self._large_reply[1].id == result.call_id:
            reply, call = self._large_reply
            named += [reply] if _length(call) > reply.tokens else []
        for item in named:
            item.file = file
            item.command = (command := command_of(result)) and clip(command, 1000)

    def _note_what_is_kept(self, window: Window) -> None:
        earlier = (node for node in self.usage.nodes if node.seq < (window.summary_seq or 0))
        stayed = [node.tokens for node in earlier if node.kind != "system"]
        self.kept[window.number] = Kept([self._summary] if self._summary else [], len(stayed), round(sum(stayed)))
        self._summary = ""
        self.kept.pop(window.number - WINDOWS_WITH_TEXT, None)

    def _mark(self, kind: MarkKind, item: log.Item, text: str = "") -> None:
        self.marks.append(ChartMark(kind, len(self.requests), item.time, item.seq, text))


def read_timeline(reader: log.LogReader, progress: Callable[[int], None] = lambda position: None) -> Timeline:
    """Read a whole transcript. `progress` is told now and then how many of its bytes are done."""
    timeline = Timeline(reader.header)
    for number, item in enumerate(reader.read_items(Timeline.TYPES)):
        timeline.add(item)
        if number % 1000 == 0:
            progress(reader.position)
    timeline.last_seq = reader.last_seq
    return timeline


def _length(call: log.ToolCall) -> int:
    return len(str(call.given))


def _about(item: log.Item) -> str:
    """Describe an item in one line. A result begins with its call, which says more than its first words do."""
    if isinstance(item, log.ToolResult) and item.call:
        return f"{excerpt(item.call.text.removeprefix(item.name), 80)} → {excerpt(item.text, 80)}".lstrip()
    calls = item.calls if isinstance(item, log.AssistantMessage) else ()
    return excerpt(" ".join([item.text, *(call.text for call in calls)]))
