"""DSH's services, as hooks see them."""

from collections.abc import Mapping

from dsh_realms.core.deadline import uncharged
from dsh_realms.events import Model, Session
from dsh_realms.hosts.dsh.peer import Peer
from dsh_realms.services import Compacted, Limit, Snapshot

_PATIENCE_SECONDS = 30
"""A busy DSH is not the fault of the hook that waits for it."""


class DshSessions:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    async def get(self, session_id: str) -> Session | None:
        with uncharged(_PATIENCE_SECONDS):
            return await self._peer.call("session", Session | None, sessionId=session_id)

    async def flush(self, session_id: str) -> None:
        with uncharged(_PATIENCE_SECONDS):
            await self._peer.call("flush", None, sessionId=session_id)

    async def snapshot(self, session_id: str) -> Snapshot:
        with uncharged(_PATIENCE_SECONDS):
            return await self._peer.call("snapshot", Snapshot, sessionId=session_id)


class DshCompaction:
    def __init__(self, peer: Peer, realm: str) -> None:
        self._peer, self._realm = peer, realm

    async def compact_if_needed(self, session_id: str) -> Compacted | None:
        with uncharged():
            return await self._peer.call("compact", Compacted | None, sessionId=session_id, realm=self._realm)

    async def compact_region(self, session_id: str, first: int, last: int, summary: str | None = None) -> Compacted:
        region = {"first": first, "last": last, "summary": summary}
        with uncharged():
            return await self._peer.call("compact", Compacted, sessionId=session_id, realm=self._realm, region=region)


class DshLimits:
    def __init__(self, peer: Peer, held: Mapping[str, Limit]) -> None:
        self._peer = peer
        self.held = dict(held)
        self._handed_back = set(held)

    def drop_unrenewed(self) -> None:
        """Their hook has been turned off since, so nobody could change or clear them."""
        for session_id in list(self._handed_back):
            self.set(session_id, None)

    async def patches(self) -> Mapping[str, int]:
        with uncharged(_PATIENCE_SECONDS):
            return await self._peer.call("patches", dict[str, int])

    def set(self, session_id: str, limit: Limit | None) -> None:
        self._handed_back.discard(session_id)
        if limit:
            self.held[session_id] = limit
        else:
            self.held.pop(session_id, None)
        self._peer.notify("limit", sessionId=session_id, limit=limit)


class DshModels:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    async def describe(self, provider: str | None = None, name: str | None = None) -> Model | None:
        with uncharged(_PATIENCE_SECONDS):
            return await self._peer.call("model", Model | None, provider=provider, name=name)
