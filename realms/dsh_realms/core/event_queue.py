"""Hands each session's logged events to the bus in order, before whatever followed them."""

from collections import deque
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field

import anyio

from dsh_base.events import CompactionEnd, Event, SessionEvent
from dsh_realms.core.bus import Bus
from dsh_realms.core.deadline import uncharged


@dataclass
class _Lane:
    backlog: deque[Event] = field(default_factory=deque)
    lock: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))


_draining: ContextVar[tuple[_Lane, ...]] = ContextVar("lanes being drained", default=())


class EventQueue:
    """Holds each session's logged events until somebody needs them handled.

    A host calls `push` as events arrive, and awaits `settle` before it dispatches a step or returns from a service.
    The caller of `settle` runs the handlers itself. One worker task for each session would deadlock when a pre-step
    compacts: the step would wait for the compaction, that for its `compaction/end`, and that event for the step.
    """

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._lanes: dict[str, _Lane] = {}

    def push(self, session_id: str, events: Iterable[Event]) -> None:
        """Queue events. A logged `compaction/end` is followed by a `CompactionEnd`."""
        for event in events:
            lane = self._lanes.get(session_id) or self._lanes.setdefault(session_id, _Lane())
            lane.backlog.append(event)
            if isinstance(event, SessionEvent) and event.type == CompactionEnd.name:
                error = event.data.get("error")
                cause = None if error is None else str(error)
                lane.backlog.append(CompactionEnd(session_id=session_id, seq=event.seq, error=cause))

    async def settle(self, session_id: str) -> None:
        """Handle all of a session's queued events. Called from a handler of one of them, it returns at once."""
        lane = self._lanes.get(session_id)
        if lane is None or any(each is lane for each in _draining.get()):
            return
        token = _draining.set((*_draining.get(), lane))
        try:
            # Shielded, since an event that was half handled when its turn was cancelled would never come again.
            with uncharged(), anyio.CancelScope(shield=True):
                async with lane.lock:
                    while lane.backlog:
                        await self._bus.parallel(lane.backlog.popleft())
                    if self._lanes.get(session_id) is lane:
                        del self._lanes[session_id]
        finally:
            _draining.reset(token)
