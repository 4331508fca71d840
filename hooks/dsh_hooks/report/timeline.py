"""Fold a transcript into its requests, its windows and what happened between them. No event is kept."""

from functools import partial
from typing import Any

from dsh_hooks.formatting import excerpt
from dsh_hooks.meter.stored import live_event
from dsh_hooks.meter.tokens import estimate
from dsh_hooks.meter.usage import LOGGED_TYPES, Node, Usage, usage_of
from dsh_hooks.report.consumers import Consumers, source_name
from dsh_hooks.report.records import Mark, MarkKind, Request, Window
from dsh_hooks.report.threshold import LoggedThreshold
from dsh_hooks.transcripts.log import Event, Header
from dsh_hooks.transcripts.text import call_text, event_text, message_of, source_of
from dsh_realms import ORIGIN

TYPES = frozenset({*LOGGED_TYPES, "request/context", "compaction/end", "session/title", "session/end-seed"})

_IN_VIEW_PER_REPLY = 1000
"""A usage walks every message in view to take in a reply's usage. In a log that never compacts that would take hours,
so with n times this many in view it gets the usage of every nth reply."""


class Timeline:
    def __init__(self, header: Header) -> None:
        self.usage, self.threshold, self.consumers = Usage(estimate), LoggedThreshold(), Consumers()
        self.requests: list[Request] = []
        self.marks: list[Mark] = []
        self.windows = [Window(1, 0, 0, header.created_at)]
        self.title = ""
        self.time = header.created_at
        self.inherited = 0
        """How many of a fork's requests are its parent's."""
        self._header = header
        self._calls: dict[str, dict[str, Any]] = {}
        self._preamble: dict[str, object] = {}
        self._ready_summary = False
        self._unheeded = 0

    def add(self, event: Event) -> None:
        data, self.time = event.data, event.time
        match event.type:
            case "assistant/message" if event.on_surface:
                self._take_reply(event)
            case "request/header":
                self._take_header(event)
            case "request/context":
                self.threshold.take_context(data)
            case "compaction/summary":
                self._ready_summary = data.get("provider") == ORIGIN
            case "compaction/end" if data.get("error"):
                self._mark("failure", event, excerpt(str(data["error"])))
            case "compaction/end":
                self._open_window(event)
            case "session/title":
                self.title = excerpt(str(data.get("title") or ""))
            case "session/end-seed" if data.get("inherited"):
                self.inherited = len(self.requests)
            case _ if event.on_surface:
                self._take_message(event)

    def _take_header(self, event: Event) -> None:
        """Up to v2 the system prompt is here, and not a message."""
        header = _table(event.data.get("header"))
        self.threshold.take_header(_table(header.get("config")))
        self.usage.add(live_event("", event))
        tools, system = header.get("tools"), header.get("system")
        if isinstance(tools, list) and tools and tools != self._preamble.get("tools"):
            names = ", ".join(str(_table(tool).get("name")) for tool in tools)
            self.consumers.add("tool schemas", round(self.usage.tools), event.seq, partial(excerpt, names))
        if isinstance(system, str) and system != self._preamble.get("system"):
            self.consumers.add("system", estimate(system), event.seq, partial(excerpt, system))
        self._preamble = {"tools": tools, "system": system}

    def _take_reply(self, event: Event) -> None:
        prompt, output = usage_of(event.data)
        cached = _table(event.data.get("usage")).get("cacheReadTokens")
        cached = max(cached, 0) if prompt and type(cached) is int else None
        tokens, point = prompt or self.usage.used, self.threshold.settle()
        request = Request(event.seq, event.time, tokens, cached, output, not prompt, point, self.threshold.inferred)
        self.requests.append(request)
        window = self.windows[-1]
        window.requests += 1
        window.opened_at, window.peak = window.opened_at or tokens, max(window.peak, tokens)
        if event.seq < self._header.seed_length:
            self.inherited = len(self.requests)

        blocks = message_of(event).get("content")
        calls = (each for each in map(_table, _list(blocks)) if each.get("type") == "tool-call")
        self._calls = {str(call.get("id")): call for call in calls}
        self._unheeded += 1
        if self._unheeded * _IN_VIEW_PER_REPLY >= len(self.usage.nodes):
            self._unheeded = 0
        else:
            event.data["usage"] = {"outputTokens": output}
        self._count(event)

    def _take_message(self, event: Event) -> None:
        if event.type == "tool/result" and event.replaces:
            self.usage.add(live_event("", event))
            self._mark("pruning", event)
            return
        self._count(event)
        source = source_of(event)
        if event.type == "user/message" and ORIGIN in (source.get("kind"), source.get("plugin")):
            for section in map(_table, _list(source.get("sections"))):
                self._take_section(section.get("name"), str(section.get("text", "")), event)

    def _take_section(self, name: object, text: str, event: Event) -> None:
        if name in ("budget", "reminder"):
            self.threshold.take_budget_line(text)
        if name == "reminder":
            self._mark("reminder", event, excerpt(text))
        elif name == "new-window" and len(self.windows) > 1 and not self.windows[-1].requests:
            self._call_it_a_rollover()

    def _count(self, event: Event) -> None:
        self.usage.add(live_event("", event))
        nodes = self.usage.nodes if event.replaces else self.usage.nodes[-1:]
        if node := next((node for node in nodes if node.seq == event.seq), None):
            source = "summary" if event.replaces and node.kind == "context" else source_name(node)
            self.consumers.add(source, round(node.tokens), event.seq, partial(self._about, event, node))

    def _about(self, event: Event, node: Node) -> str:
        """The call that asked for a result says more about it than its first line does."""
        text = event_text(event)
        if node.kind == "tool" and (call := self._calls.get(str(source_of(event).get("callId")))):
            return f"{excerpt(call_text('', call.get('arguments')), 80)} → {excerpt(text, 80)}".lstrip()
        calls = self._calls.values() if node.kind == "assistant" else ()
        return excerpt(" ".join([text, *(call_text(call.get("name"), call.get("arguments")) for call in calls)]))

    def _open_window(self, event: Event) -> None:
        last = self.windows[-1]
        last.last_seq, last.ended_by = event.seq, "compaction"
        self.windows.append(Window(last.number + 1, event.seq + 1, event.seq + 1, event.time))
        self._mark("compaction", event)
        if self._ready_summary or any(str(call.get("name")).endswith("new_window") for call in self._calls.values()):
            self._call_it_a_rollover()

    def _call_it_a_rollover(self) -> None:
        """The latest compaction was asked for, or carried a brief."""
        self.windows[-2].ended_by = "rollover"
        next(mark for mark in reversed(self.marks) if mark.seq == self.windows[-2].last_seq).kind = "rollover"

    def _mark(self, kind: MarkKind, event: Event, text: str = "") -> None:
        self.marks.append(Mark(kind, len(self.requests), event.time, event.seq, text))


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []
