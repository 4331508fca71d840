"""The realm tree: which hook is loaded where, as services come and go."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup

from dsh_realms.config.plan import Plan
from dsh_realms.config.settings import configured_path
from dsh_realms.config.tables import realm_key
from dsh_realms.core.bus import Bus
from dsh_realms.core.clock import Clock
from dsh_realms.core.context import Context, service_name
from dsh_realms.core.endpoints import Answer, Endpoints
from dsh_realms.core.event_queue import EventQueue
from dsh_realms.core.realm import Hook, Realm, Undo
from dsh_realms.core.supervisor import Handler, Supervisor
from dsh_realms.events import ROOT, Session, SessionClosed


def log_to_stderr(text: str) -> None:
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
                runtime._close()
                tasks.cancel_scope.cancel()
    except BaseExceptionGroup as group:  # hooks' errors are contained, so this wraps the caller's own
        raise group.exceptions[0] from group.exceptions[0].__cause__


class Runtime:
    """What a host drives: it provides services, announces sessions, and dispatches on `bus` and `event_queue`."""

    def __init__(self, plan: Plan, tasks: TaskGroup, clock: Clock, log: Callable[[str], object]) -> None:
        self.plan, self.tasks, self.clock, self.log = plan, tasks, clock, log
        self.on_change: Callable[[], object] = lambda: None
        """Called when a hook changes state, which can change the subscriptions and the offers."""
        self.sessions: dict[str, Session] = {}
        self.supervisor = Supervisor(clock, log, lambda: self.on_change())
        self.bus = Bus(self.supervisor, tasks, self.realm_of, plan.settings.hook_timeout_seconds)
        self.event_queue = EventQueue(self.bus)
        self.endpoints = Endpoints(self.supervisor, plan.settings.language)
        self._realms: dict[str, Realm] = {}
        self._loaded: list[Hook] = []
        self._busy = False
        if plan.settings.trace:
            from dsh_realms.core.trace import Trace

            self.supervisor.trace = Trace(configured_path(plan.home, plan.settings.trace), log)
        # Realms that the config names open now, so that the tool list is whole before the first request.
        for name in (ROOT, *map(realm_key, plan.settings.realms)):
            self.realm(name)

    @property
    def desk(self) -> Endpoints:
        """Another name for `endpoints`, which released programs use."""
        return self.endpoints

    @property
    def feed(self) -> EventQueue:
        """Another name for `event_queue`, which released programs use."""
        return self.event_queue

    def realm(self, name: str) -> Realm:
        """The realm of that name, opened if it is new."""
        if name not in self._realms:
            realm = self._realms[name] = Realm(name, self._realms.get(ROOT))
            for rank, spec in enumerate(self.plan.specs.values()):
                config = spec.configs.get(realm_key(name), spec.configs[ROOT] if spec.each_realm else None)
                problem = spec.problem or spec.problems.get(realm_key(name))
                if config is None or (name != ROOT and spec.provides and config.enabled and not problem):
                    continue
                hook = realm.hooks[spec.name] = Hook(spec, realm, config, rank)
                if not config.enabled:
                    hook.state, hook.reason = "off", "enabled = false"
                elif problem:
                    self._fail(hook, problem)
            self._reconcile()
        return self._realms[name]

    def realm_of(self, session_id: str) -> Realm:
        session = self.sessions.get(session_id)
        return self._realms[session.realm if session else ROOT]

    def provide(self, kind: type, service: object, *, realm: str = ROOT) -> Undo:
        """Hooks that waited for the service start now. When it is withdrawn they are unloaded, and wait again."""
        name, services = service_name(kind), self.realm(realm).services
        if name in services:
            raise ValueError(f'the service "{name}" is already provided in this realm')
        services[name] = service
        self._reconcile()

        def withdraw() -> None:
            services.pop(name, None)
            self._reconcile()

        return withdraw

    def enter(self, session: Session) -> None:
        """Announce a session, or its latest figures. Its events then go to its realm."""
        self.realm(session.realm)
        self.sessions[session.id] = session

    async def leave(self, session_id: str) -> None:
        session = self.sessions.get(session_id)
        self.event_queue.push(session_id, [SessionClosed(session_id=session_id)])
        await self.event_queue.settle(session_id)
        if session and self.sessions.get(session_id) is session:  # unless it was resumed meanwhile
            del self.sessions[session_id]

    async def call_tool(self, name: str, arguments: object, session: Session) -> Answer:
        return await self.endpoints.call("tool", name, self.realm(session.realm), arguments, session)

    async def call_command(self, name: str, text: str, session: Session) -> Answer:
        return await self.endpoints.call("command", name, self.realm(session.realm), text, session)

    def describe(self) -> list[dict[str, Any]]:
        """The realm tree as plain data: each hook's state, the reason for it, and its place in each event's order."""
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
            for realm in self._realms.values()
        ]

    def _reconcile(self) -> None:
        """Loading or unloading a hook can provide or withdraw a service, so go round until nothing moves."""
        if self._busy:
            return
        self._busy = True
        try:
            while any(self._adjust(hook) for realm in list(self._realms.values()) for hook in realm.hooks.values()):
                pass
        finally:
            self._busy = False
        self.on_change()

    def _adjust(self, hook: Hook) -> bool:
        found = {name: hook.realm.resolve(name) for name in hook.spec.inject}
        if hook.loaded and any(found[name] is not service for name, service in hook.injected.items()):
            self._unload(hook)
            return True
        if hook.state != "waiting":
            return False
        if absent := [name for name, service in found.items() if service is None]:
            hook.reason = f"needs the service {', '.join(absent)}"
            return False
        assert hook.spec.apply
        hook.injected, hook.state, hook.reason = found, "active", ""
        self._loaded.append(hook)
        result = self.supervisor.run_now(Handler(hook, hook.spec.apply), "load", Context(self, hook), hook.config)
        if result.outcome != "ok":
            self._unload(hook)
            self._fail(hook, result.cause)
        return True

    def _unload(self, hook: Hook) -> None:
        self._loaded.remove(hook)
        hook.state, hook.injected = "waiting", {}
        while hook.undos:
            undo = Handler(hook, hook.undos.pop())
            self.supervisor.judge(undo, "unload", self.supervisor.run_now(undo, "unload"))

    def _fail(self, hook: Hook, reason: str) -> None:
        hook.state, hook.reason = "failed", reason
        self.log(f"{hook.label} was not loaded: {reason}")

    def _close(self) -> None:
        self._busy = True
        while self._loaded:
            self._unload(self._loaded[-1])
