"""The test kit: a scripted model, the simulated host with its fake clock, and launchers for the real DSH.

Names are imported on first use, so that a simulated run does not load a web server.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dsh_realms.testing.clock import FakeClock
    from dsh_realms.testing.dsh import Dsh, run_headless
    from dsh_realms.testing.launch import bundled_command
    from dsh_realms.testing.model import Call, ModelRequest, Reply, ScriptedModel, call, say
    from dsh_realms.testing.process import DshError
    from dsh_realms.testing.sim.host import Sim
    from dsh_realms.testing.turn import Turn
    from dsh_realms.testing.web import WebDsh

__all__ = [
    "Call", "Dsh", "DshError", "FakeClock", "ModelRequest", "Reply", "ScriptedModel", "Sim", "Turn", "WebDsh",
    "bundled_command", "call", "run_headless", "say",
]  # fmt: skip

_MODULES = {
    "Dsh": ".dsh",
    "DshError": ".process",
    "FakeClock": ".clock",
    "Sim": ".sim.host",
    "Turn": ".turn",
    "WebDsh": ".web",
    "bundled_command": ".launch",
    "run_headless": ".dsh",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, ".model"), __name__), name)
