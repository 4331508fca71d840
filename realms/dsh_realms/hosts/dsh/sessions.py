"""Turns each request of the plugin about a session into an event or a call for the hooks."""

import msgspec

from dsh_realms.core.runtime import Runtime
from dsh_realms.events import CallOptions, Message, PreStep, Request, Retry, Session, Step
from dsh_realms.hosts.dsh.peer import Incoming, Peer


class _Opening(msgspec.Struct):
    turn: int
    step: int
    retry: bool = False
    messages: tuple[Message, ...] = ()
    prompt: list[str] = []
    """The sections of the system prompt. These and `tools` are sent only until DSH has logged them."""
    tools: msgspec.Raw = msgspec.Raw()

    @property
    def preamble(self) -> str:
        """Both as one text. A chat template puts a space after each comma and colon, which costs a tenth more."""
        return "\n\n".join([*self.prompt, msgspec.json.format(self.tools, indent=0).decode()]) if self.tools else ""


async def serve_session(runtime: Runtime, peer: Peer, session: Session, request: Incoming) -> object:
    """Return the result of a request. The bare request `report` has none: it only brings events."""
    match request.method:
        case "step":
            return await _open_step(runtime, peer, session, request.read(_Opening))
        case "request":

            async def proposed() -> CallOptions:
                return request.read(CallOptions)

            return await runtime.bus.waterfall(Request(session_id=session.id, session=session), proposed)
        case "tool":
            call = request.read(dict)
            return (await runtime.call_tool(call["name"], call.get("arguments", {}), session))._asdict()
        case "command":
            call = request.read(dict)
            return (await runtime.call_command(call["name"], call["text"], session))._asdict()
        case "closed":
            await runtime.leave(session.id)
    return None


async def _open_step(runtime: Runtime, peer: Peer, session: Session, opening: _Opening) -> object:
    event = (Retry if opening.retry else PreStep)(
        session_id=session.id,
        session=session,
        turn=opening.turn,
        step=opening.step,
        messages=opening.messages,
        preamble=opening.preamble,
    )

    async def rest_of_dsh() -> Step:
        return Step() if opening.retry else await peer.call("next", Step)

    return (await runtime.bus.waterfall(event, rest_of_dsh)).sections
