"""Dispatch, in Cordis's five modes.

Handlers run by `order`, then by their hook's place in the config, then as registered. In a waterfall the first is the
outermost. Nothing here is shared between two dispatches, so sessions never wait for one another.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_realms.core.deadline import uncharged
from dsh_realms.core.realm import Realm, Undo
from dsh_realms.core.supervisor import Handler, Supervisor
from dsh_realms.events import Event, Middleware, Next, SessionEvent

R = TypeVar("R")


class Bus:
    """Delivers events to the handlers that serve their session. One that fails is skipped."""

    def __init__(self, supervisor: Supervisor, tasks: TaskGroup, realm_of: Callable[[str], Realm]) -> None:
        self._supervisor = supervisor
        self._tasks = tasks
        self._realm_of = realm_of
        self._handlers: dict[Handler, tuple[type[Event], frozenset[str] | None]] = {}
        self._chains: dict[tuple[type[Event], str], list[Handler]] = {}

    def listen(self, kind: type[Event], handler: Handler, types: frozenset[str] | None = None) -> Undo:
        """Add a handler, and return the function that removes it. `types` narrows `SessionEvent` to some types."""
        self._handlers[handler] = (kind, types)
        self._chains.clear()

        def undo() -> None:
            del self._handlers[handler]
            self._chains.clear()

        return undo

    @property
    def subscriptions(self) -> list[tuple[Handler, type[Event], frozenset[str] | None]]:
        """Every handler, in the order of dispatch."""
        ordered = sorted(self._handlers, key=lambda handler: (handler.order, handler.hook.rank))
        return [(handler, *self._handlers[handler]) for handler in ordered]

    def emit(self, event: Event) -> None:
        """Start every handler, and do not wait for any."""
        for handler in self._chain(event):
            self._tasks.start_soon(self._call, handler, event)

    async def parallel(self, event: Event) -> None:
        """Start every handler, and wait for all."""
        chain = self._chain(event)
        with uncharged():
            if len(chain) == 1:
                await self._call(chain[0], event)
            elif chain:
                async with anyio.create_task_group() as group:
                    for handler in chain:
                        group.start_soon(self._call, handler, event)

    async def serial(self, event: Event) -> Any:
        """Await one handler after another, until one returns something other than None or False."""
        with uncharged():
            for handler in self._chain(event):
                if _bails(value := await self._call(handler, event)):
                    return value
        return None

    def bail(self, event: Event) -> Any:
        """Do as `serial` does, for a caller that cannot wait. Its handlers must be plain functions."""
        for handler in self._chain(event):
            result = self._supervisor.run_now(handler, event.name, event)
            if self._supervisor.judge(handler, event.name, result) and _bails(result.value):
                return result.value
        return None

    async def waterfall(self, event: Middleware[R], last: Next[R]) -> R:
        """Run the handlers one inside the other, with `last` innermost. An error from `last` reaches the caller."""
        with uncharged():
            return await self._wrap(self._chain(event), event, last)

    async def _wrap(self, chain: list[Handler], event: Middleware[R], last: Next[R]) -> R:
        if not chain:
            return await last()
        handler = chain[0]
        calls = 0
        passed: list[R] = []
        raised: list[Exception] = []

        async def rest() -> R:
            nonlocal calls
            calls += 1
            if calls > 1:
                raise RuntimeError("next() was called twice")
            try:
                with uncharged():
                    passed.append(await self._wrap(chain[1:], event, last))
            except Exception as error:
                raised.append(error)
                raise
            return passed[0]

        def check(value: object) -> str:
            if calls > 1:
                return "next() was called twice"
            return "" if passed and value is passed[0] else _fault_in(value, event.result)

        result = await self._supervisor.run(handler, event.name, event, rest, check=check)
        calls += 1  # a task that the handler left behind must not run the rest later
        if raised:
            raise raised[0]
        if self._supervisor.judge(handler, event.name, result):
            value: R = result.value
            return value
        return passed[0] if passed else await self._wrap(chain[1:], event, last)

    async def _call(self, handler: Handler, event: Event) -> Any:
        result = await self._supervisor.run(handler, event.name, event)
        return result.value if self._supervisor.judge(handler, event.name, result) else None

    def _chain(self, event: Event) -> list[Handler]:
        logged = event.type if isinstance(event, SessionEvent) else ""
        if (chain := self._chains.get(key := (type(event), logged))) is None:
            chain = self._chains[key] = [
                handler
                for handler, kind, types in self.subscriptions
                if isinstance(event, kind) and (types is None or logged in types)
            ]
        realm = self._realm_of(event.session_id)
        return [handler for handler in chain if handler.hook.serves(realm)]


def _bails(value: object) -> bool:
    return value is not None and value is not False


def _fault_in(value: object, expected: type) -> str:
    """Say what is wrong with a handler's result. Its fields are checked here, while we know which hook to blame."""
    if not isinstance(value, expected):
        return f"it returned {type(value).__name__}, not {expected.__name__}"
    if isinstance(value, msgspec.Struct) and expected.__module__ == Event.__module__:
        try:
            msgspec.json.decode(msgspec.json.encode(value), type=expected)
        except (TypeError, ValueError) as error:
            return f"it returned a bad {expected.__name__}: {error}"
    return ""
