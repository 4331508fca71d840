"""JSON-RPC in both directions, one message a line.

Any message from the plugin may have the extra member `report`: a session's figures and what it has logged since the
last report. Those events are handled before the request is, or before the answered call returns.
"""

import re
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_realms.errors import HostError, NotSmaller, Refusal
from dsh_realms.events import Session, SessionEvent, well_formed
from dsh_realms.hosts.dsh.pipe import MAX_MESSAGE_BYTES

T = TypeVar("T")

_NULL = msgspec.Raw(b"null")
_HEAD = re.compile(rb'\{"jsonrpc":"2\.0","id":(\d{1,15}),"(\w+)"')
_serving: ContextVar[int | None] = ContextVar("request being served", default=None)


class Report(msgspec.Struct, rename="camel"):
    session: Session
    engine_realm: str | None = None
    """The realm whose compaction service this session uses."""
    events: list[SessionEvent] = []


class _Fault(msgspec.Struct):
    message: str
    data: str = ""


class Incoming(msgspec.Struct):
    id: int | None = None
    method: str | None = None
    params: msgspec.Raw = _NULL
    result: msgspec.Raw = _NULL
    error: _Fault | None = None
    report: Report | None = None


@dataclass
class _Call:
    done: anyio.Event = field(default_factory=anyio.Event)
    reply: Incoming | None = None


_decode = msgspec.json.Decoder(Incoming).decode


class Peer:
    def __init__(
        self,
        tasks: TaskGroup,
        write: Callable[[bytes], object],
        serve: Callable[[Incoming], Awaitable[object]],
        absorb: Callable[[Report], object],
        settle: Callable[[str], Coroutine[Any, Any, object]],
    ) -> None:
        self._tasks, self._write, self._serve, self._absorb, self._settle = tasks, write, serve, absorb, settle
        self._calls: dict[int, _Call] = {}
        self._scopes: dict[int, anyio.CancelScope] = {}
        self._last_id = 0

    @property
    def idle(self) -> bool:
        return not self._scopes

    def receive(self, line: bytes) -> None:
        """Never waits, so that reports are queued in the order in which they were sent."""
        try:
            message = _decode(line)
        except (ValueError, RecursionError) as error:
            self._refuse(line, "it is nested too deeply" if isinstance(error, RecursionError) else str(error))
            return
        if message.report:
            self._absorb(message.report)
        if message.id is None:
            if message.method == "cancel" and (scope := self._scopes.get(msgspec.json.decode(message.params)["id"])):
                scope.cancel()
        elif message.method:
            self._scopes[message.id] = anyio.CancelScope()
            self._tasks.start_soon(self._answer, message.id, message)
        elif call := self._calls.pop(message.id, None):
            call.reply = message
            call.done.set()
        elif message.report:  # its caller was cancelled
            self._tasks.start_soon(self._settle, message.report.session.id)

    def notify(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    async def call(self, method: str, returns: Callable[..., T] | Any, /, **params: object) -> T:
        """Ask the plugin. It learns which of its requests this is for, and lends the call that turn's abort signal."""
        self._last_id = number = self._last_id + 1
        call = self._calls[number] = _Call()
        try:
            self._send(id=number, method=method, params=params, within=_serving.get())
            await call.done.wait()
        finally:
            self._calls.pop(number, None)
            if call.reply and call.reply.report:
                await self._settle(call.reply.report.session.id)
        assert call.reply
        if error := call.reply.error:
            raise (NotSmaller if error.data == "not-smaller" else HostError)(error.message)
        value: T = msgspec.json.decode(call.reply.result, type=returns)
        return value

    async def _answer(self, number: int, message: Incoming) -> None:
        """The plugin is waiting with a turn in its hands, so every path through here answers."""
        _serving.set(number)
        cause = "cancelled"
        try:
            if message.report:
                await self._settle(message.report.session.id)
            with self._scopes[number]:
                self._send(id=number, result=await self._serve(message))
                cause = ""
        except Exception as error:
            cause = str(error) if isinstance(error, Refusal | HostError) else f"{type(error).__name__}: {error}"
        finally:
            del self._scopes[number]
            if cause:
                self._send(id=number, error={"code": -32000, "message": well_formed(cause)})

    def _refuse(self, line: bytes, cause: str) -> None:
        """The plugin writes the id first, so even a line that cannot be parsed tells who is waiting."""
        if not (head := _HEAD.match(line)):
            return
        number, text = int(head[1]), f"the message could not be read: {cause}"
        if head[2] == b"method":
            self._send(id=number, error={"code": -32700, "message": text})
        elif call := self._calls.pop(number, None):
            call.reply = Incoming(error=_Fault(text))
            call.done.set()

    def _send(self, **members: object) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0", **members}) + b"\n"
        if len(line) > MAX_MESSAGE_BYTES:
            raise Refusal(f"a message of {len(line):,} bytes is over the bridge's limit of {MAX_MESSAGE_BYTES:,}")
        self._write(line)
