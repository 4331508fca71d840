"""The base of all typed items, and those that mark a change in a session. `messages` has those that hold words.

Items are the same for every format of the log. A record can have any shape in a damaged or foreign file, so a field
of the wrong type is read as empty.
"""

from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

T = TypeVar("T")
Data = dict[str, Any]


def typed(table: Data, key: str, kind: type[T]) -> T:
    """Return a table's value if it has that type, and else the type's empty value."""
    value = table.get(key)
    return value if type(value) is kind else kind()


def tables(value: object) -> list[Data]:
    """Return the objects in a list, or none if it is no list."""
    return [each for each in value if type(each) is dict] if type(value) is list else []


class Item(Struct, gc=False):
    """One logged event that means something to us."""

    seq: int
    time: int
    on_surface: bool
    """Whether it was put before the model. It may have left the window since."""
    replaces: tuple[int, int] | None
    """The seqs at both ends of the span whose place it takes."""

    @property
    def text(self) -> str:
        """All its words, as search finds them and `history_read` shows them."""
        return ""

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        """Pick the subclass's own fields, in their order, out of a record's data."""
        return ()


class TurnBegan(Item, gc=False):
    """A turn began. DSH clears the to-do list here."""


class TurnEnded(Item, gc=False):
    """A turn ended, which does not show that its request is done."""

    reason: str
    """Such as "completed", "aborted", "error", "blocked" or "max-tokens"."""

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return (typed(typed(data, "reason", dict), "kind", str) or typed(data, "reason", str),)


class CompactionBegan(Item, gc=False):
    """An attempt to compact began."""


class CompactionEnded(Item, gc=False):
    """An attempt to compact ended. Without an `error`, it is the last event of its window."""

    error: str

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return (str(data.get("error") or ""),)


class RequestHeader(Item, gc=False):
    """The model, the reply cap or the tools changed."""

    model: str
    max_tokens: int
    tools: list[Any]
    system: str
    """The system prompt, up to format v2. Later it is a message."""
    provider: str = ""

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        header = typed(data, "header", dict)
        config = typed(header, "config", dict)
        model, max_tokens = typed(config, "model", str), typed(config, "maxTokens", int)
        tools, system = typed(header, "tools", list), typed(header, "system", str)
        return model, max_tokens, tools, system, typed(config, "provider", str)


class RequestContext(Item, gc=False):
    """The context window of the following requests."""

    model: str
    window: int

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return typed(data, "model", str), typed(data, "contextWindow", int)


class Titled(Item, gc=False):
    """The session got a title."""

    title: str

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return (typed(data, "title", str),)


class Reopened(Item, gc=False):
    """A process took the session up from its stored events: as a fork of its parent, or to resume it."""

    inherited: bool
    """Whether the events before this one are the parent's."""

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return (bool(data.get("inherited")),)


class Delegated(Item, gc=False):
    """The session was started as a subagent, so its next prompt is a model's and not a person's."""


class Todo(NamedTuple):
    """One entry of the model's to-do list."""

    text: str
    status: str


class TodoList(Item, gc=False):
    """The model wrote its whole to-do list anew."""

    todos: list[Todo]

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return ([Todo(typed(each, "content", str), typed(each, "status", str)) for each in tables(data.get("todos"))],)


class FolderChanged(Item, gc=False):
    """The session's working folder changed."""

    path: str

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return (typed(data, "cwd", str),)


class GoalChanged(Item, gc=False):
    """The session's goal was set, changed or cleared. A cleared one has no `objective`."""

    id: str
    objective: str
    phase: str
    """One of "active", "paused", "blocked" and "complete"."""

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        goal = typed(data, "goal", dict)
        return typed(goal, "id", str), typed(goal, "objective", str), typed(goal, "phase", str)


class SubagentStarted(Item, gc=False):
    """The session started a subagent, by a tool call or in a workflow."""

    session_id: str
    label: str

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return typed(data, "childId", str), typed(data, "label", str)


class JobChanged(Item, gc=False):
    """A job began or ended. DSH runs every command as a job, also one that the model waits for."""

    id: str
    label: str
    call_id: str
    status: str
    """Empty when it begins, and then "completed", "killed" or "failed"."""
    detail: str
    """Such as "exit code: 3"."""

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        call_id = typed(typed(data, "toolCall", dict), "callId", str)
        status, detail = typed(data, "status", str), typed(data, "detail", str)
        return typed(data, "jobId", str), typed(data, "label", str), call_id, status, detail
