"""The Python process that the plugin starts. It serves the plugin until DSH closes its input."""

import signal

import anyio

from dsh_base.config import Suite
from dsh_realms.hosts.dsh.host import DshHost
from dsh_realms.hosts.dsh.pipe import Pipe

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
            while not peer.idle:
                await anyio.sleep(0.005)
        tasks.cancel_scope.cancel()
