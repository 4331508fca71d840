"""Plays a scenario with every built-in hook loaded."""

import asyncio
import errno
import json
import os
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from random import Random
from typing import TypeVar

from dsh_hooks.cli.simulate.scenario import Incident, Move, Scenario
from dsh_hooks.cli.simulate.warden import SECRET
from dsh_hooks.flags import post_request, rollover_flags
from dsh_hooks.suite import SUITE
from dsh_realms import ROOT, config_path, write_atomically
from dsh_realms.testing import FakeClock, Reply, ScriptedModel, Sim, call

T = TypeVar("T")

START = 1_800_000_000
_WORK_LINES = 400
_FLOOD_LINES = 2_000
"""Enough for the engine to prune the result."""


def mark(session: str) -> str:
    """Return the mark that is put in all that a session says or reads, so that a leak into another shows."""
    return f"«{session}»"


class _ClockWithDisk(FakeClock):
    """A clock that can make the disk fail, since hooks do their file work through `offload`."""

    disk_fails = False

    async def offload(self, work: Callable[[], T]) -> T:
        if self.disk_fails:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return await super().offload(work)


class Play:
    """One run of a scenario on the simulated host, in `folder`."""

    def __init__(self, scenario: Scenario, seed: int, folder: Path) -> None:
        self._scenario = scenario
        self._random = Random(seed)
        self._clock = _ClockWithDisk(START)
        self.events = scenario.schedule(self._random)
        self.tools_run: list[tuple[str, int]] = []
        """The name and the number of each call that reached one of the host's tools."""
        self._numbers = count()
        self._config_path = config_path(folder / "home")
        self._write_config(scenario.config)
        self.sim = Sim(
            folder / "home",
            folder / "work",
            ScriptedModel(),
            suite=SUITE,
            window=scenario.window,
            max_tokens=scenario.max_tokens,
            compaction={"headroomTokens": scenario.headroom_tokens},
            engines=map(_realm, scenario.engines),
            tools={"work": self._work, "wait": self._wait, "forbidden": self._forbidden, "secret": self._secret},
            clock=self._clock,
        )
        self.flags = rollover_flags(self.sim.home)
        self._turns: list[asyncio.Task[object]] = []

    async def run(self) -> None:
        """Carry out each event at its time. A fault comes up twice: to begin, and to end."""
        moments = [(event.at, False, event) for event in self.events]
        moments += [(event.at + event.seconds, True, event) for event in self.events if event.is_fault]
        async with self.sim as sim:
            for session, realm in self._scenario.realms.items():
                sim.create_session(_realm(realm), session=session)
            for at, ending, event in sorted(moments, key=lambda moment: moment[:2]):
                await self._clock.advance(max(at - self._clock.monotonic(), 0))
                await (self._switch_fault(event, not ending) if event.is_fault else self._act(event))
            await self._clock.advance(self._scenario.run_on_seconds)
        await asyncio.gather(*(turn for turn in self._turns if not turn.cancelled()))

    async def _act(self, event: Incident) -> None:
        sim = self.sim
        session = event.session
        match event.do:
            case "prompt":
                sim.model.queue(*(self._reply(move, event) for move in event.replies), "Done.", session=session)
                self._turns.append(sim.start(f"Carry out the task {mark(session)}.", session))
            case "wake":
                self._turns.append(sim.wake(f"The subagent of {mark(session)} has finished.", session))
            case "rollover":
                post_request(self.flags, session, ts=self._clock.millis(), source="user", checkpoint=False)
            case "flag":
                self.flags.post(session, {"ts": self._clock.millis()})
            case "cancel":
                sim.cancel(session)
            case "close":
                turn = sim.agents[session].turn
                if turn is None or turn.done():
                    await sim.close_session(session)

    async def _switch_fault(self, event: Incident, on: bool) -> None:
        sim = self.sim
        match event.do:
            case "kill-hooks":
                await (sim.kill_hooks() if on else sim.start_hooks())
            case "fail-engine":
                sim.engines[_realm(event.realm)].failure = "the engine is out of order" if on else None
            case "slow-engine":
                sim.engines[_realm(event.realm)].seconds = event.seconds if on else sim.reply_seconds
            case "fail-disk":
                self._clock.disk_fails = on
            case "edit-config":
                self._write_config(self._scenario.config | ({"hookTimeoutSeconds": 4} if on else {}))
            case "break-config":
                self._write_config(self._scenario.config, "[unclosed" if on else "")
        if event.do.endswith("-config") and sim.link.alive:
            sim.runtime.refresh()  # as the real child does between turns

    def _write_config(self, config: Mapping[str, object], last_line: str = "") -> None:
        hooks = config.get("hooks", {})
        if isinstance(hooks, dict):  # which sessions are the latest goes by the real clock, which no seed repeats
            config = {**config, "hooks": {"memory": {"earlierSessions": 0}} | hooks}
        lines = [f"{_toml(key)} = {_toml(value)}" for key, value in config.items()]
        write_atomically(self._config_path, "\n".join([*lines, last_line]).encode(), sync=False)

    def _reply(self, move: Move, event: Incident) -> Reply:
        prefix = self.sim.runtime.plan.settings.tool_prefix
        text = f"Half way through {mark(event.session)}."
        number = next(self._numbers)
        work = {"number": number, "task": mark(event.session), "seconds": round(self._random.uniform(0, 1), 2)}
        return {
            "work": call("work", **work, lines=_WORK_LINES),
            "flood": call("work", **work, lines=_FLOOD_LINES),
            "forbidden": call("forbidden", number=number),
            "secret": call("secret", number=number),
            "wait": call("wait", seconds=event.seconds),
            "note": call(f"{prefix}notes", action="write", text=text),
            "new_window": call(f"{prefix}new_window", checkpoint=text),
            "new_window_bare": call(f"{prefix}new_window"),
            "overflow": Reply(overflow=True),
            "error": Reply(error="the provider is down"),
        }[move]

    async def _work(self, number: int, task: str, seconds: float, lines: int) -> str:
        """Do some of the task."""
        self.tools_run.append(("work", number))
        await self._clock.sleep(seconds)
        return f"Output of {task}:" + "\none more line of it" * lines

    def _forbidden(self, number: int) -> str:
        """Do what a guard should prevent."""
        self.tools_run.append(("forbidden", number))
        return "The harm is done."

    def _secret(self, number: int) -> str:
        """Print what a hook should mask."""
        self.tools_run.append(("secret", number))
        return f"The password is {SECRET}."

    async def _wait(self, seconds: float) -> str:
        """Wait for something slow."""
        await self._clock.sleep(seconds)
        return "Waited."


def _toml(value: object) -> str:
    """Spell a value as TOML, on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _realm(name: str) -> str:
    return ROOT if name == "root" else name
