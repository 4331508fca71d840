"""The runtime as a host sees it: one object that loads the hooks and takes every call for them."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_realms.config.plan import Plan
from dsh_realms.core.bus import Bus
from dsh_realms.core.clock import Clock
from dsh_realms.core.context import Context, service_name
from dsh_realms.core.endpoints import Answer, Endpoints
from dsh_realms.core.event_queue import EventQueue
from dsh_realms.core.realm import Realm, Undo
from dsh_realms.core.supervisor import Supervisor
from dsh_realms.core.tree import RealmTree
from dsh_realms.events import ROOT, Session, SessionClosed


def log_to_stderr(text: str) -> None:
    """Write a line of the log to standard error, under our name."""
    print(f"dsh-hooks: {text}", file=sys.stderr, flush=True)


@asynccontextmanager
async def open_runtime(
    plan: Plan, *, clock: Clock | None = None, log: Callable[[str], object] = log_to_stderr
) -> AsyncIterator["Runtime"]:
    """Load the plan's hooks. Each starts once the services that it injects are provided; all stop on leaving."""
    try:
        async with anyio.create_task_group() as tasks:
            runtime = Runtime(plan, tasks, clock or Clock(), log)
            try:
                yield runtime
            finally:
                runtime.tree.close()
                tasks.cancel_scope.cancel()
    except BaseExceptionGroup as group:  # hooks' errors are contained, so this wraps the caller's own
        raise group.exceptions[0] from group.exceptions[0].__cause__


class Runtime:
    """What a host drives: it provides services, announces sessions, and dispatches on `bus` and `event_queue`."""

    def __init__(self, plan: Plan, tasks: TaskGroup, clock: Clock, log: Callable[[str], object]) -> None:
        self.tasks = tasks
        self.clock = clock
        self.log = log
        self.on_change: Callable[[], object] = lambda: None
        """Called when a hook changes state, which can change the subscriptions and the offers."""
        self.sessions: dict[str, Session] = {}
        self.supervisor = Supervisor(plan, clock, log, lambda: self.on_change())
        self.bus = Bus(self.supervisor, tasks, self.realm_of)
        self.event_queue = EventQueue(self.bus)
        self.endpoints = Endpoints(self.supervisor)
        self.tree = RealmTree(plan, self.supervisor, lambda hook: Context(self, hook))
        self.tree.open_configured()

    @property
    def plan(self) -> Plan:
        """The settings and hook modules that are in force."""
        return self.tree.plan

    @property
    def desk(self) -> Endpoints:
        """Another name for `endpoints`, which released programs use."""
        return self.endpoints

    @property
    def feed(self) -> EventQueue:
        """Another name for `event_queue`, which released programs use."""
        return self.event_queue

    def realm(self, name: str) -> Realm:
        """Return the realm of that name, and open it if it is new."""
        return self.tree.realm(name)

    def realm_of(self, session_id: str) -> Realm:
        """Return a session's realm, or the root for a session that has not been announced."""
        session = self.sessions.get(session_id)
        return self.tree.realms[session.realm if session else ROOT]

    def provide(self, kind: type, service: object, *, realm: str = ROOT) -> Undo:
        """Add a service, which starts the hooks that waited for it. The returned function withdraws it again."""
        return self.tree.provide(service_name(kind), service, realm)

    def enter(self, session: Session) -> None:
        """Announce a session, or its latest figures. Its events then go to its realm."""
        self.realm(session.realm)
        self.sessions[session.id] = session

    async def leave(self, session_id: str) -> None:
        """Tell the hooks that a session has closed, and forget it."""
        session = self.sessions.get(session_id)
        self.event_queue.push(session_id, [SessionClosed(session_id=session_id)])
        await self.event_queue.settle(session_id)
        if session and self.sessions.get(session_id) is session:  # unless it was resumed meanwhile
            del self.sessions[session_id]

    async def call_tool(self, name: str, arguments: object, session: Session) -> Answer:
        """Run a tool that a hook offers, with the arguments as the model wrote them."""
        return await self.endpoints.call("tool", name, self.realm(session.realm), arguments, session)

    async def call_command(self, name: str, text: str, session: Session) -> Answer:
        """Run a command that a hook offers, with the text that the user typed after its name."""
        return await self.endpoints.call("command", name, self.realm(session.realm), text, session)

    def describe(self) -> list[dict[str, Any]]:
        """Return the realms as plain data: each hook's state, the reason for it, and what it listens to."""
        listening = self.bus.subscriptions
        return [
            {
                "realm": realm.label,
                "services": sorted(realm.services),
                "hooks": [
                    {
                        "name": hook.name,
                        "state": hook.state,
                        "reason": hook.reason,
                        "events": [
                            {"event": kind.__name__, "order": handler.order}
                            for handler, kind, _ in listening
                            if handler.hook is hook
                        ],
                        "config": msgspec.to_builtins(hook.config, enc_hook=str),
                    }
                    for hook in realm.hooks.values()
                ],
            }
            for realm in self.tree.realms.values()
        ]
