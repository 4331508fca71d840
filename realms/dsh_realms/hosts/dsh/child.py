"""The Python process that the plugin starts. It loads the hooks, and serves the plugin until DSH closes its input."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup, TaskStatus

from dsh_base.config import Loader, Plan, Suite
from dsh_base.services import Compaction, Limit, Limits, Models, Pressure, Sessions
from dsh_base.storage import find_home
from dsh_realms.core.runtime import Runtime, open_runtime
from dsh_realms.hosts.dsh.manifest import Publisher
from dsh_realms.hosts.dsh.peer import Incoming, Peer, Report
from dsh_realms.hosts.dsh.pipe import Pipe
from dsh_realms.hosts.dsh.proxies import DshCompaction, DshLimits, DshLookups, DshPressure
from dsh_realms.hosts.dsh.routes import WebRequest, respond
from dsh_realms.hosts.dsh.seams import LOSSES
from dsh_realms.hosts.dsh.sessions import serve_session

_LAST_WORK_SECONDS = 1


def run_child(suite: Suite) -> None:
    """Run a suite of hooks for the DSH that is on our standard input and output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is DSH's to act on
    anyio.run(_serve, suite, Pipe())


async def _serve(suite: Suite, pipe: Pipe) -> None:
    async with anyio.create_task_group() as tasks:
        peer = DshHost(suite, tasks, pipe.write).peer
        await pipe.listen(peer.receive, lambda hook: peer.notify("blocked", hook=hook))
        with anyio.move_on_after(_LAST_WORK_SECONDS):  # a note for the last compaction may be on its way to disk
            while not peer.has_answered_all:
                await anyio.sleep(0.005)
        tasks.cancel_scope.cancel()


_SKIP_AFTER_BLOCKING = 2


class _Greeting(msgspec.Struct, rename="camel"):
    home: str | None = None
    row: dict[str, Any] = {}
    limits: dict[str, Limit] = {}
    blocked: dict[str, int] = {}
    """How many children DSH has had to kill because of each hook."""
    required_file: str | None = None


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
                return await respond(self._runtime, request.read(WebRequest))
            case "missing":
                for seam in filter(self._unmentioned.get, request.read(list[str])):
                    _log(f"this DSH has no {seam}, so {self._unmentioned.pop(seam)}")
        return None

    async def _initialize(self, greeting: _Greeting) -> object:
        """Load the hooks. Their first manifest goes out before this answer."""
        skip = {
            hook: f"it blocked the whole process {count} times; restart DSH to try it again"
            for hook, count in greeting.blocked.items()
            if count >= _SKIP_AFTER_BLOCKING
        }
        plan = Loader(find_home(greeting.home), self._suite, row=greeting.row, skip=skip).load_or_fault()
        if plan.settings.enabled:
            await self._tasks.start(self._run_hooks, plan, greeting)
        elif greeting.required_file:
            Path(greeting.required_file).unlink(missing_ok=True)
        return {"enabled": plan.settings.enabled}

    async def _run_hooks(self, plan: Plan, greeting: _Greeting, *, task_status: TaskStatus[None]) -> None:
        async with open_runtime(plan, log=_log) as runtime:
            self._runtime = runtime
            limits = DshLimits(self.peer, greeting.limits)
            runtime.provide(Sessions, DshLookups(self.peer))
            runtime.provide(Models, DshLookups(self.peer))
            runtime.provide(Pressure, DshPressure(self.peer))
            runtime.provide(Limits, limits)
            publisher = Publisher(runtime, self.peer, limits, greeting.required_file)
            runtime.on_change = publisher.publish
            publisher.publish()
            task_status.started()
            gc.freeze()
            try:
                await runtime.watch()
            finally:
                publisher.status_file.clear()


def _log(text: str) -> None:
    """Write to standard error. The plugin copies that to DSH's log, and puts our name before each line."""
    print(text, file=sys.stderr, flush=True)
