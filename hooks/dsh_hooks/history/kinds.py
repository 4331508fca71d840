"""What sort of text an event holds, and whether it only repeats something that stands elsewhere."""

from collections.abc import Iterable
from typing import NamedTuple

from dsh_realms import Refusal

PRODUCT = "dsh-hooks"
ROLES = {
    "user/message": "user",
    "assistant/message": "assistant",
    "tool/call": "tool",
    "tool/result": "tool",
    "tool/ptc-dispatch": "tool",
    "compaction/summary": "summary",
    "system/message": "system",
    "developer/message": "system",
}
"""The types of event that hold text. A `user/message` that no person wrote has the role `context`."""

_USUAL_PREFIXES = ("context_", "_dsh_external_dsh_context_budget_")
_ASKING_TOOLS = ("remaining", "history_search", "history_read")
_SAVING_TOOLS = ("notes", "new_window", "handoff")


class Kind(NamedTuple):
    type: str
    name: str = ""
    """The tool of a call or a result, or the source of a user message."""
    copy: bool = False
    """A pruned result, a checkpoint message, or a message or brief of ours."""

    @property
    def role(self) -> str:
        return "context" if self.type == "user/message" and self.name != "user" else ROLES[self.type]

    @property
    def tool(self) -> str:
        return self.name if self.role == "tool" else ""


class Originals:
    """Tells original text from echoes. Our tools' results quote the past, but a checkpoint passed to one is new."""

    def __init__(self, tool_prefix: str = _USUAL_PREFIXES[0]) -> None:
        prefixes = {tool_prefix, *_USUAL_PREFIXES}
        self._asking = {prefix + name for prefix in prefixes for name in _ASKING_TOOLS}
        self._saving = {prefix + name for prefix in prefixes for name in _SAVING_TOOLS}

    def __contains__(self, kind: Kind) -> bool:
        if kind.copy or kind.tool in self._asking:
            return False
        return kind.type != "tool/result" or kind.tool not in self._saving


def parse_types(given: str | None) -> frozenset[str]:
    """Event types or roles, separated by commas. None at all means every one."""
    names = frozenset((given or "").lower().replace("，", ",").replace(",", " ").split())
    known = [*dict.fromkeys(ROLES.values()), "context", *ROLES]
    if unknown := names.difference(known):
        raise Refusal(f"Unknown type {_listed(sorted(unknown))[:100]}. Choose from: {_listed(known)}.")
    return names


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)
