"""Finds what a real session logged and our table of meanings lacks."""

import re

from dsh_hooks.transcripts import SHELLS, Interpreter, Record, ToolResult, UserMessage
from dsh_hooks.transcripts.meanings import ENDINGS, EVENTS, SOURCES

_CLOSING_MARK = re.compile(r"\[(?:exit|timed|killed|stopped|shell|still|sandbox|Command)\b.*\]")


def unknown_in(events):
    """The types of event, sources of a message and endings of a command among `events` that have no meaning."""
    interpreter = Interpreter()
    unknown = {event["type"] for event in events} - set(EVENTS)
    for event in events:
        item = interpreter.read(Record(event["type"], event["seq"], data=event.get("data", {})))
        if isinstance(item, UserMessage) and item.source not in SOURCES:
            unknown.add(item.source)
        elif isinstance(item, ToolResult) and item.name in SHELLS:
            last = item.output.rstrip().rpartition("\n")[2]
            if _CLOSING_MARK.fullmatch(last) and not any(re.fullmatch(mark, last) for mark in ENDINGS):
                unknown.add(last)
    return unknown
