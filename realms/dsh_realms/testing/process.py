"""A running DSH, spoken to in JSON-RPC lines on its standard streams.

The makers' Python client speaks the same protocol, but a turn there has no deadline, and the process id and the log
are private to it.
"""

import contextlib
import itertools
import json
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from subprocess import PIPE, Popen, TimeoutExpired
from typing import IO, Any, TypeVar

from dsh_realms.testing.launch import Launch

T = TypeVar("T")


class DshError(Exception):
    """DSH refused a request, exited or took too long. The message ends with its log."""


class Process:
    """Starts DSH. What it prints besides the protocol is appended to `log`, and each session's events to `events`."""

    def __init__(self, launch: Launch, log: list[str], events: defaultdict[str, list[dict[str, Any]]]) -> None:
        self._timeout = launch.timeout
        self._log = log
        self._first_line = len(log)
        self._events = events
        self.at_rest_after: dict[str, int] = {}
        """How many events each session had logged when it last came to rest."""
        self._changed = threading.Condition()
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._responses: dict[int, dict[str, Any]] = {}
        self._ended = False
        streams: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "errors": "replace"}
        self._child = Popen(launch.argv, cwd=launch.workspace, env=launch.env, encoding="utf-8", **streams)
        self.pid = self._child.pid
        assert self._child.stdin
        self._input = self._child.stdin
        self._readers = [
            threading.Thread(target=self._read_output, args=(self._child.stdout,), daemon=True),
            threading.Thread(target=self._read, args=(self._child.stderr, log.append), daemon=True),
        ]
        for reader in self._readers:
            reader.start()

    @property
    def printed(self) -> str:
        """What this process has added to the log."""
        return "".join(self._log[self._first_line :])

    def request(self, method: str, **params: Any) -> Any:
        """Send a request and return its result. Raises `DshError` if DSH refuses it."""
        number = self._send(method, params)
        response = self.wait(lambda: self._responses.get(number), method)
        if "error" in response:
            raise self._error(f"{method} failed: {response['error']['message']}")
        return response.get("result")

    def wait(self, ready: Callable[[], T | None], what: str) -> T:
        """Block until `ready` gives a true value. It is asked again after each response, log line and ended turn."""
        with self._changed:
            self._changed.wait_for(lambda: ready() or self._ended, self._timeout)
            if found := ready():
                return found
        if not self._ended:
            raise self._error(f"Waited {self._timeout} s in vain for {what}.")
        self._readers[1].join(1)
        raise self._error(f"DSH exited with status {self._child.wait()} before {what}.")

    def stop(self, *, kill: bool = False) -> None:
        """Let DSH flush its logs and exit; with `kill`, or if it does not, end it as a crash would."""
        if not kill:
            self._send("shutdown", {})
            with contextlib.suppress(TimeoutExpired):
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

    def _read_output(self, stream: IO[str]) -> None:
        self._read(stream, self._receive)
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _read(self, stream: IO[str], handle: Callable[[str], None]) -> None:
        for line in stream:
            with self._changed:
                handle(line)
                if '"session.event"' not in line[:50]:  # waking a waiter for each event would show in the step time
                    self._changed.notify_all()
        stream.close()

    def _receive(self, line: str) -> None:
        match json.loads(line) if line.startswith('{"jsonrpc"') and line.endswith("\n") else None:
            case None:
                self._log.append(line)
            case {"method": "session.event", "params": {"sessionId": session, "event": event}}:
                self._events[session].append(event)
            case {"method": "session.status", "params": {"sessionId": session, "status": "idle"}}:
                self.at_rest_after[session] = len(self._events[session])
            case {"id": number} as response:
                self._responses[number] = response
