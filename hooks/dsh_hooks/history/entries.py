"""An event or a note as search and reading give it: its kind, its text, and a hit in it."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from dsh_base import Refusal
from dsh_hooks.history import texts
from dsh_hooks.history.spills import Spill, Spills
from dsh_hooks.notebook import split_handoffs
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

TEXT_TYPES = types_of(SystemMessage, AssistantMessage, ToolResult, Summary) | {"user/message"}
"""The types of event that hold text."""
ROLES = ("user", "assistant", "tool", "summary", "system", "context", "parent", "handoff", "note")

_USUAL_PREFIXES = ("context_", "_dsh_external_dsh_context_budget_")
_ASKING_TOOLS = ("remaining", "history_search", "history_read")
_SAVING_TOOLS = ("notes", "new_window", "handoff")
_CODE_TOOL = "run_code"
_MAX_NAME = 200

State = Literal["current", "shadowed", "log-only", "withdrawn"]
"""Whether the model sees an event now, saw it before a compaction or pruning, or sees only a copy of it.

An event is "withdrawn" if the user took it back.
"""

Span = tuple[int, int]
"""The start and end of a part of a text, in characters."""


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


def text_of(item: Item, kind: Kind, spills: Spills) -> tuple[str, Spill | None]:
    """Return an item's text, and for a result that DSH had cut, what became of the files with the whole of it.

    The user's answers to a question are given without the JSON round them.
    """
    if kind.role == "user" and isinstance(item, ToolResult | UserMessage) and (answers := item.answers):
        return "\n".join(answer.text for answer in answers), None
    if not isinstance(item, ToolResult) or kind.copy:
        return item.text, None
    output, spill = spills.restore(item.output)
    return f"{item.call.text}\n{output}" if type(item) is NestedResult and item.call else output, spill


def reasoning_in(item: Item) -> tuple[Span, ...]:
    """Find the parts of a reply's text that the model only thought."""
    if not (isinstance(item, AssistantMessage) and isinstance(item.content, list) and item.reasoning):
        return ()
    spans = []
    start = 0
    for block in item.content:
        alone = structs.replace(item, content=[block])
        if size := len(alone.text):
            if alone.reasoning:
                spans.append((start, start + size))
            start += size + 1
    return tuple(spans)


class NoteLabel(NamedTuple):
    """Which note an entry is. `number` is the one that the `notes` tool and command show."""

    number: int
    source: str
    tag: str


class Entry(Struct, frozen=True):
    """An event's text with what is known about the event, or a note's text with its label."""

    seq: int
    """For a note, -1."""
    kind: Kind
    window: int
    state: State
    time: int
    text: str
    reasoning: tuple[Span, ...] = ()
    """The parts of the whole text that the model thought and did not say."""
    spill: Spill | None = None
    note: NoteLabel | None = None

    def cut(self, start: int, end: int) -> "Entry":
        """Return the same entry with only a part of its text."""
        return structs.replace(self, text=self.text[start:end])


class Hit(Struct, frozen=True):
    """A match in one event or note. `entry.text` is the snippet, which starts at `offset` of the whole text."""

    session_id: str
    entry: Entry
    offset: int
    length: int
    """The length of the whole text."""
    match: Span
    """Within the snippet. It is empty for a ranked hit that was found by the words of its neighbours."""
    cursor: str
    """Gives the hits after this one. Appending to the transcript does not move it."""
    ranked: bool = False

    def parts(self) -> tuple[str, str, str]:
        """Split the snippet into what is before, in and after the match, with an ellipsis where the text goes on."""
        text = self.entry.text
        start, end = self.match
        more = self.offset + len(text) < self.length
        return ("…" if self.offset else "") + text[:start], text[start:end], text[end:] + ("…" if more else "")


class Found(Struct):
    """One page of hits: the exact ones, then the ranked ones."""

    hits: list[Hit] = []
    exact: int = 0
    """How many exact hits there are on all pages."""
    ranked: int = 0
    remaining: int = 0
    """How many hits of either sort come after this page."""
    warnings: list[str] = []

    @property
    def total(self) -> int:
        """How many hits there are on all pages."""
        return self.exact + self.ranked

    @property
    def cursor(self) -> str | None:
        """The cursor for the next page, if there is one."""
        return self.hits[-1].cursor if self.remaining else None
