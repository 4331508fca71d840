"""What is known about a transcript apart from its words: a row for each event with text, the surface, the windows."""

from array import array
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from dsh_hooks.caches import StaleError
from dsh_hooks.history.entries import TEXT_TYPES, Classifier, Kind, State
from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts import (
    AssistantMessage,
    Bookmark,
    CompactionEnded,
    Interpreter,
    Item,
    Record,
    Reopened,
    Surface,
    ToolCall,
    ToolResult,
    UserMessage,
    WindowLog,
    decode_records,
    read_chunks,
    types_of,
)

_NEEDED = TEXT_TYPES | types_of(UserMessage, CompactionEnded, Reopened)
_FIELDS = "message content source name callId arguments summary provider error inherited"
_Data = TypedDict("_Data", dict.fromkeys(_FIELDS.split(), Any), total=False)  # type: ignore[misc]


class _TextRecord(Record, gc=False):
    """A record with only the fields that search needs. The decoder runs past the rest, which is most of the bytes."""

    data: _Data = msgspec.field(default_factory=dict)  # type: ignore[assignment]


_DECODER: msgspec.json.Decoder[Record] = msgspec.json.Decoder(_TextRecord)


def records_in(lines: bytes, mark: Bookmark, redaction: Redaction) -> list[Record]:
    """Decode what search needs of some lines, and blank what the reader may not get."""
    records = decode_records(lines, _DECODER, mark)
    may_change = redaction.may_change(lines)
    for record in records if redaction else ():
        record.data = redaction.blank_event(record.type, record.data, may_change=may_change)
    return records


def _column() -> Any:
    return msgspec.field(default_factory=partial(array, "q"))


class Catalog(msgspec.Struct, dict=True):
    """A table of the events that hold text. Row `n` is described by item `n` of each column."""

    seqs: array = _column()  # type: ignore[type-arg]
    kind_numbers: array = _column()  # type: ignore[type-arg]
    """Positions in `kinds`."""
    offsets: array = _column()  # type: ignore[type-arg]
    skips: array = _column()  # type: ignore[type-arg]
    """With `offsets`, the bookmark from which the event can be read again."""
    kinds: list[Kind] = []
    visible: list[int] = []
    withdrawn: list[tuple[int, int]] = []
    """The start and the stop of each span of seqs that the user took back."""
    window_log: WindowLog = msgspec.field(default_factory=WindowLog)
    """It is given only the ends of compactions, so it knows where each window begins and no more."""
    last_seq: int = -1
    inherited: int = 0
    """A fork's events below this seq are its parent's."""
    pending: dict[str, tuple[int, ToolCall]] = {}
    """The calls that the latest reply asks for and that have not been made yet, with that reply's row."""
    abandoned: list[tuple[int, ToolCall]] = []
    """Those of earlier replies that were never made, as after a crash. Their text stands in no event of its own."""
    interpreter: Interpreter = msgspec.field(default_factory=Interpreter)
    mark: Bookmark = msgspec.field(default_factory=Bookmark)

    def __post_init__(self) -> None:
        self._numbers = {kind: number for number, kind in enumerate(self.kinds)}
        self._surface = Surface()
        self._surface.seqs = self.visible

    def add(self, batch: list[tuple[int, int, list[Record]]], classifier: Classifier) -> list[tuple[Item, Kind]]:
        """Take in chunks of records, each with its bookmark. Return the item and kind of each new row."""
        found = []
        for offset, skip, records in batch:
            for record in records:
                self.last_seq = record.seq
                if record.type in _NEEDED and (item := self.interpreter.read(record)) and self._follow(item, record):
                    kind = classifier.kind_of(item, record.type)
                    if (number := self._numbers.get(kind)) is None:
                        number = self._numbers[kind] = len(self.kinds)
                        self.kinds.append(kind)
                    self.seqs.append(item.seq)
                    self.kind_numbers.append(number)
                    self.offsets.append(offset)
                    self.skips.append(skip)
                    found.append((item, kind))
        return found

    def _follow(self, item: Item, record: Record) -> bool:
        """Note what an item changes in the session, and tell whether it gets a row."""
        if item.on_surface:
            self._surface.apply(record)
        if type(item) is AssistantMessage:
            self.abandoned += self.pending.values()
            self.pending = {call.id: (len(self.seqs), call) for call in item.calls}
        elif type(item) is ToolCall:
            self.pending.pop(item.id, None)
        elif type(item) is UserMessage and (span := item.withdraws):
            self.withdrawn.append((span.start, span.stop))
        elif type(item) is CompactionEnded:
            self.window_log.add(item)
        elif type(item) is Reopened and item.inherited:
            self.inherited = item.seq
        return record.type in TEXT_TYPES

    def read_again(self, path: Path, rows: list[int], size: int, redaction: Redaction) -> Iterator[tuple[int, Item]]:
        """Yield these rows, given in order, with their items from the transcript. Raises `StaleError` if one is gone.

        Nothing is unpacked twice, which matters because all that a fork inherited is one frame.
        """
        waiting = rows[::-1]
        while waiting:
            mark = Bookmark(self.offsets[waiting[-1]], self.skips[waiting[-1]])
            for offset, skip, lines in read_chunks(path, mark, size):
                if offset == self.offsets[waiting[-1]] and skip < self.skips[waiting[-1]]:
                    continue
                for record in records_in(lines, mark, redaction):
                    if waiting and record.seq == self.seqs[waiting[-1]] and (item := Interpreter().read(record)):
                        if type(item) is ToolResult:  # its call stands in another event, but the name is enough
                            item.call = ToolCall(item.seq, 0, False, None, "", self.kind(waiting[-1]).tool, None)
                        yield waiting.pop(), item
                if not waiting or self.offsets[waiting[-1]] > mark.offset:
                    break
            else:
                raise StaleError

    def kind(self, row: int) -> Kind:
        """Return the kind of a row's event."""
        kind: Kind = self.kinds[self.kind_numbers[row]]
        return kind

    def state(self, seq: int, *, is_visible: bool, was_shown: bool) -> State:
        """Name the state of an event."""
        if is_visible:
            return "current"
        if any(start <= seq < stop for start, stop in self.withdrawn):
            return "withdrawn"
        return "shadowed" if was_shown else "log-only"
