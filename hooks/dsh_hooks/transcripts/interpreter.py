"""Turns the records of one session into typed items. Every reader of a log goes through here, so they all agree."""

from msgspec import Struct

from dsh_base import SessionEvent
from dsh_hooks.transcripts.items import Delegated, Item
from dsh_hooks.transcripts.meanings import EVENTS, SOURCES
from dsh_hooks.transcripts.messages import AssistantMessage, ToolCall, ToolResult, UserMessage
from dsh_hooks.transcripts.records import Record


class Interpreter(Struct):
    """Reads one session's records in order. It is a struct so that an index can store it and go on later."""

    calls: dict[str, ToolCall] = {}
    """The calls of the latest reply, by id, to which the next results belong."""
    awaits_parent: bool = False
    """Whether the session is a subagent whose prompt has not come yet."""

    def read(self, record: Record | SessionEvent) -> Item | None:
        """Return what a stored or live event says, or None if we pass over its type."""
        if (kind := EVENTS.get(record.type)) is None:
            return None
        item = kind(record.seq, record.time, record.on_surface, record.replaces, *kind.fields_in(record.data))
        if type(item) is AssistantMessage:
            self.calls = {call.id: call for call in item.calls}
        elif type(item) is ToolCall:
            self.calls[item.id] = item
        elif type(item) is ToolResult:
            item.call = self.calls.pop(item.call_id, None)
        elif type(item) is UserMessage:
            item.author = SOURCES.get(item.source, "context")
            # A person who writes to a subagent does so through the web UI, which gives the message an `rpcId`.
            if self.awaits_parent and item.source == "user" and "rpcId" not in item.details:
                item.author = "parent"
                self.awaits_parent = False
        elif type(item) is Delegated:
            self.awaits_parent = True
        return item
