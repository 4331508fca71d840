"""The child's standard streams. The event loop reads the input, and a thread steps in while a hook blocks the loop.

Passing every line from a thread to the loop would add half a millisecond to a round trip. That is done only on
Windows, where a loop cannot watch the input.
"""

import asyncio
import contextlib
import io
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator

from dsh_base.config.modules import importing
from dsh_realms.core.supervisor import running

MAX_MESSAGE_BYTES = 64 << 20
_PING = b'{"jsonrpc":"2.0","method":"ping"}\n'
_BLOCKED_AFTER_PINGS = 3
_EXIT_GRACE_SECONDS = 2
_CHUNK_BYTES = 64 << 10
_STAND_IN_SECONDS = 0.5


class Pipe:
    """Takes standard input and output for the bridge alone. What a hook or its subprocess prints goes to the log."""

    def __init__(self) -> None:
        self._input = os.dup(0)
        self._unfinished_line = bytearray()
        self._has_ended = False
        self._reading = threading.Lock()
        self._output = os.fdopen(os.dup(1), "wb")
        self._writing = threading.Lock()
        self._unanswered = 0
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = _Attributed()

    def write(self, line: bytes) -> None:
        """Send a line to the plugin, from any thread."""
        with self._writing, contextlib.suppress(OSError):  # if DSH has gone, the reader is about to see that too
            self._output.write(line)
            self._output.flush()

    async def listen(self, receive: Callable[[bytes], object], blocked: Callable[[str], object]) -> None:
        """Pass each line to `receive` on the event loop, and return when DSH closes the pipe.

        The loop answers the plugin's pings. If a hook keeps it from doing so, the thread calls `blocked` with
        that hook's name, before DSH kills us for our silence.
        """
        loop = asyncio.get_running_loop()
        closed = asyncio.Event()
        loop_reads = sys.platform != "win32"

        def read(queue: Callable[..., object]) -> None:
            with self._reading:
                for line in self._waiting_lines():
                    self._unanswered += line == _PING
                    queue(self._pong if line == _PING else receive, line)
                    if line == _PING and self._unanswered == _BLOCKED_AFTER_PINGS and (name := _hook_on_the_stack()):
                        blocked(name)
                if self._has_ended:
                    queue(closed.set)

        def stand_in() -> None:
            try:
                while not self._has_ended:
                    time.sleep(_STAND_IN_SECONDS if loop_reads else 0)
                    read(loop.call_soon_threadsafe)
            finally:
                # The loop normally ends the process long before this. One that is stuck must not outlive DSH.
                time.sleep(_EXIT_GRACE_SECONDS)
                os._exit(0)

        if sys.platform != "win32":
            os.set_blocking(self._input, False)
            loop.add_reader(self._input, read, loop.call_soon)
        threading.Thread(target=stand_in, daemon=True).start()
        await closed.wait()
        if loop_reads:
            loop.remove_reader(self._input)

    def _waiting_lines(self) -> Iterator[bytes]:
        """Yield the whole lines that have arrived. A line over the limit ends the input."""
        while not self._has_ended:
            try:
                chunk = os.read(self._input, _CHUNK_BYTES)
            except BlockingIOError:
                return
            except ConnectionError:
                chunk = b""
            self._has_ended = not chunk
            for piece in io.BytesIO(chunk):
                self._unfinished_line += piece
                if len(self._unfinished_line) > MAX_MESSAGE_BYTES:
                    self._has_ended = True
                    return
                if piece.endswith(b"\n"):
                    yield bytes(self._unfinished_line)
                    self._unfinished_line.clear()

    def _pong(self, _ping: bytes) -> None:
        self._unanswered = 0
        self.write(b'{"jsonrpc":"2.0","method":"pong"}\n')


def _hook_on_the_stack() -> str | None:
    """Name the innermost hook whose code the event loop's thread is running."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and frame.f_globals.get("__name__") not in importing:
        frame = frame.f_back
    return importing[frame.f_globals["__name__"]] if frame else None


class _Attributed(io.TextIOWrapper):
    """Standard output for hooks. It puts the name of the running hook before each line."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(1, "wb", closefd=False), "utf-8", "backslashreplace", line_buffering=True)
        self._mid_line = False

    def write(self, text: str) -> int:
        hook = running.get()
        if text and hook and not self._mid_line:
            super().write(f"{hook.label} printed: ")
        self._mid_line = not text.endswith("\n") if text else self._mid_line
        return super().write(text)
