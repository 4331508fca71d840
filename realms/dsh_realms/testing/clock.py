"""A clock that moves only when a test says so, which makes a 90 s timeout instant and a schedule repeatable."""

import asyncio
import heapq
import itertools
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from dsh_realms.core.clock import Clock

T = TypeVar("T")

_MAX_SPINS = 1_000_000


class FakeClock(Clock):
    """A clock for tests. It starts at the real time unless it is given another.

    Code under it must not wait for real threads or sockets. Such a wait looks like a hang, and `until` would run the
    clock past the hook's deadline.
    """

    def __init__(self, start: float | None = None) -> None:
        self._start = time.time() if start is None else start
        self._elapsed = 0.0
        self._due: list[tuple[float, int]] = []
        self._callbacks: dict[int, Callable[[], object]] = {}
        self._numbers = itertools.count()
        self._driver = asyncio.Lock()

    def now(self) -> float:
        """Return the fake time, in epoch seconds."""
        return self._start + self._elapsed

    def monotonic(self) -> float:
        """Return the seconds by which the clock has been moved."""
        return self._elapsed

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Callable[[], object]:
        """Call back when the clock has moved so far. The returned function cancels that."""
        number = next(self._numbers)
        self._callbacks[number] = callback
        heapq.heappush(self._due, (self._elapsed + max(seconds, 0), number))
        return lambda: self._callbacks.pop(number, None)

    async def offload(self, work: Callable[[], T]) -> T:
        """Run the work inline. Other tasks get a turn before and after it, as they would beside a thread."""
        await asyncio.sleep(0)
        result = work()
        await asyncio.sleep(0)
        return result

    async def advance(self, seconds: float = 0) -> None:
        """Fire the timers that fall due, each at its own time, and return when every task is waiting again."""
        async with self._driver:
            end = self._elapsed + seconds
            await _settle()
            while self._fire_next(end):
                await _settle()
            self._elapsed = end

    async def until(self, work: Awaitable[T], at_most: float = 3600) -> T:
        """Await `work`, jumping to the next timer whenever nothing can move. Past `at_most` it is a `TimeoutError`."""
        task, end = asyncio.ensure_future(work), self._elapsed + at_most
        while True:
            async with self._driver:
                await _settle()
                if task.done():
                    return task.result()
                if not self._fire_next(end):
                    task.cancel()
                    raise TimeoutError(f"still waiting after {at_most:g} s on the fake clock")

    def _fire_next(self, end: float) -> bool:
        while self._due and self._due[0][0] <= end:
            moment, number = heapq.heappop(self._due)
            if callback := self._callbacks.pop(number, None):
                self._elapsed = moment
                callback()
                return True
        return False


async def _settle() -> None:
    """Let every task run until it waits. This reads the loop's private queue, as asyncio offers no other way."""
    ready = asyncio.get_running_loop()._ready  # type: ignore[attr-defined]
    for _ in range(_MAX_SPINS):
        await asyncio.sleep(0)
        if not ready:
            return
    raise RuntimeError("a task keeps running and never waits for the clock")
