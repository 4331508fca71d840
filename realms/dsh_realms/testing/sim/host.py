"""The simulated host as a test drives it. Its methods are named as those of `Dsh` and `WebDsh`, and are awaited."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from dsh_realms.config import Suite, load_plan
from dsh_realms.core.runtime import Runtime
from dsh_realms.errors import HostError
from dsh_realms.events import ROOT, Event, Model
from dsh_realms.services import Limit
from dsh_realms.testing.clock import FakeClock
from dsh_realms.testing.model import ScriptedModel
from dsh_realms.testing.sim.agent import Agent
from dsh_realms.testing.sim.engine import SimEngine
from dsh_realms.testing.sim.link import Link, spawn
from dsh_realms.testing.sim.messages import Json
from dsh_realms.testing.turn import Turn


class Sim:
    """Use it in `async with`. It loads `suite` and the hooks that the home's `config.toml`, or `config`, names.

    `engines` names the realms that have a compaction engine: the root alone as on `sdk`, each preset as on `web`, or
    none. `compaction` is their config, with DSH's keys. `tools` are functions, plain or async, that take the model's
    arguments by name. A reply or a summary takes `reply_seconds` on the clock.
    """

    def __init__(
        self,
        home: Path,
        workspace: Path,
        model: ScriptedModel,
        *,
        suite: Suite | None = None,
        config: Mapping[str, Any] | None = None,
        row: Mapping[str, Any] | None = None,
        window: int | None = 1_000_000,
        max_tokens: int = 256_000,
        compaction: Mapping[str, Any] | None = None,
        engines: Iterable[str] = (ROOT,),
        tools: Mapping[str, Callable[..., object]] | None = None,
        system: str = "You are an agent in a simulated harness.",
        clock: FakeClock | None = None,
        reply_seconds: float = 1,
    ) -> None:
        self.home, self.workspace, self.model = Path(home).absolute(), Path(workspace).absolute(), model
        self.clock, self.system, self.reply_seconds = clock or FakeClock(), system, reply_seconds
        self.engines = {realm: SimEngine(model, self.clock, compaction or {}, reply_seconds) for realm in engines}
        self.tools = dict(tools or {})
        self.models = [Model("deepseek-official", "deepseek-v4-flash", window, max_tokens)]
        """The catalogue. A new session gets the first, unless it is given another."""
        self.limits: dict[str, Limit] = {}
        self.agents: dict[str, Agent] = {}
        self.schemas: list[Json] = [
            {"name": name, "description": inspect.getdoc(tool) or name, "parameters": {"type": "object"}}
            for name, tool in self.tools.items()
        ]
        self.link = Link(self)
        self.log_lines: list[tuple[float, str]] = []
        """With the clock's time."""
        self._plan = load_plan(self.home, suite or Suite(), config=config, row=row)

    async def __aenter__(self) -> Self:
        self.workspace.mkdir(parents=True, exist_ok=True)
        await self.start_hooks()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.kill_hooks()
        turns = [agent.turn for agent in self.agents.values() if agent.turn]
        for turn in turns:
            turn.cancel()
        await self.clock.until(asyncio.gather(*turns, return_exceptions=True))

    @property
    def runtime(self) -> Runtime:
        return self.link.runtime

    @property
    def log(self) -> str:
        """What the hooks have written to the host's log."""
        return "".join(f"dsh-hooks: {text}\n" for _, text in self.log_lines)

    def events(self, session: str = "main") -> list[Json]:
        return list(self.agents[session].log.events)

    def create_session(
        self,
        preset: str = ROOT,
        *,
        session: str | None = None,
        parent: str | None = None,
        cwd: Path | None = None,
        model: Model | None = None,
    ) -> str:
        """Start a session in the realm `preset`, and return its id. `run` makes one in the root realm by itself."""
        session = session or f"session-{len(self.agents) + 1}"
        if model and not self.find_model(model.provider, model.name):
            self.models.append(model)
        self.agents[session] = Agent(self, session, preset, cwd or self.workspace, parent, model or self.models[0])
        return session

    async def run(self, prompt: str, session: str = "main") -> Turn:
        """Send a prompt, and move the clock as far as the turn needs."""
        return await self.clock.until(self.start(prompt, session))

    def start(self, prompt: str, session: str = "main") -> "asyncio.Task[Turn]":
        """Send a prompt and leave the clock to the caller. It waits behind a running turn, and resumes a closed one."""
        agent = self._open(session)
        earlier = agent.turn

        async def take_turn() -> Turn:
            if earlier and not earlier.done():
                await earlier
            start = len(agent.log.events)
            await agent.run(prompt)
            return Turn.of(session, agent.log.events[start:])

        agent.turn = spawn(take_turn())
        return agent.turn

    def cancel(self, session: str = "main") -> None:
        """Press "Stop"."""
        if turn := self.agents[session].turn:
            turn.cancel()

    async def command(self, line: str, session: str = "main") -> str:
        """Run a slash command. One that is unknown, or reports an error, raises `HostError`."""
        name, _, text = line.removeprefix("/").partition(" ")
        answer = await self.clock.until(
            self.link.ask(self._open(session), lambda runtime, live: runtime.call_command(name, text.strip(), live))
        )
        if answer is None or answer.error:
            raise HostError(f"{line}: {answer.value if answer else 'the hooks are not running'}")
        return str(answer.value)

    async def close_session(self, session: str = "main") -> None:
        """Let an idle session go, as DSH does with a finished subagent."""
        agent = self.agents[session]
        agent.is_open = False
        await self.clock.until(self.link.ask(agent, lambda runtime, _: runtime.leave(session)))

    async def kill_hooks(self) -> None:
        """The hooks lose their work in hand and all that they hold in memory. Turns go on without them."""
        if self.link.alive:
            await self.clock.until(self.link.stop())

    async def start_hooks(self) -> None:
        """Load the hooks afresh, as a restart of the child does. A tool that was once listed stays listed."""
        await self.kill_hooks()
        self.link = Link(self)
        await self.link.start(self._plan, lambda text: self.log_lines.append((self.clock.now(), text)))
        self.runtime.on_change = self._list_tools
        self._list_tools()

    def wants(self, event: type[Event]) -> bool:
        return any(issubclass(event, kind) for _, kind, _ in self.runtime.bus.subscriptions)

    def find_model(self, provider: str | None, name: str | None) -> Model | None:
        if not (provider and name):
            return self.models[0]
        return next((model for model in self.models if (model.provider, model.name) == (provider, name)), None)

    def _open(self, session: str) -> Agent:
        if session not in self.agents:
            self.create_session(session=session)
        self.agents[session].is_open = True
        return self.agents[session]

    def _list_tools(self) -> None:
        known = {schema["name"] for schema in self.schemas}
        fresh = [schema for schema in self.runtime.endpoints.listed("tool") if schema["name"] not in known]
        self.schemas = sorted([*self.schemas, *fresh], key=lambda schema: schema["name"])
