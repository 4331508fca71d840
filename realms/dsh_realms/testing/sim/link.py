"""Connects the simulated host to the hooks. Like the real child it can die, and the host then goes on without it."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

import anyio

from dsh_base.config.plan import Plan
from dsh_base.errors import HostError
from dsh_base.events import ROOT, Model, Session
from dsh_base.services import Compacted, Compaction, Limit, Limits, Models, Pressure, Sessions, Snapshot
from dsh_realms.core.deadline import uncharged
from dsh_realms.core.guards import Interest
from dsh_realms.core.runtime import Runtime, open_runtime

if TYPE_CHECKING:
    from dsh_realms.testing.sim.agent import Agent
    from dsh_realms.testing.sim.engine import SimEngine
    from dsh_realms.testing.sim.host import Sim

T = TypeVar("T")


def spawn(work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """Start a task that inherits no deadline or other context, as if it ran in the other process."""
    return asyncio.create_task(work, context=contextvars.Context())


class Link:
    """One life of the hooks' runtime, from its start until it is killed."""

    runtime: Runtime

    def __init__(self, sim: "Sim") -> None:
        self.sim = sim
        self.alive = False
        self._sent: dict[str, int] = {}
        self._last_interests: dict[str, Interest] = {}

    async def start(self, plan: Plan, log: Callable[[str], object]) -> None:
        """Open the runtime, and return once its hooks have loaded."""
        ready = asyncio.get_running_loop().create_future()
        self._task = spawn(self._live(plan, log, ready))
        await asyncio.wait([ready, self._task], return_when=asyncio.FIRST_COMPLETED)
        if self._task.done():
            self._task.result()

    async def stop(self) -> None:
        """Kill the runtime, with all its work in hand."""
        self._last_interests = self.runtime.interests()
        self.alive = False
        self.runtime.tasks.cancel_scope.cancel()
        await self._task

    def interest(self, realm: str) -> Interest:
        """Return what the hooks of a realm listen to, or listened to when they died."""
        if self.alive:
            return self.runtime.interest(realm)
        known = self._last_interests
        return known.get(realm) or known.get(realm.lower()) or known[ROOT]

    async def _live(self, plan: Plan, log: Callable[[str], object], ready: "asyncio.Future[None]") -> None:
        async with open_runtime(plan, clock=self.sim.clock, log=log) as self.runtime:
            self.runtime.provide(Sessions, _Sessions(self))
            self.runtime.provide(Models, _Models(self.sim))
            self.runtime.provide(Pressure, _Pressure(self))
            self.runtime.provide(Limits, _Limits(self.sim.limits))
            self.alive = True
            ready.set_result(None)
            await anyio.sleep_forever()

    async def ask(self, agent: "Agent", work: Callable[[Runtime, Session], Awaitable[T]] | None = None) -> T | None:
        """Report the session, and then run `work` in the runtime. Return None if the hooks are dead, or die."""
        if not self.alive:
            return None
        session = self.report(agent)
        answers: list[T] = []
        scope = anyio.CancelScope()
        done = asyncio.Event()

        async def serve() -> None:
            try:
                await self.runtime.event_queue.settle(session.id)
                with scope:
                    if work:
                        answers.append(await work(self.runtime, session))
                    if self.alive:
                        agent.handled = max(agent.handled, session.seq + 1)
            finally:
                done.set()

        contextvars.Context().run(self.runtime.tasks.start_soon, serve)
        try:
            await done.wait()
        except asyncio.CancelledError:
            scope.cancel()
            raise
        return answers[0] if answers and self.alive else None

    def report(self, agent: "Agent") -> Session:
        """Give the runtime the session's latest figures, and the events that it has not had."""
        session = agent.describe()
        realm = agent.engine_realm
        self.runtime.enter(session)
        if realm is not None and Compaction.service_name not in self.runtime.realm(realm).services:
            self.runtime.provide(Compaction, _Compaction(self, realm), realm=realm)
        unsent = range(max(self._sent.get(session.id, 0), agent.handled), session.seq + 1)
        self._sent[session.id] = session.seq + 1
        self.runtime.event_queue.push(session.id, map(agent.log.live, unsent))
        return session

    async def call(self, agent: "Agent", work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Do work in the host for a hook. The work outlives the hook, and hooks hear its events before it returns."""
        if not self.alive:
            raise HostError("the host has gone")
        task = agent.spawn(work())
        with uncharged():
            await asyncio.wait([task])
        self.report(agent)
        await self.runtime.event_queue.settle(agent.log.id)
        if task.cancelled():
            raise HostError("the turn was cancelled")
        return task.result()

    def agent(self, session_id: str) -> "Agent":
        """Return an open session's agent, or raise `HostError`."""
        agent = self.sim.agents.get(session_id)
        if not (agent and agent.is_open):
            raise HostError("that session is not open in this host")
        return agent


class _Sessions:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def get(self, session_id: str) -> Session | None:
        agent = self._link.sim.agents.get(session_id)
        return await self._after_report(agent, agent.describe()) if agent and agent.is_open else None

    async def flush(self, session_id: str) -> None:
        agent = self._link.agent(session_id)
        agent.log.flush()
        await self._after_report(agent, None)

    async def snapshot(self, session_id: str) -> Snapshot:
        agent = self._link.agent(session_id)
        return await self._after_report(agent, agent.log.snapshot())

    async def _after_report(self, agent: "Agent", answer: T) -> T:
        self._link.report(agent)
        await anyio.lowlevel.checkpoint()
        await self._link.runtime.event_queue.settle(agent.log.id)
        return answer


class _Compaction:
    def __init__(self, link: Link, realm: str) -> None:
        self._link = link
        self._realm = realm

    async def compact_if_needed(self, session_id: str) -> Compacted | None:
        agent, engine = self._find(session_id)
        return await self._link.call(agent, lambda: engine.compact_all_but(agent.log))

    async def compact_region(self, session_id: str, first: int, last: int, summary: str | None = None) -> Compacted:
        agent, engine = self._find(session_id)
        return await self._link.call(agent, lambda: engine.compact_region(agent.log, first, last, summary))

    def _find(self, session_id: str) -> tuple["Agent", "SimEngine"]:
        agent = self._link.agent(session_id)
        if agent.engine is None or agent.engine_realm != self._realm:
            raise HostError("this realm has no compaction engine for that session")
        return agent, agent.engine


class _Pressure:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def relieve(self, session_id: str) -> bool:
        agent = self._link.agent(session_id)

        async def is_full() -> bool:
            return agent.engine is not None and agent.engine.must_compact(agent.log, agent.engine_window)

        return await self._link.call(agent, is_full)

    async def prune(self, session_id: str) -> None:
        """Do nothing, as a DSH does that has no pruner."""


class _Limits:
    def __init__(self, held: dict[str, Limit]) -> None:
        self.held = held

    def set(self, session_id: str, limit: Limit | None) -> None:
        if limit:
            self.held[session_id] = limit
        else:
            self.held.pop(session_id, None)


class _Models:
    def __init__(self, sim: "Sim") -> None:
        self._sim = sim

    async def describe(self, provider: str | None = None, name: str | None = None) -> Model | None:
        served = self._sim.served_model
        return served if not (provider and name) or (provider, name) == (served.provider, served.name) else None
