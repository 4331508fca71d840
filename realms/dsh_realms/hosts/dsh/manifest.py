"""Tells the plugin what to register with DSH, and which of DSH's events are worth a trip over the bridge."""

from typing import Any

from dsh_realms.core.runtime import Runtime
from dsh_realms.events import CompactionEnd, PreStep, Request, Retry, SessionEvent


def manifest_of(runtime: Runtime) -> dict[str, Any]:
    """Return the manifest. `logged` names the types of logged event to send, and is None if a hook wants them all."""
    subscriptions = runtime.bus.subscriptions

    def wanted(event: type) -> bool:
        return any(issubclass(event, kind) for _, kind, _ in subscriptions)

    logged = [types for _, kind, types in subscriptions if issubclass(SessionEvent, kind)]
    if wanted(CompactionEnd):
        logged.append(frozenset([CompactionEnd.name]))
    return {
        "tools": runtime.endpoints.listed("tool"),
        "commands": runtime.endpoints.listed("command"),
        "routes": sorted({route["name"].partition(" ")[2] for route in runtime.endpoints.listed("route")}),
        "events": [event.name for event in (PreStep, Retry, Request) if wanted(event)],
        "logged": None if None in logged else sorted({name for types in logged for name in types or ()}),
    }
