"""What a session has done, read from its tool calls, so that a brief helps even when no note was written."""

import re
from collections import deque
from typing import NamedTuple

from dsh_hooks import transcripts
from dsh_hooks.formatting import clip
from dsh_hooks.transcripts import TodoList, ToolResult, types_of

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
    """A fold of the files changed, the last commands and the open to-dos."""

    TYPES = types_of(ToolResult, TodoList)

    def __init__(self) -> None:
        self.files: dict[str, Item] = {}
        """By path, the least recently changed first."""
        self.commands: deque[Item] = deque(maxlen=MAX_COMMANDS)
        self.todos: list[Item] = []

    def add(self, item: transcripts.Item) -> None:
        """Take in the next item."""
        if isinstance(item, TodoList):
            todos = [each for each in item.todos if each.status != "completed"][:MAX_TODOS]
            self.todos = [Item(item.seq, clip(each.text, _KEPT_CHARS), each.status) for each in todos]
        elif isinstance(item, ToolResult) and (call := item.call):
            if call.name in _SHELLS:
                marks = _FAILURE.findall(item.output[-1500:])
                command = clip(str(call.arguments.get("command")), _KEPT_CHARS)
                self.commands.append(Item(call.seq, command, marks[-1] if marks else "error" * item.failed))
            elif (
                call.name in ("write", "edit", "str_replace_editor")
                and not item.failed
                and (given := call.arguments).get("command") != "view"
            ):
                path = clip(str(given.get("file_path") or given.get("path")), _KEPT_CHARS)
                self.files.pop(path, None)
                self.files[path] = Item(call.seq, path)
                if len(self.files) > MAX_FILES:
                    del self.files[next(iter(self.files))]
