"""The runtime: it loads hooks into realms, dispatches events to them and contains their faults."""

from dsh_realms.core.clock import Clock
from dsh_realms.core.context import Context
from dsh_realms.core.deadline import uncharged
from dsh_realms.core.faults import Fault
from dsh_realms.core.offers import NoArguments
from dsh_realms.core.runtime import Runtime, open_runtime

__all__ = ["Clock", "Context", "Fault", "NoArguments", "Runtime", "open_runtime", "uncharged"]
