"""The simulated host as a test drives it.

It has turns, tool calls, commands and compaction, all held to the real DSH by the conformance tests. It has no forks,
subagents, approvals or pruning: test those on `Dsh` or `WebDsh`.
"""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

from dsh_base.config import ConfigFile, Loader, Suite
from dsh_base.errors import ConfigError, HostError
from dsh_base.events import ROOT, Event, Model
from dsh_base.services import Limit
from dsh_realms.core.runtime import Runtime
from dsh_realms.testing.clock import FakeClock
from dsh_realms.testing.dsh import Turn
from dsh_realms.testing.model import ScriptedModel
from dsh_realms.testing.sim.agent import Agent
from dsh_realms.testing.sim.engine import SimEngine
from dsh_realms.testing.sim.link import Link, spawn
from dsh_realms.testing.sim.messages import Json, text_message

_ADD_THE_SUITE = "For the services of the built-in hooks, give Sim suite=dsh_hooks.suite.SUITE."


class Sim:
    """Use it in `async with`. It loads `suite` and the hooks that the home's `config.toml`, or `config`, names.

    `engines` names the realms that have a compaction engine: the root alone as on `sdk`, each preset as on `web`, or
    none. `compaction` is their config, with DSH's keys. `tools` are functions, plain or async, that take the model's
    arguments by name. A reply or a summary takes a second on the clock.

    A hook that cannot start raises `ConfigError` with the cause. With `strict=False` it is only logged, as DSH does.
    """

    def __init__(
        self,
        home: Path,
        workspace: Path,
        model: ScriptedModel,
        *,
        suite: Suite | None = None,
        config: Mapping[str, Any] | None = None,
        window: int | None = 1_000_000,
        max_tokens: int = 256_000,
        compaction: Mapping[str, Any] | None = None,
        engines: Iterable[str] = (ROOT,),
        tools: Mapping[str, Callable[..., object]] | None = None,
        clock: FakeClock | None = None,
        strict: bool = True,
    ) -> None:
        self.home = Path(home).absolute()
        self.workspace = Path(workspace).absolute()
        self.model = model
        self.clock = clock or FakeClock()
        self.reply_seconds: float = 1
        self.engines = {realm: SimEngine(model, self.clock, compaction or {}, self.reply_seconds) for realm in engines}
        self.tools = dict(tools or {})
        self.served_model = Model("deepseek-official", "deepseek-v4-flash", window, max_tokens)
        self.limits: dict[str, Limit] = {}
        self.agents: dict[str, Agent] = {}
        self.schemas: list[Json] = [
            {"name": name, "description": inspect.getdoc(tool) or name, "parameters": {"type": "object"}}
            for name, tool in self.tools.items()
        ]
        self.link = Link(self)
        self.log_lines: list[tuple[float, str]] = []
        """What the hooks have logged, each line with the clock's time."""
        self._strict = strict
        self._new_loader = partial(Loader, self.home, suite or Suite(), config=config)
        if strict:
            ConfigFile(self.home, suite or Suite(), config=config)  # raises if it is wrong as a whole

    async def __aenter__(self) -> Self:
        self.workspace.mkdir(parents=True, exist_ok=True)
        await self.start_hooks()
        try:
            self._check_hooks()
        except ConfigError:
            await self.kill_hooks()
            raise
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.kill_hooks()
        turns = [agent.turn for agent in self.agents.values() if agent.turn]
        for turn in turns:
            turn.cancel()
        await self.clock.until(asyncio.gather(*turns, return_exceptions=True))

    @property
    def runtime(self) -> Runtime:
        """The hooks' runtime, in its latest life."""
        return self.link.runtime

    @property
    def log(self) -> str:
        """What the hooks have written to the host's log."""
        return "".join(f"dsh-hooks: {text}\n" for _, text in self.log_lines)

    def events(self, session: str = "main") -> list[Json]:
        """Return the events that a session has logged."""
        return list(self.agents[session].log.events)

    def create_session(self, preset: str = ROOT, *, session: str | None = None) -> str:
        """Start a session in the realm `preset`, and return its id. `run` starts one in the root realm by itself."""
        session = session or f"session-{len(self.agents) + 1}"
        self.agents[session] = Agent(self, session, preset)
        return session

    async def run(self, prompt: str, session: str = "main") -> Turn:
        """Send a prompt, and move the clock as far as the turn needs."""
        turn = await self.clock.until(self.start(prompt, session))
        self._check_hooks()
        return turn

    def start(self, prompt: str, session: str = "main") -> "asyncio.Task[Turn]":
        """Send a prompt and leave the clock to the caller. It waits behind a running turn, and resumes a closed one."""
        return self._queue_turn(self._open(session), text_message("user", "user", prompt))

    def wake(self, text: str, session: str = "main", source: str = "subagent-settled") -> "asyncio.Task[Turn]":
        """Send a message that is not the user's, as a subagent, `tool-jobs`, a `goal` or a `schedule` does.

        It joins a running turn at its next step, and else begins one. Await that turn with `clock.until`.
        """
        agent = self._open(session)
        message = text_message("user", source, text)
        if agent.turn and not agent.turn.done():
            agent.inbox.append(message)
            return agent.turn
        return self._queue_turn(agent, message)

    def cancel(self, session: str = "main") -> None:
        """Cancel the running turn, as the button Stop does."""
        if turn := self.agents[session].turn:
            turn.cancel()

    async def command(self, line: str, session: str = "main") -> str:
        """Run a slash command. One that is unknown, or reports an error, raises `HostError`."""
        name, _, text = line.removeprefix("/").partition(" ")
        agent = self._open(session)
        await self.clock.until(agent.announce())
        asked = self.link.ask(agent, lambda runtime, live: runtime.call_command(name, text.strip(), live))
        answer = await self.clock.until(asked)
        if answer is None or answer.error:
            raise HostError(f"{line}: {answer.value if answer else 'the hooks are not running'}")
        return str(answer.value)

    async def close_session(self, session: str = "main") -> None:
        """Close a session between turns, as DSH does with a finished subagent."""
        agent = self.agents[session]
        agent.is_open = False
        await self.clock.until(self.link.ask(agent, lambda runtime, _: runtime.leave(session)))

    async def kill_hooks(self) -> None:
        """Kill the hooks, which lose their work in hand and all that they hold in memory. Turns go on."""
        if self.link.alive:
            await self.clock.until(self.link.stop())

    async def start_hooks(self) -> None:
        """Load the hooks afresh, as a restart of the child does. A tool that was once listed stays listed."""
        await self.kill_hooks()
        self.link = Link(self)
        await self.link.start(
            self._new_loader().load_or_fault(), lambda text: self.log_lines.append((self.clock.now(), text))
        )
        self.runtime.on_change = self._list_tools
        self._list_tools()

    def wants(self, event: type[Event]) -> bool:
        """Whether any hook listens to this event."""
        return any(issubclass(event, kind) for _, kind, _ in self.runtime.bus.subscriptions)

    def _open(self, session: str) -> Agent:
        if session not in self.agents:
            self.create_session(session=session)
        agent = self.agents[session]
        if not agent.is_open:
            agent.is_open = True
            agent.unannounced = "resumed"
        return agent

    def _queue_turn(self, agent: Agent, first: Json) -> "asyncio.Task[Turn]":
        earlier = agent.turn

        async def take_turn() -> Turn:
            if earlier and not earlier.done():
                await earlier
            start = len(agent.log.events)
            await agent.run(first)
            return Turn.of(agent.log.id, agent.log.events[start:])

        agent.turn = spawn(take_turn())
        return agent.turn

    def _check_hooks(self) -> None:
        """Fail the test of a hook that did not start, which would otherwise pass or fail for no visible reason."""
        if self._strict and self.link.alive and (causes := self.runtime.stalled()):
            lacks_service = any(fault.kind == "no provider" for fault in self.runtime.faults())
            raise ConfigError(" ".join([*causes, _ADD_THE_SUITE] if lacks_service else causes))

    def _list_tools(self) -> None:
        known = {schema["name"] for schema in self.schemas}
        fresh = [schema for schema in self.runtime.endpoints.listed("tool") if schema["name"] not in known]
        self.schemas = sorted([*self.schemas, *fresh], key=lambda schema: schema["name"])
