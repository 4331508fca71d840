"""Hook modules made on the spot, and a runtime or a simulated host that loads them."""

from contextlib import asynccontextmanager
from types import ModuleType

from dsh_base.config.settings import config_path
from dsh_base.storage.files import write_atomically
from dsh_realms import Session, Suite, load_plan, open_runtime
from dsh_realms.testing import FakeClock

SESSION = Session("s1")


def module(apply, **attributes):
    made = ModuleType("made")
    vars(made).update(apply=apply, **attributes)
    return made


def listening(event, handler, order=0, **attributes):
    """A module with one handler."""
    return module(lambda ctx, config: ctx.on(event, order=order)(handler), **attributes)


def write_config(home, text):
    write_atomically(config_path(home), text.encode(), sync=False)


@asynccontextmanager
async def running(home, config=None, /, **hooks):
    """A runtime on a fake clock. What it logs is in `runtime.lines`."""
    lines = []
    plan = load_plan(home, Suite(hooks), config=config)
    async with open_runtime(plan, clock=FakeClock(), log=lines.append) as runtime:
        runtime.lines = lines
        yield runtime


def states(runtime):
    return {(realm["realm"], hook["name"]): hook["state"] for realm in runtime.describe() for hook in realm["hooks"]}
