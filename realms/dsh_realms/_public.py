"""The names that `dsh_realms` exports."""

from dsh_realms.clock import Clock
from dsh_realms.config import HookConfig, Settings
from dsh_realms.context import Context
from dsh_realms.errors import ConfigError, HostError, NotSmaller, Refusal
from dsh_realms.events import (
    CallOptions,
    CompactionEnd,
    Engine,
    Event,
    Message,
    Middleware,
    Model,
    Next,
    Opening,
    PreStep,
    Request,
    Retry,
    Section,
    Session,
    SessionClosed,
    SessionEvent,
    Step,
)
from dsh_realms.loader import Suite, load_plan
from dsh_realms.offers import NoArguments
from dsh_realms.runtime import Runtime, open_runtime
from dsh_realms.services import Compacted, Compaction, Limit, Limits, Models, Sessions, Snapshot
from dsh_realms.sizes import Size

__all__ = [
    "CallOptions", "Clock", "Compacted", "Compaction", "CompactionEnd", "ConfigError", "Context", "Engine", "Event",
    "HookConfig", "HostError", "Limit", "Limits", "Message", "Middleware", "Model", "Models", "Next", "NoArguments",
    "NotSmaller", "Opening", "PreStep", "Refusal", "Request", "Retry", "Runtime", "Section", "Session", "SessionClosed",
    "SessionEvent", "Sessions", "Settings", "Size", "Snapshot", "Step", "Suite", "load_plan", "open_runtime",
]  # fmt: skip
