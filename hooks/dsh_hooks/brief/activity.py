"""What a session has done, read from its tool calls, so that a brief helps even when no note was written."""

import re
from collections import deque
from typing import Any, NamedTuple

from dsh_hooks.transcripts.events import Event
from dsh_hooks.transcripts.text import blocks_text, call_arguments, message_of, source_of

TYPES = ("tool/call", "tool/result", "tool/ptc-dispatch", "todo/write")
MAX_FILES, MAX_COMMANDS, MAX_TODOS = 200, 8, 100

_KEPT_CHARS = 300
_SHELLS = ("bash", "pwsh")
_FAILURE = re.compile(
    r"^\[(?:Command finished with )?(exit code:? -?[1-9]\d*|(?:(?:Command )?timed out|killed by)[^\]\n]{0,60})\]$",
    re.MULTILINE,
)


class Item(NamedTuple):
    seq: int
    text: str
    """A path, a command or a to-do, cut short if it is long."""
    state: str = ""
    """A to-do's status, or why a command failed."""


class Activity:
    def __init__(self) -> None:
        self.files: dict[str, Item] = {}
        """By path, the least recently changed first."""
        self.commands: deque[Item] = deque(maxlen=MAX_COMMANDS)
        self.todos: list[Item] = []
        self._calls: dict[object, tuple[int, object, object]] = {}

    def add(self, event: Event) -> None:
        data = event.data
        if event.type == "tool/call":
            self._calls[str(data.get("callId"))] = event.seq, data.get("name"), data.get("arguments")
        elif event.type == "tool/result":
            if call := self._calls.pop(str(source_of(event).get("callId") or data.get("callId")), None):
                self._settle(*call, message_of(event))
        elif event.type == "tool/ptc-dispatch":
            self._settle(event.seq, data.get("name"), data.get("arguments"), data)
        elif isinstance(todos := data.get("todos"), list):
            waiting = [todo for todo in todos if isinstance(todo, dict) and todo.get("status") != "completed"]
            self.todos = [Item(event.seq, _clip(todo.get("content")), _clip(todo.get("status"))) for todo in waiting]
            del self.todos[MAX_TODOS:]

    def _settle(self, seq: int, name: object, arguments: object, result: dict[str, Any]) -> None:
        if name not in (*_SHELLS, "write", "edit", "str_replace_editor"):
            return
        if not isinstance(given := call_arguments(arguments), dict):
            return
        failed = _is_error(result)
        if name in _SHELLS:
            marks = _FAILURE.findall(blocks_text(result.get("content"))[-1500:])
            self.commands.append(Item(seq, _clip(given.get("command")), marks[-1] if marks else "error" * failed))
        elif not failed and given.get("command") != "view":
            path = _clip(given.get("file_path") or given.get("path"))
            self.files.pop(path, None)
            self.files[path] = Item(seq, path)
            if len(self.files) > MAX_FILES:
                del self.files[next(iter(self.files))]


def _is_error(result: dict[str, Any]) -> bool:
    """Up to format v3 the flag is on a block round the result."""
    blocks = content if isinstance(content := result.get("content"), list) else []
    return any(isinstance(each, dict) and each.get("isError") for each in (result, *blocks))


def _clip(value: object) -> str:
    text = str(value or "")
    return text if len(text) <= _KEPT_CHARS else text[:_KEPT_CHARS] + "…"
