"""The life of the Python child: greet, serve until DSH closes the pipe, unload."""

import asyncio
import gc
import signal
import sys
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskStatus

from dsh_realms.config import Plan, Suite, load_plan
from dsh_realms.core.runtime import open_runtime
from dsh_realms.errors import Refusal
from dsh_realms.hosts.dsh.host import DshHost
from dsh_realms.hosts.dsh.peer import Incoming, Peer, Report
from dsh_realms.hosts.dsh.pipe import PING, Pipe
from dsh_realms.services import Limit
from dsh_realms.storage.paths import find_home
from dsh_realms.storage.status_file import StatusFile

_SKIP_AFTER_BLOCKING = 2
_LAST_WORDS_SECONDS = 1


class _Greeting(msgspec.Struct):
    home: str | None = None
    row: dict[str, Any] = {}
    limits: dict[str, Limit] = {}
    blocked: dict[str, int] = {}
    """How often each hook has cost a child its life."""


def run_child(suite: Suite) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is DSH's to act on
    anyio.run(_Child(suite, Pipe()).run)


class _Child:
    _host: DshHost

    def __init__(self, suite: Suite, pipe: Pipe) -> None:
        self._suite, self._pipe = suite, pipe

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        self._hung_up = anyio.Event()
        async with anyio.create_task_group() as self._tasks:
            self._peer = Peer(self._tasks, self._pipe.write, self._serve, self._absorb, self._settle)
            self._pipe.listen(
                lambda line: loop.call_soon_threadsafe(self._receive, line),
                lambda hook: self._peer.notify("blocked", hook=hook),
            )
            await self._hung_up.wait()
            with anyio.move_on_after(_LAST_WORDS_SECONDS):  # a note for the last compaction may be on its way to disk
                while not self._peer.idle:
                    await anyio.sleep(0.005)
            self._tasks.cancel_scope.cancel()

    def _receive(self, line: bytes) -> None:
        if line == PING:
            self._pipe.pong()
        elif line:
            self._peer.receive(line)
        else:
            self._hung_up.set()

    def _absorb(self, report: Report) -> None:
        self._host.absorb(report)

    async def _settle(self, session_id: str) -> None:
        await self._host.runtime.event_queue.settle(session_id)

    async def _serve(self, message: Incoming) -> object:
        if message.method != "initialize":
            return await self._host.serve(message)
        greeting = msgspec.json.decode(message.params, type=_Greeting)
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
        return await self._tasks.start(self._live, plan, greeting.limits)

    async def _live(self, plan: Plan, limits: dict[str, Limit], *, task_status: TaskStatus[object]) -> None:
        async with open_runtime(plan, log=_log) as runtime:
            self._host = DshHost(runtime, self._peer, limits)
            status_file = StatusFile(plan.home, runtime.log)

            def changed() -> None:
                self._peer.notify("manifest", **self._host.manifest())
                status_file.post(runtime.describe())

            runtime.on_change = changed
            task_status.started(self._host.manifest())
            status_file.post(runtime.describe())
            gc.freeze()
            try:
                await anyio.sleep_forever()
            finally:
                status_file.clear()


def _log(text: str) -> None:
    """The plugin copies our standard error to DSH's log, and puts our name before each line."""
    print(text, file=sys.stderr, flush=True)
