"""What sort of text an event holds, and whether it only repeats something that stands elsewhere."""

from typing import NamedTuple

from dsh_hooks.history import texts
from dsh_hooks.transcripts import (
    AssistantMessage,
    Item,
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
ROLES = ("user", "assistant", "tool", "summary", "system", "context", "parent")

_USUAL_PREFIXES = ("context_", "_dsh_external_dsh_context_budget_")
_ASKING_TOOLS = ("remaining", "history_search", "history_read")
_SAVING_TOOLS = ("notes", "new_window", "handoff")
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


class Classifier:
    """Gives each item its kind. It knows our own tools by the configured prefix and the usual ones."""

    def __init__(self, tool_prefix: str) -> None:
        self.tool_prefix = tool_prefix
        prefixes = {tool_prefix, *_USUAL_PREFIXES}
        self._asking = {prefix + name for prefix in prefixes for name in _ASKING_TOOLS}
        self._ours = self._asking | {prefix + name for prefix in prefixes for name in _SAVING_TOOLS}

    def kind_of(self, item: Item, type: str) -> Kind:
        """Classify an item that holds text. Our tools' results quote the past, but a checkpoint given to one is new."""
        match item:
            case AssistantMessage():
                return Kind(type, "assistant")
            case ToolCall():
                return Kind(type, "tool", item.name[:_MAX_NAME], item.name in self._asking)
            case ToolResult():
                echo = item.name in (self._ours if type == "tool/result" else self._asking)
                return Kind(
                    type, "user" if item.answers else "tool", item.name[:_MAX_NAME], echo or bool(item.replaces)
                )
            case UserMessage():
                role = item.author if item.author in ("user", "parent") else "context"
                return Kind(type, role, copy=item.author in ("hooks", "summary"))
            case Summary():
                return Kind(type, "summary", copy=item.is_brief)
        return Kind(type, "system")


def text_of(item: Item, kind: Kind) -> str:
    """Return the text to search and show. The user's answers to a question are given without the JSON round them."""
    if kind.role == "user" and isinstance(item, ToolResult | UserMessage) and (answers := item.answers):
        return "\n".join(answer.text for answer in answers)
    return item.text


def parse_types(given: str | None) -> frozenset[str]:
    """Parse event types or roles, separated by commas. None at all means every one."""
    names = frozenset((given or "").lower().replace("，", ",").replace(",", " ").split())
    known = [*ROLES, *sorted(TEXT_TYPES)]
    if unknown := names.difference(known):
        raise Refusal(texts.UNKNOWN_TYPE.fill(given=", ".join(sorted(unknown))[:100], known=", ".join(known)))
    return names
