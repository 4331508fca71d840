"""The runtime as a host sees it: one object that loads the hooks and takes every call for them."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_base.config.plan import Plan
from dsh_base.config.values import changed_values
from dsh_base.events import (
    ROOT,
    AfterTool,
    BeforeTool,
    Next,
    OpenedAs,
    Opening,
    PreStep,
    Section,
    Session,
    SessionClosed,
    SessionOpened,
    Step,
    ToolOutput,
    Verdict,
)
from dsh_realms.core.bus import Bus
from dsh_realms.core.clock import Clock
from dsh_realms.core.context import Context, service_name
from dsh_realms.core.endpoints import EndpointResult, Endpoints
from dsh_realms.core.event_queue import EventQueue
from dsh_realms.core.faults import Fault, faults_in
from dsh_realms.core.guards import Guards, Interest, interest_of
from dsh_realms.core.realm import Hook, Realm, Undo
from dsh_realms.core.reloading import reload
from dsh_realms.core.supervisor import Supervisor
from dsh_realms.core.tool_calls import ToolCalls
from dsh_realms.core.tree import RealmTree
from dsh_realms.core.turns import TurnEnds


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
        self.supervisor = Supervisor(plan, clock, log, self._changed)
        self.bus = Bus(self.supervisor, tasks, self.realm_of)
        self.event_queue = EventQueue(self.bus)
        self.endpoints = Endpoints(self.supervisor)
        self.tree = RealmTree(plan, self.supervisor, lambda hook: Context(self, hook))
        self.guards = Guards(self.bus, self.tree)
        self._tool_calls = ToolCalls(self.bus, self.supervisor, self.tree, self.guards)
        self._turn_ends = TurnEnds(self.bus, self.supervisor)
        self._rejected_edits: list[str] = []
        self._edit_waits = False
        self._open_steps = 0
        self._logged_faults: set[Fault] = set()
        self._has_changed = True
        self.tree.open_configured()
        if plan.problem:
            self._log_faults()

    @property
    def plan(self) -> Plan:
        """The settings and hook modules that are in force."""
        return self.tree.plan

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
            self._turn_ends.forget(session_id)

    async def open_session(self, session: Session, kind: OpenedAs) -> None:
        """Announce a session that the host has just opened, and tell the hooks how it came about."""
        self.enter(session)
        self.event_queue.push(session.id, [SessionOpened(session_id=session.id, session=session, kind=kind)])
        await self.event_queue.settle(session.id)

    async def open_step(self, event: Opening, rest: Next[Step]) -> Step:
        """Apply any edits, and let the hooks wrap a step. `rest` runs the host's own handlers."""
        self.refresh()
        self._open_steps += 1
        try:
            return await self.bus.waterfall(event, rest)
        finally:
            self._open_steps -= 1

    async def is_idle(self, session: Session) -> bool:
        """Apply any edits, and return whether a step that brings no new message would need none of the hooks."""
        self.refresh()
        return await self.bus.is_idle(PreStep(session_id=session.id, session=session))

    async def before_tool(self, session: Session, name: str, arguments: object, call_id: str = "") -> Verdict:
        """Ask the hooks whether a tool call may run."""
        table = arguments if isinstance(arguments, dict) else {}
        event = BeforeTool(session_id=session.id, session=session, name=name, arguments=table, call_id=call_id)
        return await self._tool_calls.before(event)

    async def after_tool(
        self, session: Session, name: str, arguments: object, result: ToolOutput, call_id: str = ""
    ) -> ToolOutput:
        """Let the hooks rewrite the result of a tool call."""
        table = arguments if isinstance(arguments, dict) else {}
        event = AfterTool(session_id=session.id, session=session, name=name, arguments=table, call_id=call_id)
        return await self._tool_calls.after(event, result)

    async def stop_turn(self, session: Session, turn: int) -> tuple[Section, ...]:
        """Ask the hooks whether a turn may end. If any sections come back, the host goes on with them as a message."""
        return await self._turn_ends.stop(session, turn)

    def interest(self, realm: str) -> Interest:
        """Return which tool calls and turns the hooks of a realm want to hear of."""
        opened = self.realm(realm)
        return interest_of(opened, self.bus, self.guards.of(opened))

    def interests(self) -> dict[str, Interest]:
        """Return the interest of each open realm. One not yet open has that of its lower-case name, or the root's."""
        return {name: self.interest(name) for name in self.tree.realms}

    async def call_tool(self, name: str, arguments: object, session: Session) -> EndpointResult:
        """Run a tool that a hook offers, with the arguments as the model wrote them."""
        return await self.endpoints.call("tool", name, self.realm(session.realm), arguments, session)

    async def call_command(self, name: str, text: str, session: Session) -> EndpointResult:
        """Run a command that a hook offers, with the text that the user typed after its name."""
        return await self.endpoints.call("command", name, self.realm(session.realm), text, session)

    def refresh(self) -> None:
        """Put edits of the config and of hook files in force, and log the faults that are new.

        An edit that replaces a service waits while the hooks are at work on a step, which may be in the middle of a
        compaction: its handlers would go on with a service that hears no more events.
        """
        if self.plan.loader and (self.plan.loader.sources.have_changed() or self._edit_waits):
            rejected = reload(self.tree, keep_services=self._open_steps > 0)
            self._edit_waits = rejected is None
            if rejected is not None:
                self._rejected_edits = rejected
                self.bus.reorder()
                self._changed()
        if self._has_changed:
            self._log_faults()

    async def watch(self) -> None:
        """Call `refresh` every second, so that an edit also takes effect, or shows as a fault, between turns."""
        while True:
            await self.clock.sleep(1)
            self.refresh()

    def faults(self) -> list[Fault]:
        """Return what is wrong with the config or the hooks right now. `on_change` is called when that changes."""
        guards = [guard for realm in self.tree.realms.values() for guard in self.guards.of(realm)]
        return list(faults_in(self.tree, self._rejected_edits, guards))

    def report_faults(self) -> None:
        """Have the host show the faults as they are now, and log those that are new."""
        self._changed()
        self._log_faults()

    def stalled(self) -> list[str]:
        """Return a sentence for each hook that is on but cannot start, for a test to fail with."""
        return [str(fault.text) for fault in self.faults() if fault.kind in ("config", "failed", "no provider")]

    def describe(self) -> list[dict[str, Any]]:
        """Return the realms as plain data: each hook's state, the reason for it, and what it listens to."""
        return [
            {
                "realm": realm.label,
                "services": sorted(realm.services),
                "hooks": [self._describe_hook(hook) for hook in realm.hooks.values()],
            }
            for realm in self.tree.realms.values()
        ]

    def _describe_hook(self, hook: Hook) -> dict[str, Any]:
        events = [
            {"event": kind.__name__, "order": handler.order} | ({} if names is None else {"only": sorted(names)})
            for handler, kind, names in self.bus.subscriptions
            if handler.hook is hook
        ]
        return {
            "name": hook.name,
            "state": hook.state,
            "reason": str(hook.reason),
            "events": events,
            "config": msgspec.to_builtins(hook.config, enc_hook=str),
            "changed": changed_values(hook.config),
        }

    def _changed(self) -> None:
        self._has_changed = True
        self.guards.learn()
        self.on_change()

    def _log_faults(self) -> None:
        """Log each fault once. A hook that failed or was set aside has had its line at that moment."""
        faults = [fault for fault in self.faults() if fault.kind not in ("failed", "set aside")]
        for fault in faults:
            if fault not in self._logged_faults:
                self.log(f"{fault.text} {fault.fix}")
        self._logged_faults = set(faults)
        self._has_changed = False
