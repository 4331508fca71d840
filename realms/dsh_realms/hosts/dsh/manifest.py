"""Tells the plugin what to register with DSH, and which of DSH's events are worth a trip over the bridge."""

from pathlib import Path
from typing import Any

import msgspec

from dsh_base.config.own_hooks import save_heard
from dsh_base.events import CompactionEnd, Request, Retry, SessionEvent
from dsh_base.i18n import translate
from dsh_base.storage import write_atomically
from dsh_base.storage.status_file import StatusFile
from dsh_realms.core import texts
from dsh_realms.core.runtime import Runtime
from dsh_realms.hosts.dsh.peer import Peer
from dsh_realms.hosts.dsh.proxies import DshLimits


class Publisher:
    """Passes each change of the hooks on to the plugin, and to the files that others read."""

    def __init__(self, runtime: Runtime, peer: Peer, limits: DshLimits, required_file: str | None) -> None:
        self.status_file = StatusFile(runtime.plan.home, runtime.log)
        self._runtime = runtime
        self._peer = peer
        self._limits = limits
        self._required_file = required_file
        self._plan = runtime.plan

    def publish(self) -> None:
        """Send the manifest, and write the status file."""
        runtime = self._runtime
        manifest = _manifest_of(runtime, edited=runtime.plan is not self._plan)
        self._plan = runtime.plan
        if not runtime.plan.problem:
            self._limits.keep_only_those_of({hook.name for hook in runtime.tree.hooks() if hook.state != "off"})
        self._peer.notify("manifest", **manifest)
        self.status_file.post(runtime.describe(), [fault.to_json() for fault in runtime.faults()])
        try:
            save_heard(runtime.plan.home, runtime.guards.heard)
            if self._required_file:
                _save_required(Path(self._required_file), manifest["listening"])
        except OSError as error:
            runtime.log(f"required hooks will guard nothing if Python fails at DSH's next start: {error}")


def _save_required(path: Path, listening: dict[str, Any]) -> None:
    """Keep this part of the manifest on disk while any hook is required, for a DSH whose child fails to start."""
    data = msgspec.json.encode(listening, order="sorted")
    if not any(interest.required for interest in listening["interests"].values()):
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != data:
        write_atomically(path, data)


def _manifest_of(runtime: Runtime, *, edited: bool) -> dict[str, Any]:
    """Return the manifest. `edited` says that the user has changed the hooks, so that what it lacks is to go."""
    subscriptions = runtime.bus.subscriptions

    def wanted(event: type) -> bool:
        return any(issubclass(event, kind) for _, kind, _ in subscriptions)

    logged = [types for _, kind, types in subscriptions if issubclass(SessionEvent, kind)]
    if wanted(CompactionEnd):
        logged.append(frozenset([CompactionEnd.name]))
    paths = {route["name"].partition(" ")[2] for route in runtime.endpoints.listed("route")}
    guard_down = texts.GUARD_DOWN.fill(hook="{hook}", cause="{cause}", way_out=runtime.guards.way_out("{hook}"))
    return {
        "tools": runtime.endpoints.listed("tool"),
        "commands": runtime.endpoints.listed("command"),
        "routes": [{"name": path} for path in sorted(paths)],
        "edited": edited,
        "events": [event.name for event in (Retry, Request) if wanted(event)],
        "logged": None if None in logged else sorted({name for types in logged for name in types or ()}),
        "listening": {
            "interests": runtime.interests(),
            "guardDown": translate(guard_down, runtime.plan.settings.shared_language),
        },
    }
