"""The raw records of a transcript: how lines become records, and which of them the model still sees."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from dsh_hooks.transcripts import texts
from dsh_hooks.transcripts.frames import Bookmark

UNREADABLE = (ValueError, RecursionError)
"""What msgspec raises on bad JSON, a wrong shape, bad UTF-8 or nesting that is too deep."""

OLD_NAMES = {
    "steering/message": "user/message",
    "tool/code-dispatch": "tool/ptc-dispatch",
    **{f"compact/{name}": f"compaction/{name}" for name in ("start", "summary", "end", "prune")},
}
_WITHOUT_SEQ = frozenset({"session", "text-chunks", "reasoning-chunks", "tool-call-chunks"})
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)
_MAX_SEQ = 2**53


class _Replace(msgspec.Struct, gc=False, rename="camel"):
    start_seq: int | None = None
    end_seq: int | None = None
    start: int = -1
    end: int = -1


class Record(msgspec.Struct, gc=False, rename="camel"):
    """One logged event, not yet interpreted. `data` is as it was written, and can have any shape."""

    type: str
    seq: int = -1
    time: int = 0
    data: dict[str, Any] = {}
    surface_op: str | _Replace | None = None

    @property
    def on_surface(self) -> bool:
        """Whether the event was put before the model. It may have been shadowed since."""
        return self.surface_op is not None

    @property
    def replaces(self) -> tuple[int, int] | None:
        """The seqs at both ends of the span that this event takes the place of. The first can be the larger."""
        op = self.surface_op
        if not isinstance(op, _Replace):
            return None
        return (op.start, op.end) if op.start_seq is None or op.end_seq is None else (op.start_seq, op.end_seq)


E = TypeVar("E", bound=Record)


def decode_records(lines: bytes, decoder: msgspec.json.Decoder[E], mark: Bookmark) -> list[E]:
    """Decode some lines into records, under today's type names. What is wrong with a line goes to the bookmark."""
    try:
        rows = decoder.decode_lines(lines)
    except UNREADABLE:
        rows = [row for line in lines.split(b"\n") if line.strip() and (row := _salvage(line, decoder, mark))]
    events = []
    for row in rows:
        if 0 <= row.seq <= _MAX_SEQ:
            if row.type in OLD_NAMES:
                row.type = OLD_NAMES[row.type]
            events.append(row)
        elif row.type not in _WITHOUT_SEQ:
            mark.fault(texts.NO_SEQ.fill(type=row.type[:40]))
    return events


def _salvage(line: bytes, decoder: msgspec.json.Decoder[E], mark: Bookmark) -> E | None:
    mended = mend(line)
    try:
        row = decoder.decode(mended)
    except UNREADABLE as error:
        seq = re.search(rb'"seq": ?(\d{1,16})', line[:200])
        cause = texts.TOO_DEEP.fill() if isinstance(error, RecursionError) else str(error)[:100]
        mark.fault(texts.BAD_EVENT.fill(seq=int(seq[1]), cause=cause) if seq else texts.BAD_LINE.fill(cause=cause))
        return None
    if mended != line:
        note_mended(row, mark)
    return row


def mend(json: bytes) -> bytes:
    """Put U+FFFD for bad UTF-8, and for the half of a surrogate pair that JavaScript leaves when it cuts a string."""
    return _ESCAPE.sub(lambda match: rb"\ufffd" if match[1] else match[0], json.decode(errors="replace").encode())


def note_mended(event: Record, mark: Bookmark) -> None:
    """Count a record that `mend` changed. There can be many, so one warning stands for all."""
    mark.mended += 1
    if mark.mended == 1:
        mark.first_mended = event.seq


class Surface:
    """The seqs of what the model sees now, in its order."""

    def __init__(self, seqs: Iterable[int] = ()) -> None:
        self.seqs = list(seqs)

    def apply(self, event: Record) -> list[int]:
        """Fold one event in, and return the seqs that it shadows."""
        if event.surface_op == "append":
            self.seqs.append(event.seq)
            return []
        if (span := event.replaces) is None:
            return []
        first, last = self._position(span[0]), self._position(span[1], after=True)
        shadowed = self.seqs[first:last]
        self.seqs[first:last] = [event.seq]
        return shadowed

    def _position(self, seq: int, *, after: bool = False) -> int:
        """Find a seq in view. One that was lost with a damaged line stood after its nearest earlier neighbour."""
        try:
            return self.seqs.index(seq) + after
        except ValueError:
            earlier = max((other for other in self.seqs if other < seq), default=None)
            return 0 if earlier is None else self.seqs.index(earlier) + 1
