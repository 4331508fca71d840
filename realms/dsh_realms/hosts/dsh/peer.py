"""JSON-RPC with the plugin, in both directions, one message a line.

Any message from the plugin may have the extra member `report`: a session's figures and what it has logged since the
last report. Hooks hear those events before the request is served, or before the answered call returns.
"""

import asyncio
import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_base.errors import HostError, Refusal
from dsh_base.events import Session, SessionEvent, well_formed
from dsh_base.storage import openable
from dsh_realms.hosts.dsh.pipe import MAX_MESSAGE_BYTES

T = TypeVar("T")

_NULL = msgspec.Raw(b"null")
_HEAD = re.compile(rb'\{"jsonrpc":"2\.0","id":(\d{1,15}),"(\w+)"')
_serving: ContextVar[int | None] = ContextVar("request being served", default=None)


class Report(msgspec.Struct, rename="camel"):
    """A session as it is now, and the events that it has logged since the last report."""

    session: Session
    engine_realm: str | None = None
    """The realm whose compaction service this session uses."""
    events: list[SessionEvent] = []

    def __post_init__(self) -> None:
        if path := self.session.transcript:
            self.session = msgspec.structs.replace(self.session, transcript=openable(path))


class _Fault(msgspec.Struct):
    message: str


class Incoming(msgspec.Struct):
    """One line from the plugin: a request, a notification (which has no `id`) or an answer (which has no `method`)."""

    id: int | None = None
    method: str | None = None
    params: msgspec.Raw = _NULL
    result: msgspec.Raw = _NULL
    error: _Fault | None = None
    report: Report | None = None

    def read(self, kind: type[T]) -> T:
        """Decode the parameters."""
        return msgspec.json.decode(self.params, type=kind)


class Server(Protocol):
    """Whoever acts on what the plugin sends."""

    def absorb(self, report: Report) -> None:
        """Queue a report's events, without waiting."""

    async def settle(self, session_id: str) -> None:
        """Wait until hooks have heard every queued event of a session."""

    async def serve(self, request: Incoming) -> object:
        """Return the result of a request."""


_decode = msgspec.json.Decoder(Incoming).decode


class Peer:
    """Our end of the conversation. It serves each request in a task of its own, and matches answers to our calls."""

    def __init__(self, tasks: TaskGroup, write: Callable[[bytes], object], server: Server) -> None:
        self.server = server
        self._tasks = tasks
        self._write = write
        self._calls: dict[int, asyncio.Future[Incoming]] = {}
        self._requests: dict[int, anyio.CancelScope] = {}
        self._last_id = 0

    @property
    def has_answered_all(self) -> bool:
        """Whether every request of the plugin has been answered."""
        return not self._requests

    def receive(self, line: bytes) -> None:
        """Act on one line. This never waits, so reports are queued in the order in which they were sent."""
        try:
            message = _decode(line)
        except (ValueError, RecursionError) as error:
            self._refuse(line, "it is nested too deeply" if isinstance(error, RecursionError) else str(error))
            return
        if message.report:
            self.server.absorb(message.report)
        if message.id is None:
            if message.method == "cancel" and (scope := self._requests.get(message.read(dict)["id"])):
                scope.cancel()
        elif message.method:
            self._requests[message.id] = anyio.CancelScope()
            self._tasks.start_soon(self._answer, message.id, message)
        else:
            self._return(message.id, message)

    def notify(self, method: str, **params: object) -> None:
        """Tell the plugin something, and expect no answer."""
        self._send(method=method, params=params)

    async def call(self, method: str, returns: Callable[..., T] | Any, /, **params: object) -> T:
        """Ask the plugin and return its answer as the type `returns`. Raises `HostError` if DSH could not do it.

        The plugin is told which of its requests the call is made for, so that stopping that turn stops the call too.
        """
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params, within=_serving.get())
        answered = self._calls[self._last_id] = asyncio.get_running_loop().create_future()
        answer = await answered
        if answer.report:
            await self.server.settle(answer.report.session.id)
        if answer.error:
            raise HostError(answer.error.message)
        value: T = msgspec.json.decode(answer.result, type=returns)
        return value

    def _return(self, number: int, answer: Incoming) -> None:
        """Hand an answer to its caller. If the caller was cancelled, hooks must still hear the answer's events."""
        if (call := self._calls.pop(number, None)) and not call.cancelled():
            call.set_result(answer)
        elif answer.report:
            self._tasks.start_soon(self.server.settle, answer.report.session.id)

    async def _answer(self, number: int, request: Incoming) -> None:
        """Serve a request. A user's turn is waiting for the answer, so every path through here sends one."""
        _serving.set(number)
        cause = "cancelled"
        try:
            if request.report:
                await self.server.settle(request.report.session.id)
            with self._requests[number]:
                self._send(id=number, result=await self.server.serve(request))
                cause = ""
        except Exception as error:
            cause = str(error) if isinstance(error, Refusal | HostError) else f"{type(error).__name__}: {error}"
        finally:
            del self._requests[number]
            if cause:
                self._send(id=number, error={"code": -32000, "message": well_formed(cause)})

    def _refuse(self, line: bytes, cause: str) -> None:
        """Fail whoever waits for a line that cannot be parsed. The plugin writes the id first, so that we can tell."""
        if not (head := _HEAD.match(line)):
            return
        text = f"the message could not be read: {cause}"
        if head[2] == b"method":
            self._send(id=int(head[1]), error={"code": -32700, "message": text})
        else:
            self._return(int(head[1]), Incoming(error=_Fault(text)))

    def _send(self, **members: object) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0", **members}) + b"\n"
        if len(line) > MAX_MESSAGE_BYTES:
            raise Refusal(f"a message of {len(line):,} bytes is over the bridge's limit of {MAX_MESSAGE_BYTES:,}")
        self._write(line)
