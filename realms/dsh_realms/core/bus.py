"""Dispatch, in Cordis's five modes.

Handlers run by `order`, then by their hook's place in the config, then as registered. In a waterfall the first is the
outermost. Nothing here is shared between two dispatches, so sessions never wait for one another.
"""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_base.events import Event, Middleware, Next, Opening, SessionEvent, ToolEvent
from dsh_realms.core.deadline import uncharged
from dsh_realms.core.realm import Hook, Realm, Undo
from dsh_realms.core.supervisor import Check, Handler, Result, Supervisor

R = TypeVar("R")
Names = frozenset[str] | None
"""The types of logged event, or the tools, that a handler is limited to. None stands for all."""
Conclude = Callable[[Handler, Result, Next[R]], Awaitable[R]]
"""Decides what a waterfall's handler passes outwards, from how it ended and from the result of the handlers inside."""


class Bus:
    """Delivers events to the handlers that serve their session. One that fails is skipped."""

    def __init__(self, supervisor: Supervisor, tasks: TaskGroup, realm_of: Callable[[str], Realm]) -> None:
        self._supervisor = supervisor
        self._tasks = tasks
        self._realm_of = realm_of
        self._handlers: dict[Handler, tuple[type[Event], Names]] = {}
        self._chains: dict[tuple[type[Event], str], list[Handler]] = {}

    def listen(self, kind: type[Event], handler: Handler, names: Names = None) -> Undo:
        """Add a handler, and return the function that removes it."""
        self._handlers[handler] = (kind, names)
        self._chains.clear()

        def undo() -> None:
            del self._handlers[handler]
            self._chains.clear()

        return undo

    def reorder(self) -> None:
        """Sort the handlers again, after hooks have changed places in the config."""
        self._chains.clear()

    @property
    def subscriptions(self) -> list[tuple[Handler, type[Event], Names]]:
        """Every handler, in the order of dispatch."""
        ordered = sorted(self._handlers, key=lambda handler: (handler.order, handler.hook.rank))
        return [(handler, *self._handlers[handler]) for handler in ordered]

    def wanted(self, events: tuple[type[Event], ...], among: Callable[[Hook], bool]) -> Names:
        """Return the names for which some hooks listen to any of `events`: none, some, or None for all."""
        return union(
            names
            for handler, (kind, names) in self._handlers.items()
            if among(handler.hook) and any(issubclass(event, kind) for event in events)
        )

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

    async def collect(self, event: Event, check: Check) -> list[tuple[Hook, Any]]:
        """Await one handler after another, and return what each gave, with its hook. A failed one gives None."""
        with uncharged():
            return [(handler.hook, await self._call(handler, event, check)) for handler in self._chain(event)]

    def bail(self, event: Event) -> Any:
        """Do as `serial` does, for a caller that cannot wait. Its handlers must be plain functions."""
        for handler in self._chain(event):
            result = self._supervisor.run_now(handler, event.topic(), event)
            if self._supervisor.judge(handler, event.topic(), result) and _bails(result.value):
                return result.value
        return None

    async def is_idle(self, event: Opening) -> bool:
        """Return whether every handler of a step says that it would do nothing. No handler is run."""
        for handler in self._chain(event):
            if not handler.idle:
                return False
            result = await self._supervisor.run(handler.idle, "idle", event.session)
            if not (self._supervisor.judge(handler.idle, "idle", result) and result.value is True):
                return False
        return True

    async def waterfall(self, event: Middleware[R], last: Next[R], conclude: Conclude[R] | None = None) -> R:
        """Run the handlers one inside the other, with `last` innermost. An error from `last` reaches the caller."""

        async def skip_if_failed(handler: Handler, result: Result, rest: Next[R]) -> R:
            return result.value if self._supervisor.judge(handler, event.topic(), result) else await rest()

        with uncharged():
            return await self._wrap(self._chain(event), event, last, conclude or skip_if_failed)

    async def _wrap(self, chain: list[Handler], event: Middleware[R], last: Next[R], conclude: Conclude[R]) -> R:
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
                    passed.append(await self._wrap(chain[1:], event, last, conclude))
            except Exception as error:
                raised.append(error)
                raise
            return passed[0]

        async def rest_once() -> R:
            return passed[0] if passed else await self._wrap(chain[1:], event, last, conclude)

        def check(value: object) -> str:
            if calls > 1:
                return "next() was called twice"
            return "" if passed and value is passed[0] else _fault_in(value, event.result)

        result = await self._supervisor.run(handler, event.topic(), event, rest, check=check)
        calls += 1  # a task that the handler left behind must not run the rest later
        if raised:
            raise raised[0]
        return await conclude(handler, result, rest_once)

    async def _call(self, handler: Handler, event: Event, check: Check | None = None) -> Any:
        result = await self._supervisor.run(handler, event.topic(), event, check=check)
        return result.value if self._supervisor.judge(handler, event.topic(), result) else None

    def _chain(self, event: Event) -> list[Handler]:
        name = _name_in(event)
        if (chain := self._chains.get(key := (type(event), name))) is None:
            chain = self._chains[key] = [
                handler
                for handler, kind, names in self.subscriptions
                if isinstance(event, kind) and (names is None or name in names)
            ]
        realm = self._realm_of(event.session_id)
        return [handler for handler in chain if handler.hook.serves(realm)]


def union(sets: Iterable[Names]) -> Names:
    """Return all the names in any of the sets, or None if one of them stands for all."""
    found: frozenset[str] = frozenset()
    for names in sets:
        if names is None:
            return None
        found |= names
    return found


def _name_in(event: Event) -> str:
    """Return what a handler's filter is matched against."""
    if isinstance(event, SessionEvent):
        return event.type
    return event.name.lower() if isinstance(event, ToolEvent) else ""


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
