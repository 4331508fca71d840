"""A time limit that counts only the time a hook spends on its own work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import TracebackType
from typing import Self

import anyio

from dsh_realms.clock import Clock

_current: ContextVar["Deadline | None"] = ContextVar("deadline", default=None)


class Deadline:
    """Cancels its block once the block has used up `seconds`; `expired` tells afterwards."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self._clock = clock
        self._left = seconds
        self._scope = anyio.CancelScope()
        self._pauses = 0
        self._disarm: Callable[[], object] = lambda: None

    @property
    def expired(self) -> bool:
        return self._scope.cancel_called

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        self._scope.__enter__()
        self._arm()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        self._pause()  # for good: a task that the block started may still enter and leave `uncharged`
        _current.reset(self._token)
        return bool(self._scope.__exit__(kind, error, traceback))

    def _arm(self) -> None:
        self._since = self._clock.monotonic()
        self._disarm = self._clock.call_later(self._left, self._scope.cancel)

    def _pause(self) -> None:
        if not self._pauses:
            self._disarm()
            self._left -= self._clock.monotonic() - self._since
        self._pauses += 1

    def _resume(self) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._arm()


@contextmanager
def uncharged(at_most: float | None = None) -> Iterator[None]:
    """Stop the running hook's deadline while it waits for somebody else, for ever or for `at_most` more seconds."""
    deadline = _current.get()
    if deadline is None:
        yield
        return
    deadline._pause()
    cancel = None if at_most is None else deadline._clock.call_later(deadline._left + at_most, deadline._scope.cancel)
    try:
        yield
    finally:
        if cancel:
            cancel()
        deadline._resume()
