"""What sort of text an event holds, and whether it only repeats something that stands elsewhere."""

import re
from typing import NamedTuple

from dsh_hooks.history import texts
from dsh_hooks.notes import split_handoffs
from dsh_hooks.transcripts import (
    AssistantMessage,
    Item,
    NestedResult,
    Summary,
    SystemMessage,
    ToolCall,
    ToolResult,
    UserMessage,
    types_of,
)
from dsh_realms import Refusal

TEXT_TYPES = types_of(SystemMessage, AssistantMessage, ToolResult, Summary) | {"user/message"}
"""The types of event that hold text."""
ROLES = ("user", "assistant", "tool", "summary", "system", "context", "parent", "handoff", "note")

_USUAL_PREFIXES = ("context_", "_dsh_external_dsh_context_budget_")
_ASKING_TOOLS = ("remaining", "history_search", "history_read")
_SAVING_TOOLS = ("notes", "new_window", "handoff")
_CODE_TOOL = "run_code"
_MAX_NAME = 200


class Kind(NamedTuple):
    """What a reader is told about an event beside its text, and what `types` selects by."""

    type: str
    role: str
    """Whose words they are: one of `ROLES`. Only a person's have the role "user"."""
    tool: str = ""
    copy: bool = False
    """Whether it repeats other text, as a pruned result, a brief or the reply to a search does."""

    @property
    def label(self) -> str:
        """A few words on one line, such as "user" or "tool/result bash"."""
        return " ".join([self.type if self.role == "tool" else self.role, *self.tool[:64].split()])

    def is_among(self, wanted: frozenset[str]) -> bool:
        """Tell whether the result of `parse_types` asks for this kind."""
        return not wanted or self.type in wanted or self.role in wanted


NOTE = Kind("note", "note")


class Classifier:
    """Gives each item its kind. It knows our own tools by the configured prefix and the usual ones."""

    def __init__(self, tool_prefix: str) -> None:
        self.tool_prefix = tool_prefix
        prefixes = {tool_prefix, *_USUAL_PREFIXES}
        self._asking = {prefix + name for prefix in prefixes for name in _ASKING_TOOLS}
        self._ours = self._asking | {prefix + name for prefix in prefixes for name in _SAVING_TOOLS}
        self._notes = {f"{prefix}notes" for prefix in prefixes}
        searching = "|".join(re.escape(name) for name in sorted(self._asking) if "history_" in name)
        self._code_that_searches = re.compile(searching)
        self._code_that_quotes = re.compile("|".join([searching, *map(re.escape, sorted(self._notes))]))

    def kind_of(self, item: Item, type: str) -> Kind:
        """Classify an item that holds text."""
        if isinstance(item, AssistantMessage):
            return Kind(type, "assistant")
        if isinstance(item, ToolCall):
            echo = item.name in self._asking or _is_code(item, self._code_that_searches)
            return Kind(type, "tool", item.name[:_MAX_NAME], echo)
        if isinstance(item, ToolResult):
            role = "user" if item.answers else "tool"
            return Kind(type, role, item.name[:_MAX_NAME], bool(item.replaces) or self._is_echo(item))
        if isinstance(item, UserMessage):
            return Kind(type, _role_of(item), copy=item.author in ("hooks", "summary"))
        return Kind(type, "summary", copy=item.is_brief) if isinstance(item, Summary) else Kind(type, "system")

    def _is_echo(self, result: ToolResult) -> bool:
        """Tell whether a result only quotes the past, as those of our tools do, and of code that calls them.

        A call made from code is logged as one event with its result. One that saves a checkpoint is thus no echo.
        """
        if (call := result.call) is None:
            return False
        if isinstance(result, NestedResult):
            return call.name in self._asking or (call.name in self._notes and call.arguments.get("action") == "read")
        return call.name in self._ours or _is_code(call, self._code_that_quotes)


def _is_code(call: ToolCall, naming: re.Pattern[str]) -> bool:
    """Tell whether a call runs code that names certain tools. The code's other calls are logged on their own."""
    return call.name == _CODE_TOOL and naming.search(str(call.given)) is not None


def _role_of(message: UserMessage) -> str:
    """Say whose words a message holds. One that is nothing but a pasted handoff was written by a model."""
    if message.author != "user":
        return "parent" if message.author == "parent" else "context"
    handoffs, own_words = split_handoffs(message.text)
    return "handoff" if handoffs and not own_words else "user"


def parse_types(given: str | None) -> frozenset[str]:
    """Parse event types or roles, separated by commas. None at all means every one."""
    names = frozenset((given or "").lower().replace("，", ",").replace(",", " ").split())
    known = [*ROLES, *sorted(TEXT_TYPES)]
    if unknown := names.difference(known):
        raise Refusal(texts.UNKNOWN_TYPE.fill(given=", ".join(sorted(unknown))[:100], known=", ".join(known)))
    return names
