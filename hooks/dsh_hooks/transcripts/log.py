"""Reads one transcript into items as DSH appends to it, and keeps a fold of them up to date."""

from collections import deque
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct

from dsh_base import Refusal, SessionEvent
from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts import texts
from dsh_hooks.transcripts.frames import Bookmark, read_chunks
from dsh_hooks.transcripts.items import Delegated, Item
from dsh_hooks.transcripts.meanings import EVENTS, SOURCES
from dsh_hooks.transcripts.messages import AssistantMessage, ToolCall, ToolResult, UserMessage
from dsh_hooks.transcripts.records import UNREADABLE, Record, decode_records, mend, note_mended

NEWEST_FORMAT = 4
_SEAM = 256


class Interpreter(Struct):
    """Reads one session's records in order. It is a struct so that an index can store it and go on later."""

    calls: dict[str, ToolCall] = {}
    """The calls of the latest reply, by id, to which the next results belong."""
    awaits_parent: bool = False
    """Whether the session is a subagent whose prompt has not come yet."""

    def read(self, record: Record | SessionEvent) -> Item | None:
        """Return what a stored or live event says, or None if we pass over its type."""
        if (kind := EVENTS.get(record.type)) is None:
            return None
        item = kind(record.seq, record.time, record.on_surface, record.replaces, *kind.fields_in(record.data))
        if type(item) is AssistantMessage:
            self.calls = {call.id: call for call in item.calls}
        elif type(item) is ToolCall:
            self.calls[item.id] = item
        elif type(item) is ToolResult:
            item.call = self.calls.pop(item.call_id, None)
        elif type(item) is UserMessage:
            item.author = SOURCES.get(item.source, "context")
            # A person who writes to a subagent does so through the web UI, which gives the message an `rpcId`.
            if self.awaits_parent and item.source == "user" and "rpcId" not in item.details:
                item.author = "parent"
                self.awaits_parent = False
        elif type(item) is Delegated:
            self.awaits_parent = True
        return item


class Header(msgspec.Struct, frozen=True, rename="camel", tag_field="type", tag="session"):
    """A transcript's first line. A seq means something only together with `version`."""

    id: str
    version: int
    created_at: int = 0
    cwd: str | None = None
    parent: str | None = msgspec.field(default=None, name="parentSession")
    is_seeded: bool = False
    preset: str | None = msgspec.field(default=None, name="agentPreset")
    origin: str | None = None
    seed_length: int = 0
    """How many events a v0 or v1 fork took from its parent. Later formats log `session/end-seed` instead."""


def read_header(path: Path) -> Header:
    """Read a transcript's first line. A format newer than we know is refused, since a guess could misreport it."""
    mark = Bookmark()
    _, _, lines = next(read_chunks(path, mark, path.stat().st_size), (0, 0, b""))
    try:
        header = msgspec.json.decode(mend(lines.lstrip().partition(b"\n")[0]), type=Header)
    except UNREADABLE as error:
        cause = mark.warnings[0] if mark.faults else error if lines else texts.NOT_A_TRANSCRIPT.fill()
        raise Refusal(texts.NO_HEADER.fill(path=path, cause=cause)) from None
    if not 0 <= header.version <= NEWEST_FORMAT:
        raise Refusal(texts.NEWER_FORMAT.fill(path=path, version=header.version, newest=NEWEST_FORMAT))
    return msgspec.structs.replace(header, is_seeded=True) if header.seed_length else header


class _Envelope(Record, gc=False):
    data: msgspec.Raw = msgspec.Raw(b"{}")  # type: ignore[assignment]


_ENVELOPES = msgspec.json.Decoder(_Envelope)
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_DATA = msgspec.json.Decoder(dict[str, Any])


class Place(msgspec.Struct):
    """Where a reader stands, in a form that can be stored so that another process can go on from there."""

    header: Header
    mark: Bookmark
    interpreter: Interpreter
    seen: int
    seam: tuple[int, bytes]
    last_seq: int
    forgotten: str = ""
    """The stamp of its `Redaction` when it began to read."""


class LogReader:
    """Reads a transcript bit by bit, giving each event once. Whoever folds them asks `rewound()` before each read.

    Damage becomes `warnings`. A missing file raises `OSError`; one that cannot be read safely, `Refusal`.
    `redaction` tells what to blank. Whoever shows or stores the words must give it: see `archive.redaction_of`.
    """

    def __init__(self, path: Path, place: Place | None = None, redaction: Callable[[], Redaction] = Redaction) -> None:
        self.path = path
        self._find_redaction = redaction
        self._start(place)

    def _start(self, place: Place | None = None) -> None:
        self.header = place.header if place else read_header(self.path)
        self._redaction = self._find_redaction()
        self._stamp = place.forgotten if place else self._redaction.stamp
        self._mark = place.mark if place else Bookmark()
        self._interpreter = place.interpreter if place else Interpreter()
        self._waiting: deque[_Envelope] = deque()
        self._seen = place.seen if place else 0
        self._seam = place.seam if place else self._read_seam()
        self.last_seq = place.last_seq if place else -1
        """Of the latest event that was given or passed."""

    @property
    def place(self) -> Place:
        """Where it stands. It is true only after a read has been taken to its end."""
        return Place(self.header, self._mark, self._interpreter, self._seen, self._seam, self.last_seq, self._stamp)

    @property
    def position(self) -> int:
        """How many bytes of the file have been read."""
        return self._mark.offset

    @property
    def warnings(self) -> list[str]:
        """All the damage met so far. A torn tail drops out once it has been completed."""
        return self._mark.warnings

    def rewound(self) -> bool:
        """True if the file shrank or was replaced, or more was forgotten. The reader and its user then start again."""
        if self._read_seam() == self._seam and self._find_redaction().stamp == self._stamp:
            return False
        self._start()
        return True

    def read_items(self, types: Container[str] | None = None) -> Iterator[Item]:
        """Yield the typed items that were appended since the last call. `types` comes from `types_of`."""
        return filter(None, map(self._interpreter.read, self.read_new(types)))

    def read_new(self, types: Container[str] | None = None) -> Iterator[Record]:
        """Yield the records appended since the last call, without `data.stream`. Other types are skipped for good."""
        yield from self._drain(types)
        size = self.path.stat().st_size
        if size > self._seen:
            self._seen = size
            self._seam = self._read_seam()
        for _, _, lines in read_chunks(self.path, self._mark, size):
            self._waiting.extend(decode_records(lines, _ENVELOPES, self._mark))
            yield from self._drain(types)

    def _drain(self, types: Container[str] | None) -> Iterator[Record]:
        while self._waiting:
            row = self._waiting.popleft()
            self.last_seq = row.seq
            if (types is None or row.type in types) and (data := self._open(row)) is not None:
                if redaction := self._redaction:
                    data = redaction.blank_event(row.type, data, may_change=redaction.may_change(bytes(row.data)))
                yield Record(row.type, row.seq, row.time, data, row.surface_op)

    def _open(self, row: _Envelope) -> dict[str, Any] | None:
        try:
            if not row.type.startswith("assistant/"):
                return _DATA.decode(row.data)
            return {key: msgspec.json.decode(raw) for key, raw in _FIELDS.decode(row.data).items() if key != "stream"}
        except UNREADABLE:
            if (mended := mend(bytes(row.data))) == bytes(row.data):
                self._mark.fault(texts.BAD_DATA.fill(seq=row.seq))
                return None
        note_mended(row, self._mark)
        return self._open(msgspec.structs.replace(row, data=msgspec.Raw(mended)))

    def _read_seam(self) -> tuple[int, bytes]:
        """The file's identity and the last bytes seen of it. An append changes neither."""
        with self.path.open("rb", buffering=0) as file:
            start = file.seek(max(self._seen - _SEAM, 0))
            return self.path.stat().st_ino, file.read(self._seen - start)


class Fold(Protocol):
    """Something that is built up from items, one at a time. It is made without arguments."""

    TYPES: ClassVar[frozenset[str]]
    """The types of event that it needs, from `types_of`."""

    def add(self, item: Item) -> None:
        """Take in the next item."""


F = TypeVar("F", bound=Fold)


class Follower(Generic[F]):
    """One transcript and one fold of it. Only one thread may use it at a time."""

    def __init__(self, path: Path, kind: type[F], redaction: Callable[[], Redaction] = Redaction) -> None:
        self.reader = LogReader(path, redaction=redaction)
        self._fold = kind()

    def read(self) -> F:
        """Fold in what was appended since the last call. If the reader was rewound, it all is read afresh."""
        if self.reader.rewound():
            self._fold = type(self._fold)()
        for item in self.reader.read_items(self._fold.TYPES):
            self._fold.add(item)
        return self._fold
