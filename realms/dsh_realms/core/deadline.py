"""A time limit that counts only the time a hook spends on its own work."""

from collections.abc import Callable
from contextvars import ContextVar
from types import TracebackType
from typing import Self

import anyio

from dsh_realms.core.clock import Clock

_current: ContextVar["Deadline | None"] = ContextVar("deadline", default=None)


class Deadline:
    """Cancels its block once the block has used up `seconds`; `expired` tells afterwards.

    Pauses are frequent and timers are costly, so a pause does not stop the timer. If the timer then rings before the
    time is used up, it is set again for what is left.
    """

    def __init__(self, clock: Clock, seconds: float) -> None:
        self._clock = clock
        self._left = seconds
        self._scope = anyio.CancelScope()
        self._pauses = 0
        self._disarm: Callable[[], object] | None = None

    @property
    def expired(self) -> bool:
        """Whether the block ran out of time."""
        return self._scope.cancel_called

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        self._scope.__enter__()
        self._arm()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        self._pause()  # never resumed, so a task that outlives the block cannot restart the timer
        if self._disarm:
            self._disarm()
        _current.reset(self._token)
        return bool(self._scope.__exit__(kind, error, traceback))

    def _arm(self) -> None:
        self._since = self._clock.monotonic()
        self._early = False
        self._disarm = self._clock.call_later(self._left, self._ring)

    def _ring(self) -> None:
        self._disarm = None
        if self._early:
            self._pause()
            self._resume()
        else:
            self._scope.cancel()

    def _pause(self) -> None:
        if not self._pauses:
            self._left -= self._clock.monotonic() - self._since
            self._early = True
        self._pauses += 1

    def _resume(self) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._since = self._clock.monotonic()
            if not self._disarm:
                self._arm()


class uncharged:
    """Stop the running hook's deadline while it waits for somebody else, for ever or for `at_most` more seconds."""

    def __init__(self, at_most: float | None = None) -> None:
        self._at_most = at_most
        self._disarm: Callable[[], object] | None = None

    def __enter__(self) -> None:
        if deadline := _current.get():
            deadline._pause()
            if self._at_most is not None:
                self._disarm = deadline._clock.call_later(deadline._left + self._at_most, deadline._scope.cancel)
        self._deadline = deadline

    def __exit__(self, *_: object) -> None:
        if self._disarm:
            self._disarm()
        if self._deadline:
            self._deadline._resume()
