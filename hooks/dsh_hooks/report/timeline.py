"""Folds a transcript into its requests, its windows and what happened between them. No item is kept."""

from functools import partial

from dsh_hooks import transcripts as log
from dsh_hooks.formatting import clip, excerpt
from dsh_hooks.meter import Usage, estimate, own_sections
from dsh_hooks.report.records import Mark, MarkKind, SentRequest, Window
from dsh_hooks.report.spending import Spending
from dsh_hooks.report.threshold import LoggedThreshold

TYPES = Usage.TYPES | log.types_of(log.RequestContext, log.CompactionEnded, log.Titled, log.Reopened)

_IN_VIEW_PER_REPLY = 1000
"""`Usage` walks every message in view to take in the provider's count. In a log that never compacts that would take
hours, so with n times this many messages in view it gets the count of only every nth reply."""


class Timeline:
    """One session's context from its first request to its last."""

    def __init__(self, header: log.Header) -> None:
        self.usage = Usage(estimate)
        self.threshold = LoggedThreshold()
        self.spending = Spending()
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
        self._opens_with_brief = False
        self._counts_skipped = 0

    def add(self, item: log.Item) -> None:
        """Take in the next item."""
        self.time = item.time
        self.threshold.add(item)
        match item:
            case log.AssistantMessage(on_surface=True):
                self._take_reply(item)
            case log.RequestHeader():
                self._take_header(item)
            case log.Summary():
                self._opens_with_brief = item.is_brief
            case log.CompactionEnded() if item.error:
                self._mark("failure", item, excerpt(item.error))
            case log.CompactionEnded():
                self._open_window(item)
            case log.Titled():
                self.title = excerpt(item.title)
            case log.Reopened(inherited=True):
                self.inherited = len(self.requests)
            case log.ToolResult() if item.replaces:
                self.usage.add(item)
                self._mark("pruning", item)
            case log.UserMessage(on_surface=True):
                self._take_message(item)
            case log.Item(on_surface=True):
                self._count(item)

    def _take_header(self, header: log.RequestHeader) -> None:
        """Count the tool schemas, and the system prompt of an old format, if they have changed."""
        self.usage.add(header)
        if header.tools and header.tools != self._preamble.tools:
            names = ", ".join(str(tool.get("name")) for tool in header.tools if isinstance(tool, dict))
            self.spending.add("tool schemas", round(self.usage.tools), header.seq, partial(excerpt, names))
        if header.system and header.system != self._preamble.system:
            self.spending.add("system", estimate(header.system), header.seq, partial(excerpt, header.system))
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
        for section in own_sections(message):
            if section.kind == "reminder":
                self._mark("reminder", message, excerpt(section.text))
            elif section.kind == "new-window" and len(self.windows) > 1 and not self.windows[-1].requests:
                self._call_it_a_rollover()

    def _count(self, item: log.Item) -> None:
        self.usage.add(item)
        nodes = self.usage.nodes if item.replaces else self.usage.nodes[-1:]
        if node := next((node for node in nodes if node.seq == item.seq), None):
            source = f"{node.kind}: {clip(node.label, 64)}" if node.label else node.kind
            source = "summary" if item.replaces and node.kind == "context" else source
            self.spending.add(source, round(node.tokens), item.seq, partial(_about, item))

    def _open_window(self, end: log.CompactionEnded) -> None:
        last = self.windows[-1]
        last.last_seq = end.seq
        last.ended_by = "compaction"
        self.windows.append(Window(last.number + 1, end.seq + 1, end.seq + 1, end.time))
        self._mark("compaction", end)
        if self._opens_with_brief or self._asked_for_window:
            self._call_it_a_rollover()

    def _call_it_a_rollover(self) -> None:
        """Relabel the latest compaction, because somebody asked for it or a brief took the summary's place."""
        self.windows[-2].ended_by = "rollover"
        next(mark for mark in reversed(self.marks) if mark.seq == self.windows[-2].last_seq).kind = "rollover"

    def _mark(self, kind: MarkKind, item: log.Item, text: str = "") -> None:
        self.marks.append(Mark(kind, len(self.requests), item.time, item.seq, text))


def _about(item: log.Item) -> str:
    """Describe an item in one line. A result begins with its call, which says more than its first words do."""
    if isinstance(item, log.ToolResult) and item.call:
        return f"{excerpt(item.call.text.removeprefix(item.name), 80)} → {excerpt(item.text, 80)}".lstrip()
    calls = item.calls if isinstance(item, log.AssistantMessage) else ()
    return excerpt(" ".join([item.text, *(call.text for call in calls)]))
