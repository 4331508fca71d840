"""One simulated session, and DSH's loop of pre-step, request, reply and tool calls."""

import asyncio
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from dsh_base.events import ROOT, CallOptions, Model, OpenedAs, Overflow, PreStep, Request, Retry, Session, Step
from dsh_base.services import Limit
from dsh_realms.core.runtime import Runtime
from dsh_realms.testing.model import Completion, ModelRequest
from dsh_realms.testing.sim import messages as wire
from dsh_realms.testing.sim.engine import SimEngine
from dsh_realms.testing.sim.link import spawn
from dsh_realms.testing.sim.log import SessionLog
from dsh_realms.testing.sim.messages import Json
from dsh_realms.testing.sim.tools import use_tools

if TYPE_CHECKING:
    from dsh_realms.testing.sim.host import Sim

T = TypeVar("T")

_SYSTEM_PROMPT = "You are an agent in a simulated harness."
_INSTRUCTIONS = "agent-instructions"


class _TurnOver(Exception):
    """Ends a turn early. Its argument is the reason to log."""


class Agent:
    """A session of the simulated host."""

    def __init__(self, sim: "Sim", session_id: str, realm: str) -> None:
        self.sim = sim
        self.realm = realm
        self.log = SessionLog(sim.home, sim.clock, session_id, str(sim.workspace), realm)
        self.options = CallOptions(sim.served_model.provider, sim.served_model.name, sim.served_model.max_tokens)
        self.is_open = True
        self.unannounced: OpenedAs | None = "new"
        """How the session was opened, until the hooks have been told."""
        self.handled = 0
        """The first seq that no hooks have confirmed. After a crash they hear the log again from there."""
        self.turn: asyncio.Task[Any] | None = None
        self.at: Json = {"turn": 0, "step": 0}
        self.inbox: list[Json] = []
        """The messages that wait for the next step."""
        self._host_work: list[asyncio.Task[Any]] = []
        self._context: Json = {}

    @property
    def engine_realm(self) -> str | None:
        """The realm whose compaction engine serves this session, if any does."""
        return next((realm for realm in (self.realm, ROOT) if realm in self.sim.engines), None)

    @property
    def engine(self) -> SimEngine | None:
        """The compaction engine that serves this session, if any does."""
        return None if self.engine_realm is None else self.sim.engines[self.engine_realm]

    @property
    def model(self) -> Model:
        """The model of the next request, before any limit."""
        served = self.sim.served_model
        return msgspec.structs.replace(served, max_tokens=self.options.max_tokens or served.max_tokens)

    def describe(self) -> Session:
        """Return the session as hooks see it now."""
        log = self.log
        rule = self.engine.rule if self.engine else None
        seq = len(log.events) - 1
        cwd = str(self.sim.workspace)
        return Session(log.id, self.realm, cwd, None, str(log.path), seq, self.model, rule, workspace=cwd)

    def spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """Start work that a hook asked for. The step waits for it even if the hooks die, and Stop cancels it."""
        self._host_work.append(task := spawn(work))
        return task

    async def finish_host_work(self) -> None:
        """Wait for all that `spawn` started."""
        while self._host_work:
            await asyncio.wait(self._host_work[:1])
            if not (task := self._host_work.pop(0)).cancelled():
                task.exception()  # an error was meant for a hook, which may be dead

    async def announce(self) -> None:
        """Tell the hooks that the session was opened, unless they have been told."""
        if kind := self.unannounced:
            self.unannounced = None
            await self.sim.link.ask(self, lambda runtime, session: runtime.open_session(session, kind))

    async def run(self, first: Json) -> None:
        """Take one turn, which this message begins."""
        self.at = {"turn": self.at["turn"] + 1, "step": 0}
        self.inbox.append(first)
        self.log.append("turn/start", {"turn": self.at["turn"]})
        reason: Json = {"kind": "completed"}
        try:
            await self.announce()
            while await self._step() or await self._is_continued():
                pass
        except _TurnOver as over:
            reason = over.args[0]
        except asyncio.CancelledError:
            reason = {"kind": "aborted"}
            for task in self._host_work:
                task.cancel()
            await self.finish_host_work()
        self.log.append("turn/end", {"turn": self.at["turn"], "reason": reason})
        self.log.flush()
        spawn(self.sim.link.ask(self))

    @property
    def engine_window(self) -> int | None:
        """The window by which the engine compacts, or None while a limit tells it not to."""
        limit = self.sim.limits.get(self.log.id)
        return None if limit and not limit.host_compacts else self.model.window

    async def _is_continued(self) -> bool:
        """Whether a turn goes on after the model's answer, because a message has come or a hook sends one."""
        link = self.sim.link
        if not self.inbox and link.interest(self.realm).stopping:
            sections = await link.ask(self, lambda runtime, session: runtime.stop_turn(session, self.at["turn"]))
            self.inbox += wire.hooks_message(Step(sections=sections or ()))
        return bool(self.inbox)

    async def _step(self) -> bool:
        """Take one step, and return whether the model called a tool and so has more to say."""
        self.at = self.at | {"step": self.at["step"] + 1}
        messages = await self._pre_step()
        limit = self.sim.limits.get(self.log.id)
        self.log.append("step/start", self.at)
        try:
            answer = await self._request(messages, limit)
            refusals = 0
            while answer.reply.overflow and await self._recover(refusals := refusals + 1):
                answer = await self._request([], self.sim.limits.get(self.log.id))
            if answer.reply.overflow or answer.reply.error is not None:
                cause = answer.reply.error or "the request is longer than the model's context"
                raise _TurnOver({"kind": "error", "error": {"message": cause}})
            await use_tools(self, self._record(answer))
        finally:
            self.log.append("step/end", self.at)
        return bool(answer.reply.calls)

    async def _pre_step(self) -> list[Json]:
        """Return the messages that the step adds. The host's own part runs exactly once, whatever the hooks do."""
        incoming, self.inbox = self.inbox, []
        decisions: list[list[Json]] = []
        deciding = asyncio.Lock()

        async def decide() -> Step:
            async with deciding:
                if not decisions:
                    if self.engine:
                        await self.engine.relieve(self.log, self.engine_window)
                    decisions.append([*incoming, *self._instructions()])
            return Step(messages=wire.plain(decisions[0]))

        async def dispatch(runtime: Runtime, session: Session) -> Step:
            preamble = "" if self.log.header else f"{_SYSTEM_PROMPT}\n\n{wire.spell(self.sim.schemas)}"
            messages = wire.plain(incoming)
            event = PreStep(session_id=session.id, session=session, **self.at, messages=messages, preamble=preamble)
            return await runtime.open_step(event, lambda: link.call(self, decide))

        link = self.sim.link
        step = await link.ask(self, dispatch) or Step()
        await self.finish_host_work()
        await decide()
        if not step.proceeds:
            raise _TurnOver({"kind": "blocked"})
        return [*decisions[0], *wire.hooks_message(step)]

    def _instructions(self) -> list[Json]:
        """Return the workspace's AGENTS.md as a message, whenever it is not in view."""
        path = self.sim.workspace / "AGENTS.md"
        if any(self.log.message(seq)["source"]["kind"] == _INSTRUCTIONS for seq in self.log.surface):
            return []
        return [wire.text_message("user", _INSTRUCTIONS, path.read_text(encoding="utf-8"))] if path.is_file() else []

    async def _recover(self, count: int) -> bool:
        """Make room after the provider has refused this step `count` times, and return whether to try it again.

        The hooks come first, and the engine tries only once. The retry has no pre-step, so hooks hear `Retry` instead.
        """

        async def tell(runtime: Runtime, session: Session) -> None:
            await runtime.bus.serial(Overflow(session_id=session.id, session=session, count=count))

        async def nothing() -> Step:
            return Step()

        async def dispatch(runtime: Runtime, session: Session) -> Step:
            return await runtime.open_step(Retry(session_id=session.id, session=session, **self.at), nothing)

        in_view = list(self.log.surface)
        await self.sim.link.ask(self, tell)
        await self.finish_host_work()
        if self.log.surface == in_view and self.engine and count == 1:
            await self.engine.recover(self.log)
        if self.log.surface == in_view:
            return False
        step = await self.sim.link.ask(self, dispatch) or Step()
        for message in (*self._instructions(), *wire.hooks_message(step)):
            self.log.show(message)
        return True

    async def _request(self, messages: list[Json], limit: Limit | None) -> Completion:
        async def proposed() -> CallOptions:
            return self.options

        async def dispatch(runtime: Runtime, session: Session) -> CallOptions:
            return await runtime.bus.waterfall(Request(session_id=session.id, session=session), proposed)

        sim = self.sim
        log = self.log
        if sim.wants(Request):
            self.options = await sim.link.ask(self, dispatch) or self.options
        if not log.surface:
            log.show(wire.text_message("system", "system-prompt", _SYSTEM_PROMPT), **self.at)
        for message in messages:
            log.show(message)
        body = wire.request_body(map(log.message, log.surface), self._log_header(limit))
        log.flush()
        await sim.clock.sleep(sim.reply_seconds)
        return sim.model.answer(ModelRequest(log.id, "step", body))

    def _log_header(self, limit: Limit | None) -> Json:
        """Return the request's header, and log it and the window if they have changed."""
        model = limit.narrow(self.model) if limit else self.model
        config = msgspec.to_builtins(self.options) | {"maxTokens": model.max_tokens}
        header = {"config": config, "tools": self.sim.schemas}
        if header != self.log.header:
            self.log.append("request/header", {"header": header, "reason": "change" if self.log.header else "initial"})
        window = {"contextWindow": model.window} if model.window else {}
        context = {"provider": model.provider, "model": model.name, **window}
        if context != self._context:
            self._context = context
            self.log.append("request/context", context)
        return header

    def _record(self, answer: Completion) -> list[Json]:
        """Log the reply, and return its tool calls. As in DSH, a usage that was not reported is logged as zeros."""
        counts = answer.usage or (0, 0, 0)
        usage = dict(zip(("inputTokens", "cacheReadTokens", "outputTokens"), counts, strict=True))
        message = wire.assistant_message(answer.reply, len(self.log.events))
        self.log.show(message, **self.at, usage=usage | {"totalTokens": sum(counts)})
        self.log.calibrate(sum(counts))
        return [block for block in message["content"] if block["type"] == "tool-call"]
