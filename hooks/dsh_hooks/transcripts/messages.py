"""The items that hold words: messages, tool calls, their results and summaries, whatever the format wrapped them in."""

from typing import Any, Literal, NamedTuple

import msgspec

from dsh_base import ORIGIN, Compacted, Section
from dsh_hooks.transcripts.items import Data, Item, tables, typed
from dsh_hooks.transcripts.records import UNREADABLE, mend

Author = Literal["user", "parent", "wake-up", "standing", "context", "summary", "hooks"]
"""Who stands behind a `UserMessage`. `meanings.SOURCES` explains each."""

_PLAN_FEEDBACK = "their feedback: "

_decode = msgspec.json.Decoder().decode


class UserAnswer(NamedTuple):
    """What the user chose or typed when the model asked."""

    question: str
    text: str


class Tokens(NamedTuple):
    """The provider's count for one request. DSH logs a missing count as zeros."""

    prompt: int
    """All of the input, cached or not."""
    cached: int | None
    """None where the provider said nothing of a cache."""
    output: int
    """The reply, thinking included."""
    cache_written: int


class SystemMessage(Item, gc=False):
    """The system prompt, or a later change to it."""

    content: object

    @property
    def text(self) -> str:
        return blocks_text(self.content)

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return (_message(data).get("content"),)


class UserMessage(Item, gc=False):
    """A message in the user's role. Only one whose `author` is "user" holds a person's words."""

    content: object
    source: str
    """DSH's name for whoever sent it, such as "user", "goal" or "subagent-settled"."""
    details: Data
    """The rest of DSH's `source`, such as `senderSessionId`, or the `name` of a skill."""
    author: Author = "context"

    @property
    def text(self) -> str:
        return blocks_text(self.content)

    @property
    def withdraws(self) -> range:
        """The seqs that it takes back, as a rewind plugin's message does. A compaction takes nothing back."""
        if self.replaces is None or self.author in ("summary", "standing", "hooks"):
            return range(0)
        return range(self.replaces[0], self.replaces[1] + 1)

    @property
    def sections(self) -> list[Section]:
        """The parts of a message that hooks added."""
        parts = tables(self.details.get("sections")) if self.source == ORIGIN else []
        return [Section(typed(part, "name", str), typed(part, "text", str)) for part in parts]

    @property
    def attachments(self) -> list[Data]:
        """Its image and file blocks, as DSH logged them."""
        return [block for block in tables(self.content) if block.get("type") in ("image", "file")]

    @property
    def answers(self) -> list[UserAnswer]:
        """The answers in a late reply to `ask_user_question`."""
        reply = decoded(self.text) if self.source == "user-question-reply" else None
        return _answers(reply, reply)

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        message = _message(data)
        source = typed(message, "source", dict)
        return message.get("content"), typed(source, "plugin", str) or typed(source, "kind", str) or "user", source


class ToolCall(Item, gc=False):
    """A call of a tool. Until its own event is logged, it has the seq of the message that asks for it."""

    id: str
    name: str
    given: object
    """The arguments as logged, which is mostly the JSON string that the model wrote."""

    @property
    def arguments(self) -> Data:
        """The decoded arguments, or none if they are not a JSON object."""
        return found if isinstance(found := decoded(self.given), dict) else {}

    @property
    def text(self) -> str:
        return call_text(self.name, self.given)

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return typed(data, "callId", str), typed(data, "name", str), data.get("arguments")


class AssistantMessage(Item, gc=False):
    """One reply of the model. Its `text` is its reasoning and its answer, without its calls."""

    content: object
    usage: object
    calls: tuple[ToolCall, ...] = ()

    @property
    def text(self) -> str:
        return blocks_text(self.content)

    @property
    def answer(self) -> str:
        """What it said aloud."""
        return blocks_text([block for block in tables(self.content) if block.get("type") != "reasoning"])

    @property
    def reasoning(self) -> str:
        """What it thought."""
        return blocks_text([block for block in tables(self.content) if block.get("type") == "reasoning"])

    @property
    def tokens(self) -> Tokens:
        """The size of the request that it replies to, and its own."""
        return _tokens(self.usage)

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        return _message(data).get("content"), data.get("usage")

    def __post_init__(self) -> None:
        self.calls = tuple(
            ToolCall(self.seq, self.time, False, None, typed(b, "id", str), typed(b, "name", str), b.get("arguments"))
            for b in tables(self.content)
            if b.get("type") == "tool-call"
        )


class ToolResult(Item, gc=False):
    """What a tool returned. One that `replaces` another is a pruned copy."""

    message: Data
    call_id: str
    meta: Data
    """What DSH's tool recorded beside the text, such as the `path` of a file or the `cwd` of a command."""
    error_code: str
    """DSH's name for what went wrong, such as "ABORTED", if it gave one."""
    call: ToolCall | None = None
    """None if the call is not in the latest reply, as for a pruned copy."""

    @property
    def name(self) -> str:
        """The tool's name, if the call is known."""
        return self.call.name if self.call else ""

    @property
    def output(self) -> str:
        """The words that the tool returned."""
        return blocks_text(self.message.get("content"))

    @property
    def text(self) -> str:
        return self.output

    @property
    def failed(self) -> bool:
        """Whether it is an error. Up to format v3 the flag is on a block round the result."""
        return any(each.get("isError") for each in (self.message, *tables(self.message.get("content"))))

    @property
    def answers(self) -> list[UserAnswer]:
        """The user's own words in it: answers to `ask_user_question`, or feedback on a plan."""
        if self.call and self.name == "ask_user_question":
            return _answers(self.call.arguments, decoded(self.output))
        feedback = self.output.partition(_PLAN_FEEDBACK)[2] if self.name == "exit_plan_mode" and self.failed else ""
        return [UserAnswer("", feedback)] if feedback else []

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        message = _message(data)
        call_id = typed(typed(message, "source", dict), "callId", str) or typed(data, "callId", str)
        return message, call_id, typed(data, "meta", dict), typed(typed(data, "error", dict), "code", str)


class NestedResult(ToolResult, gc=False):
    """A call that the model's code made inside `run_code`. DSH logs it with its result, so `text` holds both."""

    @property
    def text(self) -> str:
        return f"{self.call.text if self.call else ''}\n{self.output}"

    def __post_init__(self) -> None:
        self.call_id = typed(self.message, "subCallId", str)
        name = typed(self.message, "name", str)
        self.call = ToolCall(self.seq, self.time, False, None, self.call_id, name, self.message.get("arguments"))


class Summary(Item, gc=False):
    """What a compaction put in the place of the old window."""

    content: object
    replaced: Compacted
    is_brief: bool
    """Whether it is our brief, so that no summariser was called."""
    model: str
    tokens: Tokens
    """What the summariser's call took."""
    provider: str = ""

    @property
    def text(self) -> str:
        return blocks_text(self.content)

    @staticmethod
    def fields_in(data: Data) -> tuple[Any, ...]:
        span = typed(data, "shadowedRange", dict)
        replaced = Compacted(typed(span, "start", int), typed(span, "end", int), typed(data, "shadowedTokenCount", int))
        model, provider = typed(data, "model", str), typed(data, "provider", str)
        return data.get("summary"), replaced, provider == ORIGIN, model, _tokens(data.get("usage")), provider


def _message(data: Data) -> Data:
    """Find the object with `content` and `source`. User messages, and all of the oldest logs, have no wrapper."""
    message = data.get("message")
    return message if type(message) is dict else data


def _tokens(usage: object) -> Tokens:
    counts = {key: max(n, 0) for key, n in usage.items() if type(n) is int and n < 2**53} if type(usage) is dict else {}
    cached, written = counts.get("cacheReadTokens"), counts.get("cacheWriteTokens", 0)
    prompt = counts.get("inputTokens", 0) + (cached or 0) + written
    return Tokens(prompt, cached if prompt else None, counts.get("outputTokens", 0), written)


def _answers(asked: object, replied: object) -> list[UserAnswer]:
    if not (isinstance(asked, dict) and isinstance(replied, dict)):
        return []
    questions = {typed(each, "id", str): typed(each, "question", str) for each in tables(asked.get("questions"))}
    found = []
    for answer in tables(replied.get("answers")):
        if words := "\n".join(map(str, filter(None, [*typed(answer, "selected", list), answer.get("custom")]))):
            found.append(UserAnswer(questions.get(typed(answer, "id", str), ""), words))
    return found


def blocks_text(blocks: object, *, nested: bool = False) -> str:
    """Join the text and reasoning in a list of content blocks."""
    if not isinstance(blocks, list):
        return blocks if isinstance(blocks, str) else ""
    parts = []
    for block in blocks:
        if type(block) is dict:
            text = block.get("text")
            if text is None and not nested:  # up to v3, a result's blocks are inside a `tool-result` block
                text = blocks_text(block.get("content"), nested=True)
            if text and type(text) is str:
                parts.append(text)
    return "\n".join(parts)


def decoded(arguments: object) -> object:
    """Decode a logged JSON string, such as a call's arguments. Anything that is not JSON is returned as it is."""
    if not isinstance(arguments, str):
        return arguments
    try:
        return _decode(arguments)
    except UNREADABLE:
        try:
            return _decode(mend(arguments.encode()))
        except UNREADABLE:
            return arguments


def call_text(name: object, arguments: object) -> str:
    """Spell a call as its name and a `key: value` line for each argument, with JSON's escapes undone."""
    lines = [name if isinstance(name, str) else ""]
    given = decoded(arguments)
    if type(given) is dict:  # most calls have only strings, and need no walk
        flat = [f"{key}: {value}" for key, value in given.items() if type(value) is str]
        if len(flat) == len(given):
            return "\n".join(lines + flat)
    waiting = [] if arguments is None else [("", given)]
    while waiting:
        label, value = waiting.pop()
        if isinstance(value, str):
            lines.append(label + value)
        elif isinstance(value, dict):
            if label:
                lines.append(label.rstrip())
            waiting += [(f"{key}: ", item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            if label:
                lines.append(label.rstrip())
            waiting += [("", item) for item in reversed(value)]
        else:
            lines.append(label + msgspec.json.encode(value).decode())
    return "\n".join(lines)
