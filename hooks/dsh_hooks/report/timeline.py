"""Folds a transcript into its requests, its windows and what happened between them. No item is kept."""

from collections.abc import Callable

from dsh_hooks import transcripts as log
from dsh_hooks.formatting import clip, excerpt
from dsh_hooks.measure import Usage, estimate, own_sections
from dsh_hooks.report.files import Files, command_of
from dsh_hooks.report.records import Kept, LargeItem, Mark, MarkKind, SentRequest, Window
from dsh_hooks.report.spending import Spending
from dsh_hooks.report.threshold import LoggedThreshold

TYPES = Usage.TYPES | log.types_of(log.RequestContext, log.CompactionEnded, log.Titled, log.Reopened, log.FolderChanged)

WINDOWS_WITH_TEXT = 50
_KEPT_CHARS = 20_000

_IN_VIEW_PER_REPLY = 1000
"""`Usage` walks every message in view to take in the provider's count. In a log that never compacts that would take
hours, so with n times this many messages in view it gets the count of only every nth reply."""


class Timeline:
    """One session's context from its first request to its last."""

    def __init__(self, header: log.Header) -> None:
        self.usage = Usage(estimate)
        self.threshold = LoggedThreshold()
        self.spending = Spending()
        self.files = Files(header.cwd)
        self.requests: list[SentRequest] = []
        self.marks: list[Mark] = []
        self.windows = [Window(1, 0, 0, header.created_at)]
        self.title = ""
        self.time = header.created_at
        self.inherited = 0
        """How many of a fork's requests are its parent's."""
        self._seed_length = header.seed_length
        self._preamble = log.RequestHeader(0, 0, False, None, "", 0, [], "")
        self._asked_for_window = False
        self._kept = Kept(0, False, [])
        self._large_reply: tuple[LargeItem, log.ToolCall] | None = None
        self._counts_skipped = 0

    def add(self, item: log.Item) -> None:
        """Take in the next item."""
        self.time = item.time
        match item:
            case log.AssistantMessage() if item.on_surface:
                self._take_reply(item)
            case log.ToolResult() if item.replaces:
                self.usage.add(item)
                self._mark("pruning", item)
            case log.ToolResult() | log.SystemMessage() if item.on_surface:
                self._count(item)
            case log.UserMessage() if item.on_surface:
                self._take_message(item)
            case log.RequestHeader():
                self._take_header(item)
            case log.RequestContext():
                self.threshold.add(item)
            case log.Summary():
                self._kept = Kept(item.seq, item.is_brief, [clip(item.text, _KEPT_CHARS)])
            case log.FolderChanged():
                self.files.folder = item.path
            case log.CompactionEnded() if item.error:
                self._mark("failure", item, excerpt(item.error))
            case log.CompactionEnded():
                self._open_window(item)
            case log.Titled():
                self.title = excerpt(item.title)
            case log.Reopened(inherited=True):
                self.inherited = len(self.requests)

    def _take_header(self, header: log.RequestHeader) -> None:
        """Count the tool schemas, and the system prompt of an old format, if they have changed."""
        self.usage.add(header)
        self.threshold.add(header)
        if header.tools and header.tools != self._preamble.tools:
            names = ", ".join(str(tool.get("name")) for tool in header.tools if isinstance(tool, dict))
            if large := self.spending.add("tool schemas", round(self.usage.tools), header.seq):
                large.about = excerpt(names)
        is_new = header.system and header.system != self._preamble.system
        if is_new and (large := self.spending.add("system", estimate(header.system), header.seq)):
            large.about = excerpt(header.system)
        self._preamble = header

    def _take_reply(self, reply: log.AssistantMessage) -> None:
        prompt, cached, output, _ = reply.tokens
        tokens = prompt or self.usage.used
        threshold = self.threshold.for_next_request()
        self.requests.append(
            SentRequest(reply.seq, reply.time, tokens, cached, output, not prompt, threshold, self.threshold.inferred)
        )
        window = self.windows[-1]
        window.requests += 1
        window.opened_at = window.opened_at or tokens
        window.peak = max(window.peak, tokens)
        if reply.seq < self._seed_length:
            self.inherited = len(self.requests)
        self._asked_for_window = any(call.name.endswith("new_window") for call in reply.calls)
        self._counts_skipped += 1
        if self._counts_skipped * _IN_VIEW_PER_REPLY >= len(self.usage.nodes):
            self._counts_skipped = 0
        else:
            reply.usage = {"outputTokens": output}
        self._count(reply)

    def _take_message(self, message: log.UserMessage) -> None:
        self._count(message)
        self.threshold.add(message)
        for section in own_sections(message):
            if section.kind == "reminder":
                self._mark("reminder", message, excerpt(section.text))
            elif section.kind == "new-window" and len(self.windows) > 1 and not self.windows[-1].requests:
                self._call_it_a_rollover()
            elif section.kind == "brief" and not self.windows[-1].requests:
                self._kept.texts.append(clip(section.text, _KEPT_CHARS))

    def _count(self, item: log.Item) -> None:
        self.usage.add(item)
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

    def _open_window(self, end: log.CompactionEnded) -> None:
        last = self.windows[-1]
        last.last_seq = end.seq
        last.ended_by = "compaction"
        kept = self._kept
        stayed = [node.tokens for node in self.usage.nodes if node.seq < kept.seq and node.kind != "system"]
        kept.messages = len(stayed)
        kept.message_tokens = round(sum(stayed))
        self.windows.append(Window(last.number + 1, end.seq + 1, end.seq + 1, end.time, kept=kept))
        if len(self.windows) > WINDOWS_WITH_TEXT and (old := self.windows[-WINDOWS_WITH_TEXT - 1].kept):
            old.texts = []
        self._mark("compaction", end)
        if kept.is_brief or self._asked_for_window:
            self._call_it_a_rollover()

    def _call_it_a_rollover(self) -> None:
        """Relabel the latest compaction, because somebody asked for it or a brief took the summary's place."""
        self.windows[-2].ended_by = "rollover"
        next(mark for mark in reversed(self.marks) if mark.seq == self.windows[-2].last_seq).kind = "rollover"

    def _mark(self, kind: MarkKind, item: log.Item, text: str = "") -> None:
        self.marks.append(Mark(kind, len(self.requests), item.time, item.seq, text))


def read_timeline(reader: log.LogReader, progress: Callable[[int], None] = lambda position: None) -> Timeline:
    """Read a whole transcript. `progress` is told now and then how many of its bytes are done."""
    timeline = Timeline(reader.header)
    for number, item in enumerate(reader.read_items(TYPES)):
        timeline.add(item)
        if number % 1000 == 0:
            progress(reader.position)
    timeline.windows[-1].last_seq = max(reader.last_seq, timeline.windows[-1].first_seq)
    return timeline


def _length(call: log.ToolCall) -> int:
    return len(str(call.given))


def _about(item: log.Item) -> str:
    """Describe an item in one line. A result begins with its call, which says more than its first words do."""
    if isinstance(item, log.ToolResult) and item.call:
        return f"{excerpt(item.call.text.removeprefix(item.name), 80)} → {excerpt(item.text, 80)}".lstrip()
    calls = item.calls if isinstance(item, log.AssistantMessage) else ()
    return excerpt(" ".join([item.text, *(call.text for call in calls)]))
