"""The test kit: a scripted model, the simulated host with its fake clock, and launchers for the real DSH."""

from dsh_realms.testing.clock import FakeClock
from dsh_realms.testing.dsh import Dsh, Turn, run_headless
from dsh_realms.testing.launch import bundled_command
from dsh_realms.testing.model import Call, ModelRequest, Reply, ScriptedModel, call, say
from dsh_realms.testing.process import DshError
from dsh_realms.testing.sim.host import Sim
from dsh_realms.testing.web import WebDsh

__all__ = [
    "Call", "Dsh", "DshError", "FakeClock", "ModelRequest", "Reply", "ScriptedModel", "Sim", "Turn", "WebDsh",
    "bundled_command", "call", "run_headless", "say",
]  # fmt: skip
