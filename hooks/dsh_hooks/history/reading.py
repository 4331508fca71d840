"""A session's original text by seq range, a page at a time."""

import sys
from collections.abc import Iterable

import msgspec

from dsh_base import Refusal
from dsh_hooks.archive import StoredSession
from dsh_hooks.history import texts
from dsh_hooks.history.entries import Entry, parse_types
from dsh_hooks.history.index import Index, IndexPool, Progress


class EntryPart(msgspec.Struct, frozen=True):
    """A part of an event. `entry.text` is that part, which starts at `offset` of the whole text."""

    entry: Entry
    offset: int
    length: int
    """The length of the whole text."""

    @property
    def end(self) -> int:
        """The offset at which the next part starts."""
        return self.offset + len(self.entry.text)


class Page(msgspec.Struct):
    """The events that one read gives, and where they lie in the session."""

    excerpts: list[EntryPart]
    next_seq: int | None
    """The first event of the range that this page has no part of."""
    windows: list[tuple[int, int]]
    last_seq: int
    warnings: list[str]


def read(
    pool: IndexPool,
    session: StoredSession,
    *,
    from_seq: int | None = None,
    to_seq: int | None = None,
    limit: int,
    offset: int = 0,
    types: str | None = None,
    room: int = sys.maxsize,
    progress: Progress = lambda done: None,
    masks: bool = False,
) -> Page:
    """Read from `from_seq` on, until `room` characters are used. With no `from_seq`, read the latest events.

    Copies and our own echoes are left out of a range. Asked for by its seq alone, any event with text is given.
    """
    first, last = from_seq or 0, sys.maxsize if to_seq is None else to_seq
    if first > last:
        raise Refusal(texts.BACKWARD_RANGE.fill(first=first, last=last))
    if offset and from_seq is None:
        raise Refusal(texts.OFFSET_WITHOUT_SEQ.fill())
    wanted = parse_types(types)

    def page_of(index: Index) -> Page:
        catalog = index.catalog
        rows = index.rows_between(first, last)
        if (first == last or offset) and first in catalog.seqs and (row := catalog.seqs.index(first)) not in rows[:1]:
            rows.insert(0, row)
        if wanted:
            rows = [row for row in rows if catalog.kind(row).is_among(wanted)]
        if from_seq is None:
            excerpts, after = _shared(index.entries(rows[-limit:]), room), []
        else:
            excerpts = _in_turn(index.entries(rows[:limit]), first, offset, room)
            after = rows[len(excerpts) :]
        next_seq = catalog.seqs[after[0]] if after else None
        return Page(excerpts, next_seq, catalog.window_log.spans(catalog.last_seq), catalog.last_seq, index.warnings)

    try:
        return pool.use(session.path, page_of, progress, masks=masks)
    except OSError as error:
        raise Refusal(texts.UNREADABLE.fill(id=session.id, cause=error)) from error


def _in_turn(entries: Iterable[Entry], first: int, offset: int, room: int) -> list[EntryPart]:
    excerpts: list[EntryPart] = []
    for entry in entries:
        start = offset if entry.seq == first else 0
        if start and start >= len(entry.text):
            raise Refusal(texts.OFFSET_PAST_END.fill(seq=first, length=len(entry.text), offset=offset))
        excerpts.append(excerpt_of(entry, start, room))
        room -= len(excerpts[-1].entry.text)
        if room <= 0:
            break
    return excerpts


def _shared(entries: Iterable[Entry], room: int) -> list[EntryPart]:
    """Fit all the entries in the room: short ones whole, and of the long ones equal parts of what is left."""
    excerpts = [excerpt_of(entry, 0, room) for entry in entries]
    share = room
    for number, length in enumerate(sorted(excerpt.length for excerpt in excerpts)):
        share = room // (len(excerpts) - number)
        if length > share:
            break
        room -= length
    return [msgspec.structs.replace(excerpt, entry=excerpt.entry.cut(0, share)) for excerpt in excerpts]


def excerpt_of(entry: Entry, start: int, size: int) -> EntryPart:
    """Take `size` characters of an entry, from `start` on."""
    return EntryPart(entry.cut(start, start + size), start, len(entry.text))
