"""Serves the plugin's requests from a runtime."""

from typing import Any

import msgspec

from dsh_realms.core.runtime import Runtime
from dsh_realms.events import CallOptions, CompactionEnd, Message, PreStep, Request, Retry, Session, SessionEvent, Step
from dsh_realms.hosts.dsh.peer import Incoming, Peer, Report
from dsh_realms.hosts.dsh.proxies import DshCompaction, DshLimits, DshModels, DshSessions
from dsh_realms.services import Compaction, Limit, Limits, Models, Sessions


class _StepParams(msgspec.Struct):
    turn: int
    step: int
    retry: bool = False
    messages: tuple[Message, ...] = ()
    preamble: str = ""


class DshHost:
    def __init__(self, runtime: Runtime, peer: Peer, limits: dict[str, Limit]) -> None:
        self.runtime, self._peer = runtime, peer
        runtime.provide(Sessions, DshSessions(peer))
        runtime.provide(Models, DshModels(peer))
        runtime.provide(Limits, held := DshLimits(peer, limits))
        held.drop_unrenewed()

    def manifest(self) -> dict[str, Any]:
        """What the plugin should register and forward. `logged` is None if somebody wants every type of event."""
        subscriptions = [(kind, types) for _, kind, types in self.runtime.bus.subscriptions]

        def wanted(event: type) -> bool:
            return any(issubclass(event, kind) for kind, _ in subscriptions)

        logged = [types for kind, types in subscriptions if issubclass(SessionEvent, kind)]
        named = {name for types in logged for name in types or ()} | (
            {CompactionEnd.name} if wanted(CompactionEnd) else set()
        )
        return {
            "tools": self.runtime.endpoints.listed("tool"),
            "commands": self.runtime.endpoints.listed("command"),
            "routes": sorted({route["name"].partition(" ")[2] for route in self.runtime.endpoints.listed("route")}),
            "events": [event.name for event in (PreStep, Retry, Request) if wanted(event)],
            "logged": None if None in logged else sorted(named),
        }

    def absorb(self, report: Report) -> None:
        session, realm = report.session, report.engine_realm
        self.runtime.enter(session)
        if realm is not None and Compaction.service_name not in self.runtime.realm(realm).services:
            self.runtime.provide(Compaction, DshCompaction(self._peer, realm), realm=realm)
        self.runtime.event_queue.push(session.id, report.events)

    async def serve(self, message: Incoming) -> object:
        if message.method == "route":
            from dsh_realms.hosts.dsh.routes import WebRequest, respond

            return await respond(self.runtime, msgspec.json.decode(message.params, type=WebRequest))
        assert message.report, "every other request is about a session"
        session = message.report.session
        match message.method:
            case "step":
                return await self._step(session, msgspec.json.decode(message.params, type=_StepParams))
            case "request":
                return await self._request(session, msgspec.json.decode(message.params, type=CallOptions))
            case "tool":
                call = msgspec.json.decode(message.params)
                return (await self.runtime.call_tool(call["name"], call.get("arguments", {}), session))._asdict()
            case "command":
                call = msgspec.json.decode(message.params)
                return (await self.runtime.call_command(call["name"], call["text"], session))._asdict()
            case "closed":
                await self.runtime.leave(session.id)
        return None  # a bare `report`, whose events have been handled by now

    async def _step(self, session: Session, params: _StepParams) -> object:
        event = (Retry if params.retry else PreStep)(
            session_id=session.id,
            session=session,
            turn=params.turn,
            step=params.step,
            messages=params.messages,
            preamble=params.preamble,
        )

        async def rest_of_dsh() -> Step:
            return Step() if params.retry else await self._peer.call("next", Step)

        return (await self.runtime.bus.waterfall(event, rest_of_dsh)).sections

    async def _request(self, session: Session, options: CallOptions) -> CallOptions:
        async def proposed() -> CallOptions:
            return options

        return await self.runtime.bus.waterfall(Request(session_id=session.id, session=session), proposed)
