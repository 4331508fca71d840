"""Keeps each session's tally in a cache, so that a later run reads only what DSH has appended since."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from dsh_base import Refusal, unescape_id
from dsh_hooks.archive import StoredSession, list_sessions, redaction_of, root_of
from dsh_hooks.caches import Cache
from dsh_hooks.costs.tally import Tally
from dsh_hooks.measure import RequestLog
from dsh_hooks.transcripts import Follower, LogReader, Place


class _Entry(Struct, tag=2):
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

    def tallies_of(self, transcripts: Iterable[Path], progress: Callable[[int], object] = int) -> dict[Path, Tally]:
        """Return the tally of each transcript that can be read. `progress` is told how many are done."""
        tallies = {}
        for done, transcript in enumerate(transcripts, 1):
            if tally := self.tally_of(transcript):
                tallies[transcript] = tally
            progress(done)
        return tallies

    def family_of(self, session: StoredSession) -> dict[Path, Tally]:
        """Return the tallies of a session, of its subagents, and of theirs."""
        helpers = [each for each in list_sessions(root_of(session.path)) if each.header.origin == "subagent"]
        family = [session]
        for member in family:
            born = (each for each in helpers if each.header.created_at >= member.header.created_at)
            family += [each for each in born if each.header.parent == member.id and each not in family]
        return self.tallies_of(each.path for each in family)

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
    for request in Follower(transcript, RequestLog).read().requests:
        if request.seq in tally.uncounted:
            spent = tally.slots[tally.uncounted[request.seq]].requests
            spent.input += request.tokens
            spent.cached += request.cached or 0
    tally.uncounted = {}
