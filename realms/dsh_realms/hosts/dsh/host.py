"""Runs the hooks for DSH: loads them when the plugin greets us, and serves the plugin's requests from them."""

import gc
import sys
from collections.abc import Callable
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup, TaskStatus

from dsh_realms.config import Plan, Suite, load_plan
from dsh_realms.core.runtime import Runtime, open_runtime
from dsh_realms.errors import Refusal
from dsh_realms.hosts.dsh.manifest import manifest_of
from dsh_realms.hosts.dsh.peer import Incoming, Peer, Report
from dsh_realms.hosts.dsh.proxies import DshCompaction, DshLimits, DshLookups, DshPressure
from dsh_realms.hosts.dsh.seams import LOSSES
from dsh_realms.hosts.dsh.sessions import serve_session
from dsh_realms.services import Compaction, Limit, Limits, Models, Pressure, Sessions
from dsh_realms.storage import find_home
from dsh_realms.storage.status_file import StatusFile

_SKIP_AFTER_BLOCKING = 2


class _Greeting(msgspec.Struct):
    home: str | None = None
    row: dict[str, Any] = {}
    limits: dict[str, Limit] = {}
    blocked: dict[str, int] = {}
    """How many children DSH has had to kill because of each hook."""


class DshHost:
    """The `Server` behind the child's `Peer`. The plugin's first request is always `initialize`."""

    _runtime: Runtime

    def __init__(self, suite: Suite, tasks: TaskGroup, write: Callable[[bytes], object]) -> None:
        self.peer = Peer(tasks, write, self)
        self._suite = suite
        self._tasks = tasks
        self._unmentioned = dict(LOSSES)

    def absorb(self, report: Report) -> None:
        """Take in a session's figures, and queue its events."""
        runtime = self._runtime
        runtime.enter(report.session)
        realm = report.engine_realm
        if realm is not None and Compaction.service_name not in runtime.realm(realm).services:
            runtime.provide(Compaction, DshCompaction(self.peer, realm), realm=realm)
        runtime.event_queue.push(report.session.id, report.events)

    async def settle(self, session_id: str) -> None:
        """Wait until hooks have heard every queued event of a session."""
        await self._runtime.event_queue.settle(session_id)

    async def serve(self, request: Incoming) -> object:
        """Return the result of a request."""
        if request.report:
            return await serve_session(self._runtime, self.peer, request.report.session, request)
        match request.method:
            case "initialize":
                return await self._initialize(request.read(_Greeting))
            case "route":
                from dsh_realms.hosts.dsh.routes import WebRequest, respond

                return await respond(self._runtime, request.read(WebRequest))
            case "missing":
                for seam in filter(self._unmentioned.get, request.read(list[str])):
                    _log(f"this DSH has no {seam}, so {self._unmentioned.pop(seam)}")
        return None

    async def _initialize(self, greeting: _Greeting) -> object:
        skip = {
            hook: f"it blocked the whole process {count} times; restart DSH to try it again"
            for hook, count in greeting.blocked.items()
            if count >= _SKIP_AFTER_BLOCKING
        }
        try:
            plan = load_plan(find_home(greeting.home), self._suite, row=greeting.row, skip=skip)
        except (Refusal, OSError) as error:
            return {"off": f"off until this is mended and DSH is restarted. {error}"}
        if not plan.settings.enabled:
            return {"off": ""}
        return await self._tasks.start(self._run_hooks, plan, DshLimits(self.peer, greeting.limits))

    async def _run_hooks(self, plan: Plan, limits: DshLimits, *, task_status: TaskStatus[object]) -> None:
        async with open_runtime(plan, log=_log) as runtime:
            self._runtime = runtime
            runtime.provide(Sessions, DshLookups(self.peer))
            runtime.provide(Models, DshLookups(self.peer))
            runtime.provide(Pressure, DshPressure(self.peer))
            runtime.provide(Limits, limits)
            limits.drop_unrenewed()
            status_file = StatusFile(plan.home, runtime.log)

            def changed() -> None:
                self.peer.notify("manifest", **manifest_of(runtime))
                status_file.post(runtime.describe())

            runtime.on_change = changed
            task_status.started(manifest_of(runtime))
            status_file.post(runtime.describe())
            gc.freeze()
            try:
                await anyio.sleep_forever()
            finally:
                status_file.clear()


def _log(text: str) -> None:
    """Write to standard error. The plugin copies that to DSH's log, and puts our name before each line."""
    print(text, file=sys.stderr, flush=True)
