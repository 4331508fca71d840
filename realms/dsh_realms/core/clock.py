"""Time and threads, behind one interface, so that a test can own them."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

import anyio

T = TypeVar("T")


class Clock:
    """The real clock, and real threads."""

    def now(self) -> float:
        """Return the seconds since the epoch."""
        return time.time()

    def monotonic(self) -> float:
        """Return seconds on a clock that never goes back, for measuring durations."""
        return time.monotonic()

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Callable[[], object]:
        """Call `callback()` after a delay, and return the function that cancels the call."""
        return asyncio.get_running_loop().call_later(seconds, callback).cancel

    async def offload(self, work: Callable[[], T]) -> T:
        """Run `work` in a thread. A cancelled caller does not wait for the thread, which cannot be stopped."""
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)

    def millis(self) -> int:
        """Return the milliseconds since the epoch."""
        return int(self.now() * 1000)

    async def sleep(self, seconds: float) -> None:
        """Wait for so many seconds of this clock."""
        woken = anyio.Event()
        cancel = self.call_later(seconds, woken.set)
        try:
            await woken.wait()
        finally:
            cancel()
