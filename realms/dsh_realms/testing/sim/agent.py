"""One simulated session: DSH's loop of pre-step, request, reply and tool calls."""

import asyncio
import contextlib
import inspect
import json
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from dsh_realms.core.runtime import Runtime
from dsh_realms.errors import HostError
from dsh_realms.events import ORIGIN, ROOT, CallOptions, Message, Model, PreStep, Request, Retry, Section, Session, Step
from dsh_realms.services import Limit
from dsh_realms.testing.model import Answer, ModelRequest
from dsh_realms.testing.sim import messages as wire
from dsh_realms.testing.sim.engine import SimEngine
from dsh_realms.testing.sim.link import spawn
from dsh_realms.testing.sim.log import SessionLog
from dsh_realms.testing.sim.messages import Json

if TYPE_CHECKING:
    from dsh_realms.testing.sim.host import Sim

T = TypeVar("T")

_INSTRUCTIONS = "agent-instructions"


class _ProviderError(Exception):
    pass


class Agent:
    def __init__(self, sim: "Sim", session_id: str, realm: str, cwd: Path, parent: str | None, model: Model) -> None:
        self._sim, self.realm, self._cwd, self._parent = sim, realm, cwd, parent
        header = {key: value for key, value in (("agentPreset", realm), ("parentSession", parent)) if value}
        self.log = SessionLog(sim.home, sim.clock, session_id, str(cwd), **header)
        self.options = CallOptions(model.provider, model.name, model.max_tokens)
        self.is_open = True
        self.handled = 0
        """The first seq that no hooks have confirmed. After a crash they hear the log again from there."""
        self.turn: asyncio.Task[Any] | None = None
        self._at: Json = {"turn": 0, "step": 0}
        self._calls: list[asyncio.Task[Any]] = []
        self._context: Json = {}

    @property
    def engine_realm(self) -> str | None:
        return next((realm for realm in (self.realm, ROOT) if realm in self._sim.engines), None)

    @property
    def engine(self) -> SimEngine | None:
        return None if self.engine_realm is None else self._sim.engines[self.engine_realm]

    @property
    def model(self) -> Model:
        options = self.options
        known = self._sim.find_model(options.provider, options.model) or Model(options.provider, options.model)
        return msgspec.structs.replace(known, max_tokens=options.max_tokens or known.max_tokens)

    def describe(self) -> Session:
        log, rule = self.log, self.engine.rule if self.engine else None
        seq = len(log.events) - 1
        return Session(log.id, self.realm, str(self._cwd), self._parent, str(log.path), seq, self.model, rule)

    def spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """Work that the step waits for whatever becomes of the hooks, and that a cancelled turn takes with it."""
        self._calls.append(task := spawn(work))
        return task

    async def run(self, prompt: str) -> None:
        self._at = {"turn": self._at["turn"] + 1, "step": 0}
        self.log.append("turn/start", {"turn": self._at["turn"]})
        reason: Json = {"kind": "completed"}
        try:
            inbox = [wire.text_message("user", "user", prompt)]
            while await self._step(inbox):
                inbox = []
        except _ProviderError as error:
            reason = {"kind": "error", "error": {"message": str(error)}}
        except asyncio.CancelledError:
            reason = {"kind": "aborted"}
            for task in self._calls:
                task.cancel()
            await self._finish_calls()
        self.log.append("turn/end", {"turn": self._at["turn"], "reason": reason})
        self.log.flush()
        spawn(self._sim.link.ask(self))

    async def _step(self, inbox: list[Json]) -> bool:
        """Whether the model called a tool, and so has more to say."""
        self._at = self._at | {"step": self._at["step"] + 1}
        messages = await self._pre_step(inbox)
        limit = self._sim.limits.get(self.log.id)
        self.log.append("step/start", self._at)
        try:
            answer = await self._request(messages, limit)
            if answer.reply.overflow and await self._recover():
                answer = await self._request([], limit)
            if answer.reply.overflow or answer.reply.error is not None:
                raise _ProviderError(answer.reply.error or "the request is longer than the model's context")
            await self._use_tools(self._record(answer))
        finally:
            self.log.append("step/end", self._at)
        return bool(answer.reply.calls)

    async def _pre_step(self, inbox: list[Json]) -> list[Json]:
        decisions: list[list[Json]] = []
        deciding = asyncio.Lock()

        async def decide() -> Step:
            async with deciding:
                if not decisions:
                    if self.engine:
                        await self.engine.relieve(self.log, self.model.window)
                    decisions.append([*inbox, *self._instructions()])
            return Step(messages=_plain(decisions[0]))

        async def dispatch(runtime: Runtime, session: Session) -> Step:
            preamble = "" if self.log.header else f"{self._sim.system}\n\n{wire.spell(self._sim.schemas)}"
            event = PreStep(
                session_id=session.id, session=session, **self._at, messages=_plain(inbox), preamble=preamble
            )
            return await runtime.bus.waterfall(event, lambda: link.call(self, decide))

        link = self._sim.link
        step = await link.ask(self, dispatch)
        await self._finish_calls()
        await decide()
        return [*decisions[0], *_addition(step.sections if step else ())]

    async def _finish_calls(self) -> None:
        while self._calls:
            await asyncio.wait(self._calls[:1])
            if not (task := self._calls.pop(0)).cancelled():
                task.exception()  # it was for a hook to hear, which may be dead

    def _instructions(self) -> list[Json]:
        """The workspace's AGENTS.md, whenever it is not in view."""
        path = self._cwd / "AGENTS.md"
        if any(self.log.message(seq)["source"]["kind"] == _INSTRUCTIONS for seq in self.log.surface):
            return []
        return [wire.text_message("user", _INSTRUCTIONS, path.read_text(encoding="utf-8"))] if path.is_file() else []

    async def _recover(self) -> bool:
        """Compact after a provider's overflow error. The retry has no pre-step, so hooks hear `Retry` instead."""

        async def nothing() -> Step:
            return Step()

        async def dispatch(runtime: Runtime, session: Session) -> Step:
            return await runtime.bus.waterfall(Retry(session_id=session.id, session=session, **self._at), nothing)

        with contextlib.suppress(HostError):
            if self.engine and self.engine.rule.automatic and await self.engine.compact_all_but(self.log):
                step = await self._sim.link.ask(self, dispatch)
                for message in _addition(step.sections if step else ()):
                    self.log.show(message)
                return True
        return False

    async def _request(self, messages: list[Json], limit: Limit | None) -> Answer:
        async def proposed() -> CallOptions:
            return self.options

        async def dispatch(runtime: Runtime, session: Session) -> CallOptions:
            return await runtime.bus.waterfall(Request(session_id=session.id, session=session), proposed)

        sim, log = self._sim, self.log
        if sim.wants(Request):
            self.options = await sim.link.ask(self, dispatch) or self.options
        if not log.surface:
            log.show(wire.text_message("system", "system-prompt", sim.system), **self._at)
        for message in messages:
            log.show(message)
        body = wire.request_body(map(log.message, log.surface), self._log_header(limit))
        log.flush()
        await sim.clock.sleep(sim.reply_seconds)
        return sim.model.answer(ModelRequest(log.id, "step", body))

    def _log_header(self, limit: Limit | None) -> Json:
        model = limit.narrow(self.model) if limit else self.model
        config = msgspec.to_builtins(self.options) | {"maxTokens": model.max_tokens}
        header = {"config": config, "tools": self._sim.schemas}
        if header != self.log.header:
            self.log.append("request/header", {"header": header, "reason": "change" if self.log.header else "initial"})
        window = {"contextWindow": model.window} if model.window else {}
        context = {"provider": model.provider, "model": model.name, **window}
        if context != self._context:
            self._context = context
            self.log.append("request/context", context)
        return header

    def _record(self, answer: Answer) -> list[Json]:
        """Log the reply, and return its tool calls. As in DSH, a usage that was not reported is logged as zeros."""
        counts = answer.usage or (0, 0, 0)
        usage = dict(zip(("inputTokens", "cacheReadTokens", "outputTokens"), counts, strict=True))
        message = wire.assistant_message(answer.reply, len(self.log.events))
        self.log.show(message, **self._at, usage=usage | {"totalTokens": sum(counts)})
        self.log.calibrate(sum(counts))
        return [block for block in message["content"] if block["type"] == "tool-call"]

    async def _use_tools(self, calls: list[Json]) -> None:
        try:
            while calls:
                call_id, name, arguments = calls[0]["id"], calls[0]["name"], calls[0]["arguments"]
                self.log.append("tool/call", self._at | {"callId": call_id, "name": name, "arguments": arguments})
                self.log.flush()
                text, failed = await self._use_tool(name, json.loads(arguments))
                self.log.show(wire.result_message(call_id, f"Error: {text}" if failed else text, failed), **self._at)
                calls.pop(0)
        finally:
            for call in calls:
                self.log.show(wire.result_message(call["id"], "Error: the turn was cancelled", True), **self._at)

    async def _use_tool(self, name: str, arguments: Json) -> tuple[str, bool]:
        if function := self._sim.tools.get(name):
            try:
                value = function(**arguments)
                return str(await value if inspect.isawaitable(value) else value), False
            except Exception as error:
                return str(error), True
        if not any(schema["name"] == name for schema in self._sim.schemas):
            return f'unknown tool "{name}"', True
        answer = await self._sim.link.ask(self, lambda runtime, session: runtime.call_tool(name, arguments, session))
        await self._finish_calls()
        return answer or ("dsh-hooks: Python exited", True)


def _plain(messages: list[Json]) -> tuple[Message, ...]:
    return tuple(Message(message["source"]["kind"], wire.text_of(message)) for message in messages)


def _addition(sections: tuple[Section, ...]) -> list[Json]:
    text, listed = "\n\n".join(section.text for section in sections), msgspec.to_builtins(list(sections))
    return [wire.text_message("user", ORIGIN, text, form="snapshot", sections=listed)] if sections else []
