"""Turns each request of the plugin about a session into an event or a call for the hooks."""

from pathlib import Path
from typing import Any

import msgspec

from dsh_base.events import (
    UNCHECKED,
    CallOptions,
    Message,
    OpenedAs,
    Overflow,
    PreStep,
    Request,
    Retry,
    Session,
    Step,
    Summarised,
    Summarising,
    ToolOutput,
    well_formed,
)
from dsh_base.i18n import Language
from dsh_realms.core import texts
from dsh_realms.core.realm import language_of
from dsh_realms.core.runtime import Runtime
from dsh_realms.hosts.dsh.peer import Incoming, Peer
from dsh_realms.hosts.dsh.rewriting import Rewrite


class _StepAsked(msgspec.Struct):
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


class _Opened(msgspec.Struct, rename="camel"):
    source: str = ""
    origin: str | None = None
    is_seeded: bool = False

    @property
    def kind(self) -> OpenedAs:
        """A subagent that begins with a copy of its parent's log is a subagent, and whatever is reopened is resumed."""
        if self.source == "resume":
            return "resumed"
        if self.origin == "subagent":
            return "subagent"
        return "fork" if self.is_seeded else "new"


class _Call(msgspec.Struct, rename="camel"):
    name: str
    arguments: Any = {}
    call_id: str = ""


class _EndedCall(_Call, kw_only=True):
    result: ToolOutput
    value: msgspec.Raw = msgspec.Raw(b"null")
    """The structured form of the result, if DSH will make any use of it."""
    files: list[str] = []
    """Where DSH has saved more of a command's output than the result shows."""


async def serve_session(runtime: Runtime, peer: Peer, session: Session, request: Incoming) -> object:
    """Return the result of a request. The bare request `report` has none: it only brings events."""
    match request.method:
        case "step":
            return await _open_step(runtime, peer, session, request.read(_StepAsked))
        case "idle":
            return await runtime.is_idle(session)
        case "request":

            async def proposed() -> CallOptions:
                return request.read(CallOptions)

            return await runtime.bus.waterfall(Request(session_id=session.id, session=session), proposed)
        case "overflow":
            await runtime.bus.serial(Overflow(session_id=session.id, session=session, **request.read(dict)))
        case "summarising" | "summarised":
            told = request.read(dict) | {"sessionId": session.id, "session": session}
            event = msgspec.convert(told, Summarised) if "text" in told else msgspec.convert(told, Summarising)
            text = await runtime.bus.serial(event)
            return well_formed(text) if isinstance(text, str) else None
        case "before":
            return await _before_tool(runtime, session, request.read(_Call))
        case "after":
            return await _after_tool(runtime, session, request.read(_EndedCall))
        case "tool":
            call = request.read(_Call)
            return (await runtime.call_tool(call.name, call.arguments, session))._asdict()
        case "command":
            typed = request.read(dict)
            return (await runtime.call_command(typed["name"], typed["text"], session))._asdict()
        case "stopping":
            return await runtime.stop_turn(session, request.read(dict)["turn"])
        case "opened":
            await runtime.open_session(session, request.read(_Opened).kind)
        case "closed":
            await runtime.leave(session.id)
    return None


async def _open_step(runtime: Runtime, peer: Peer, session: Session, asked: _StepAsked) -> object:
    event = (Retry if asked.retry else PreStep)(
        session_id=session.id,
        session=session,
        turn=asked.turn,
        step=asked.step,
        messages=asked.messages,
        preamble=asked.preamble,
    )

    async def rest_of_dsh() -> Step:
        return Step() if asked.retry else await peer.call("next", Step)

    step = await runtime.open_step(event, rest_of_dsh)
    return {"proceeds": step.proceeds, "sections": step.sections, "attachments": step.attachments}


def _language(runtime: Runtime, session: Session) -> Language:
    return language_of(runtime.plan.settings, runtime.realm(session.realm), session.id)


async def _before_tool(runtime: Runtime, session: Session, call: _Call) -> object:
    """Return the verdict. One that asks also has what the model is to read if DSH would ask nobody."""
    verdict = await runtime.before_tool(session, call.name, call.arguments, call.call_id)
    if verdict.kind != "ask":
        return verdict
    unasked = texts.NOBODY_TO_ASK(_language(runtime, session), reason=verdict.reason)
    return {"kind": verdict.kind, "reason": verdict.reason, "unasked": unasked}


async def _after_tool(runtime: Runtime, session: Session, call: _EndedCall) -> object:
    """Return None if the hooks left the result alone. Otherwise return its new text, and its value if that changed."""
    result = await runtime.after_tool(session, call.name, call.arguments, call.result, call.call_id)
    if result == call.result:
        return None
    warning = texts.UNCHECKED_OUTPUT(_language(runtime, session), mark=UNCHECKED)

    def carry_over() -> object:
        rewrite = Rewrite(call.result.text, result, call.arguments)
        files_are_rewritten = bool(call.files)
        for path in call.files:
            try:
                rewrite.apply_to_file(Path(path))
            except OSError as error:
                files_are_rewritten = False
                runtime.log(f"the output of {call.name} is still saved as it was before hooks rewrote it: {error}")
        old_value = msgspec.json.decode(call.value)
        new_value = rewrite.of_value(old_value)
        text = rewrite.text(warning, files_are_rewritten=files_are_rewritten)
        answer = {"text": text, "error": result.error}
        if new_value != old_value:
            return answer | {"value": new_value}
        return None if (text, result.error) == (call.result.text, call.result.error) else answer

    return await runtime.clock.offload(carry_over)
