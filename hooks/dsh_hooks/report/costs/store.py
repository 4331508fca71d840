"""Keeps each session's tally in a cache, so that a later run reads only what DSH has appended since."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from dsh_base import Refusal, unescape_id
from dsh_hooks.archive import redaction_of
from dsh_hooks.caches import Cache, sweep_caches
from dsh_hooks.report.costs.tally import Tally
from dsh_hooks.report.timeline import read_timeline
from dsh_hooks.transcripts import LogReader, Place


class _Entry(Struct, tag=1):
    """A tally, and the state of the transcript that it was made from. Raise the tag when a tally's meaning changes."""

    stamp: tuple[int, int, int]
    place: Place
    tally: Tally


class TallyStore:
    """The tallies of a home's sessions. What could not be read or kept is told in `warnings`."""

    def __init__(self, home: Path, warnings: list[str]) -> None:
        self._home = home
        self._warnings = warnings
        self._can_save = True
        sweep_caches(home, "usage")

    def tally_of(self, transcript: Path) -> Tally | None:
        """Return a session's tally, or None if its transcript cannot be read. An unchanged file is not opened."""
        try:
            entry = self._refresh(transcript)
        except (Refusal, OSError) as error:
            self._warnings.append(f"Session {unescape_id(transcript.parent.name)} was not counted: {error}")
            return None
        mark = entry.place.mark
        if mark.faults or mark.unread:
            self._warnings.append(f"Session {entry.tally.header.id} may have used more. {mark.warnings[0]}")
        return entry.tally

    def _refresh(self, transcript: Path) -> _Entry:
        status = transcript.stat()
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns)
        cache = Cache(self._home, "usage", transcript)
        known = cache.load(_Entry)
        redaction = partial(redaction_of, self._home, transcript, masks=False)
        if known and known.stamp == stamp and known.place.forgotten == redaction().stamp:
            return known
        if known and status.st_size <= known.stamp[1]:  # it was changed, and not by an append
            known = None
        reader = LogReader(transcript, known.place if known else None, redaction)
        tally = known.tally if known and not reader.rewound() else Tally(reader.header)
        for item in reader.read_items(Tally.TYPES):
            tally.add(item)
        if tally.uncounted:
            _estimate(tally, transcript)
        entry = _Entry(stamp, reader.place, tally)
        self._save(cache, entry)
        if entry.place.forgotten != redaction().stamp:  # the title may hold what was forgotten meanwhile
            cache.remove()
        return entry

    def _save(self, cache: Cache, entry: _Entry) -> None:
        try:
            with suppress(OverflowError):  # a damaged count can be too large to store
                cache.save(entry)
        except OSError as error:
            if self._can_save:
                self._warnings.append(f"The totals could not be cached, so the next run is no faster: {error}")
            self._can_save = False


def _estimate(tally: Tally, transcript: Path) -> None:
    """Fill in the input of requests that have no count, as `status` does. That takes all the text before them."""
    for request in read_timeline(LogReader(transcript)).requests:
        if request.seq in tally.uncounted:
            tally.slots[tally.uncounted[request.seq]].requests.input += request.tokens
    tally.uncounted = {}
