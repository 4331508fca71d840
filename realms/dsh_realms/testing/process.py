"""A running DSH, spoken to in JSON-RPC lines on its standard streams.

The makers' Python client speaks the same protocol, but a turn there has no deadline, and the process id and the log
are private to it.
"""

import contextlib
import itertools
import json
import subprocess
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

T = TypeVar("T")


class DshError(Exception):
    """DSH refused a request, exited or took too long. The message ends with its log."""


class Process:
    """Output that is not protocol, and all of standard error, is appended to `log`; session events to `events`."""

    def __init__(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        log: list[str],
        events: defaultdict[str, list[dict[str, Any]]],
    ) -> None:
        self._timeout, self._log, self._events = timeout, log, events
        self.idle_at: dict[str, int] = {}
        """How many events each session had logged when it last became idle."""
        self._changed = threading.Condition()
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._responses: dict[int, dict[str, Any]] = {}
        self._ended = False
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace"
        )
        self.pid = self._child.pid
        assert self._child.stdin
        self._input = self._child.stdin
        self._readers = [
            threading.Thread(target=self._read_output, args=(self._child.stdout,), daemon=True),
            threading.Thread(target=self._read_errors, args=(self._child.stderr,), daemon=True),
        ]
        for reader in self._readers:
            reader.start()

    def request(self, method: str, **params: Any) -> Any:
        number = self._send(method, params)
        response = self.wait(lambda: self._responses.pop(number, None), method)
        if "error" in response:
            raise self._error(f"{method} failed: {response['error']['message']}")
        return response.get("result")

    def wait(self, ready: Callable[[], T | None], what: str) -> T:
        """Block until `ready` gives a true value. It is asked again after each response, log line and idle session."""
        with self._changed:
            found = self._changed.wait_for(lambda: ready() or self._ended, self._timeout)
            if found is True and self._ended:
                found = ready() or False
        if found:
            return found  # type: ignore[return-value]
        if not self._ended:
            raise self._error(f"Waited {self._timeout} s in vain for {what}.")
        self._readers[1].join(1)
        raise self._error(f"DSH exited with status {self._child.wait()} before {what}.")

    def stop(self, *, kill: bool = False) -> None:
        """Let DSH flush its logs and exit; with `kill`, or if it does not, end it as a crash would."""
        if not kill:
            self._send("shutdown", {})
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(10)
        self._child.kill()
        self._child.wait()
        with contextlib.suppress(OSError):
            self._input.close()
        for reader in self._readers:
            reader.join(2)  # a process that DSH left behind can hold a pipe open

    def _send(self, method: str, params: Mapping[str, Any]) -> int:
        with self._writing, contextlib.suppress(OSError, ValueError):  # `wait` reports the exit, with the log
            number = next(self._ids)
            self._input.write(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n")
            self._input.flush()
        return number

    def _error(self, message: str) -> DshError:
        return DshError(f"{message}\nDSH's log:\n{''.join(self._log[-100:])}")

    def _read_errors(self, stream: IO[str]) -> None:
        with stream:
            self._take(stream, self._log.append)

    def _read_output(self, stream: IO[str]) -> None:
        with stream:
            self._take(stream, self._receive)
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _take(self, lines: Iterable[str], handle: Callable[[str], None]) -> None:
        for line in lines:
            with self._changed:
                handle(line)
                if '"session.event"' not in line[:50]:  # waking a waiter for each event would show in the step time
                    self._changed.notify_all()

    def _receive(self, line: str) -> None:
        match json.loads(line) if line.startswith('{"jsonrpc"') and line.endswith("\n") else None:
            case None:
                self._log.append(line)
            case {"method": "session.event", "params": {"sessionId": session, "event": event}}:
                self._events[session].append(event)
            case {"method": "session.status", "params": {"sessionId": session, "status": "idle"}}:
                self.idle_at[session] = len(self._events[session])
            case {"id": number} as response:
                self._responses[number] = response
