"""What is known about a transcript apart from its words: a row for each event with text, the surface, the windows."""

from array import array
from bisect import bisect_left
from functools import partial
from typing import Any, TypedDict

import msgspec

from dsh_hooks.history.kinds import PRODUCT, ROLES, Kind
from dsh_hooks.transcripts.events import Event, Surface
from dsh_hooks.transcripts.frames import Bookmark
from dsh_hooks.transcripts.text import event_text, message_of, source_of

_Other = str | list[Any] | float | bool | None


class _Source(TypedDict, total=False):
    kind: Any
    plugin: Any
    callId: Any


class _Message(TypedDict, total=False):
    content: Any
    source: _Source | _Other


class _Data(_Message, total=False):
    message: _Message | _Other
    name: Any
    callId: Any
    arguments: Any
    summary: Any
    provider: Any
    error: Any
    inherited: Any


class _TextEvent(Event, gc=False):
    """Only the fields that search needs. The decoder runs past the rest, which is most of the bytes."""

    data: _Data = msgspec.field(default_factory=_Data)  # type: ignore[assignment]


DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(_TextEvent)


class Request(msgspec.Struct, gc=False, array_like=True):
    """A tool-call block in an assistant's message."""

    row: int
    name: str
    arguments: Any


def _column() -> Any:
    return msgspec.field(default_factory=partial(array, "q"))


class Catalog(msgspec.Struct, dict=True):
    """Row `n` is described by item `n` of each column."""

    seqs: array = _column()  # type: ignore[type-arg]
    kind_numbers: array = _column()  # type: ignore[type-arg]
    offsets: array = _column()  # type: ignore[type-arg]
    skips: array = _column()  # type: ignore[type-arg]
    kinds: list[Kind] = []
    visible: list[int] = []
    window_ends: list[int] = []
    last_seq: int = -1
    inherited: int = 0
    """A fork's events below this seq are its parent's."""
    tools: dict[str, str] = {}
    """Names by call id, for the latest step."""
    requested: dict[str, Request] = {}
    abandoned: list[Request] = []
    mark: Bookmark = msgspec.field(default_factory=Bookmark)

    def __post_init__(self) -> None:
        self._numbers: dict[tuple[str, str, bool], int] = {kind: number for number, kind in enumerate(self.kinds)}
        self._surface = Surface()
        self._surface.seqs = self.visible

    def add(self, event: Event, offset: int, skip: int) -> str | None:
        """Fold an event in. If it gets a row, the result is the text to search there."""
        type, data = event.type, event.data
        self.last_seq = event.seq
        if type not in ROLES:
            if type == "compaction/end" and not data.get("error"):
                self.window_ends.append(event.seq)
            elif type == "session/end-seed" and data.get("inherited"):
                self.inherited = event.seq
            return None
        if event.surface_op == "append":  # the usual case, which is worth sparing a call
            self.visible.append(event.seq)
        elif event.surface_op:
            self._surface.apply(event)
        name, copy = self._classify(event)
        number = self._numbers.get((type, name, copy))
        if number is None:
            number = self._numbers[type, name, copy] = len(self.kinds)
            self.kinds.append(Kind(type, name, copy))
        self.seqs.append(event.seq)
        self.kind_numbers.append(number)
        self.offsets.append(offset)
        self.skips.append(skip)
        return "" if copy else event_text(event)

    def _classify(self, event: Event) -> tuple[str, bool]:
        data = event.data
        match event.type:
            case "assistant/message":
                self._note_requests(message_of(event).get("content"))
            case "tool/call":
                call, name = _word(data.get("callId")), _word(data.get("name"))
                self.requested.pop(call, None)
                self.tools[call] = name
                return name, False
            case "tool/result":
                call = _word(source_of(event).get("callId") or data.get("callId"))
                return self.tools.get(call, ""), event.replaces is not None
            case "user/message":
                source = source_of(event)
                origin = _word(source.get("plugin") or source.get("kind") or "user")
                return origin, origin in (PRODUCT, "compact-checkpoint", "compact")
            case "compaction/summary":
                return "", data.get("provider") == PRODUCT
            case "tool/ptc-dispatch":
                return _word(data.get("name")), False
        return "", False

    def _note_requests(self, blocks: object) -> None:
        if self.requested:
            self.abandoned += self.requested.values()
            self.requested = {}
        self.tools = {}
        for block in blocks if isinstance(blocks, list) else ():
            if isinstance(block, dict) and block.get("type") == "tool-call":
                call, name = _word(block.get("id")), _word(block.get("name"))
                self.requested[call] = Request(len(self.seqs), name, block.get("arguments"))
                self.tools[call] = name

    @property
    def uncalled(self) -> list[Request]:
        """Blocks with no `tool/call` after them, as after a crash. Their text stands nowhere else."""
        return [*self.abandoned, *self.requested.values()]

    def kind(self, row: int) -> Kind:
        kind: Kind = self.kinds[self.kind_numbers[row]]
        return kind

    def window(self, seq: int) -> int:
        return bisect_left(self.window_ends, seq) + 1

    def windows(self) -> list[tuple[int, int]]:
        """The first and last seq of each window. One ends with the `compaction/end` of a compaction that succeeded."""
        starts = [0, *(end + 1 for end in self.window_ends)]
        return list(zip(starts, [*self.window_ends, max(self.last_seq, starts[-1])], strict=True))


def _word(value: object) -> str:
    return value[:200] if isinstance(value, str) else ""
