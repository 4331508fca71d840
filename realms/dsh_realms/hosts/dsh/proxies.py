"""The services of `dsh_base.services` as DSH provides them: each method is a call to the plugin."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from dsh_base.errors import HostError, NotSmaller
from dsh_base.events import Model, Session
from dsh_base.services import Compacted, Limit, Snapshot
from dsh_realms.core.deadline import uncharged
from dsh_realms.core.supervisor import running
from dsh_realms.hosts.dsh.peer import Peer

_LOOKUP_SECONDS = 30
"""How much longer than its deadline a hook may wait for a lookup. A busy DSH is not the hook's fault."""


@dataclass
class DshLookups:
    """The services `Sessions` and `Models`, which only ask DSH what it knows."""

    peer: Peer

    async def get(self, session_id: str) -> Session | None:
        """Describe an open session."""
        with uncharged(_LOOKUP_SECONDS):
            return await self.peer.call("session", Session | None, sessionId=session_id)

    async def flush(self, session_id: str) -> None:
        """Bring a session's transcript file up to date."""
        with uncharged(_LOOKUP_SECONDS):
            await self.peer.call("flush", None, sessionId=session_id)

    async def snapshot(self, session_id: str) -> Snapshot:
        """Fetch the events that the model sees."""
        with uncharged(_LOOKUP_SECONDS):
            return await self.peer.call("snapshot", Snapshot, sessionId=session_id)

    async def describe(self, provider: str | None = None, name: str | None = None) -> Model | None:
        """Describe a model of DSH's catalogue, or its default one."""
        with uncharged(_LOOKUP_SECONDS):
            return await self.peer.call("model", Model | None, provider=provider, name=name)


@dataclass
class DshCompaction:
    """The service `Compaction`, for the engine of one realm. A summariser may take as long as it needs."""

    peer: Peer
    realm: str

    async def compact_if_needed(self, session_id: str) -> Compacted | None:
        """Compact as after an overflow."""
        return await self._compact(Compacted | None, session_id, None)  # type: ignore[no-any-return]

    async def compact_region(self, session_id: str, first: int, last: int, summary: str | None = None) -> Compacted:
        """Replace a span by a summary."""
        region = {"first": first, "last": last, "summary": summary}
        return await self._compact(Compacted, session_id, region)  # type: ignore[no-any-return]

    async def _compact(self, returns: Any, session_id: str, region: object) -> Any:
        try:
            with uncharged():
                return await self.peer.call("compact", returns, sessionId=session_id, realm=self.realm, region=region)
        except HostError as error:
            raise (NotSmaller if "not smaller" in str(error) else HostError)(*error.args) from None


@dataclass
class DshPressure:
    """The service `Pressure`, for whichever engine a session has."""

    peer: Peer

    async def relieve(self, session_id: str) -> bool:
        """Let the engine prune, and return whether it would go on to compact."""
        with uncharged(_LOOKUP_SECONDS):
            return await self.peer.call("relieve", bool, sessionId=session_id, force=False)

    async def prune(self, session_id: str) -> None:
        """Let the engine prune, as it does first after an overflow."""
        with uncharged(_LOOKUP_SECONDS):
            await self.peer.call("relieve", bool, sessionId=session_id, force=True)


class DshLimits:
    """The service `Limits`. The plugin holds the limits, and hands them back to each new child."""

    def __init__(self, peer: Peer, held: Mapping[str, Limit]) -> None:
        self.held = dict(held)
        self._peer = peer
        self._set_by: dict[str, str] = {}

    def keep_only_those_of(self, hooks: Container[str]) -> None:
        """Clear every limit that none of these hooks has set, since nobody is left who could change or clear it."""
        for session_id in [each for each in self.held if self._set_by.get(each, "") not in hooks]:
            self.set(session_id, None)

    async def patches(self) -> Mapping[str, int]:
        """Count what the plugin has changed in DSH to apply limits."""
        with uncharged(_LOOKUP_SECONDS):
            return await self._peer.call("patches", dict[str, int])

    def set(self, session_id: str, limit: Limit | None) -> None:
        """Set or clear a session's limit."""
        if limit:
            self.held[session_id] = limit
            self._set_by[session_id] = hook.name if (hook := running.get()) else ""
        else:
            self._set_by.pop(session_id, None)
            self.held.pop(session_id, None)
        self._peer.notify("limit", sessionId=session_id, limit=limit)
