"""The child's standard streams, and the thread that watches over it when its event loop cannot."""

import io
import os
import sys
import threading
import time
from collections.abc import Callable

from dsh_realms.config.plan import importing
from dsh_realms.core.supervisor import running

MAX_MESSAGE_BYTES = 64 << 20
PING = b'{"jsonrpc":"2.0","method":"ping"}\n'
_BLOCKED_AFTER_PINGS = 3
_EXIT_GRACE_SECONDS = 2


class Pipe:
    """Takes standard input and output for the bridge alone. What a hook or its subprocess prints goes to the log."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        self._writing = threading.Lock()
        self._unanswered = 0
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = _Attributed()

    def write(self, line: bytes) -> None:
        with self._writing:
            try:
                self._output.write(line)
                self._output.flush()
            except OSError:
                pass  # DSH has gone, and the reader is about to see that too

    def pong(self) -> None:
        self._unanswered = 0
        self.write(b'{"jsonrpc":"2.0","method":"pong"}\n')

    def listen(self, deliver: Callable[[bytes], object], blocked: Callable[[str], object]) -> None:
        """Both callbacks run in the reading thread. `deliver` gets each line, then an empty one at the end.

        `blocked` gets the name of a hook that has kept the loop from answering pings, before DSH kills us for it.
        """
        threading.Thread(target=self._read, args=(deliver, blocked), daemon=True).start()

    def _read(self, deliver: Callable[[bytes], object], blocked: Callable[[str], object]) -> None:
        try:
            while (line := self._input.readline(MAX_MESSAGE_BYTES + 1)).endswith(b"\n"):
                if line == PING:
                    self._unanswered += 1
                    if self._unanswered == _BLOCKED_AFTER_PINGS and (name := _hook_on_the_stack()):
                        blocked(name)
                deliver(line)
            deliver(b"")
        finally:
            # The loop normally ends the process long before this. One that is stuck must not outlive DSH.
            time.sleep(_EXIT_GRACE_SECONDS)
            os._exit(0)


def _hook_on_the_stack() -> str | None:
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and frame.f_globals.get("__name__") not in importing:
        frame = frame.f_back
    return importing[frame.f_globals["__name__"]] if frame else None


class _Attributed(io.TextIOWrapper):
    """Standard output, with the name of whoever printed."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(1, "wb", closefd=False), "utf-8", "backslashreplace", line_buffering=True)
        self._mid_line = False

    def write(self, text: str) -> int:
        hook = running.get()
        if text and hook and not self._mid_line:
            super().write(f"{hook.label} printed: ")
        self._mid_line = not text.endswith("\n") if text else self._mid_line
        return super().write(text)
