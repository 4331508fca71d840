"""Plays a scenario with every built-in hook loaded."""

import asyncio
import errno
import os
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import TypeVar

from dsh_hooks.cli.simulate.scenario import Event, Move, Scenario
from dsh_hooks.rollover.requests import post_request, rollover_flags
from dsh_hooks.suite import SUITE
from dsh_realms import ROOT
from dsh_realms.testing import FakeClock, Reply, ScriptedModel, Sim, call

T = TypeVar("T")

START = 1_800_000_000
_WORK_LINES = 400


def mark(session: str) -> str:
    """In all that a session says or reads, so that a leak into another shows."""
    return f"«{session}»"


class _Disk(FakeClock):
    """Hooks reach the disk through `offload`, so that is where it can fail."""

    broken_until = 0.0

    async def offload(self, work: Callable[[], T]) -> T:
        if self.monotonic() < self.broken_until:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return await super().offload(work)


class Play:
    def __init__(self, scenario: Scenario, seed: int, folder: Path) -> None:
        self._scenario, self._random, self._clock = scenario, Random(seed), _Disk(START)
        self.events = scenario.schedule(self._random)
        self.sim = Sim(
            folder / "home",
            folder / "work",
            ScriptedModel(),
            suite=SUITE,
            config=scenario.config,
            window=scenario.window,
            max_tokens=scenario.max_tokens,
            compaction={"headroomTokens": scenario.headroom_tokens},
            engines=map(_realm, scenario.engines),
            tools={"work": self._work, "wait": self._wait},
            clock=self._clock,
        )
        self.flags = rollover_flags(self.sim.home)
        self._turns: list[asyncio.Task[object]] = []

    async def run(self) -> None:
        """An event that lasts comes up twice: to begin, and to end."""
        moments = [(event.at, False, event) for event in self.events]
        moments += [(event.at + event.seconds, True, event) for event in self.events if "-" in event.do]
        async with self.sim as sim:
            for session, realm in self._scenario.realms.items():
                sim.create_session(_realm(realm), session=session)
            for at, ending, event in sorted(moments, key=lambda moment: moment[:2]):
                await self._clock.advance(max(at - self._clock.monotonic(), 0))
                await (self._end(event) if ending else self._begin(event))
            await self._clock.advance(self._scenario.run_on_seconds)
        for turn in self._turns:
            if not turn.cancelled():
                turn.result()

    async def _begin(self, event: Event) -> None:
        sim, session = self.sim, event.session
        match event.do:
            case "prompt":
                sim.model.queue(*(self._reply(move, event) for move in event.replies), "Done.", session=session)
                self._turns.append(sim.start(f"Carry out the task {mark(session)}.", session))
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
            case "kill-hooks":
                await sim.kill_hooks()
            case "fail-engine":
                sim.engines[_realm(event.realm)].failure = "the engine is out of order"
            case "slow-engine":
                sim.engines[_realm(event.realm)].seconds = event.seconds
            case "fail-disk":
                self._clock.broken_until = event.at + event.seconds

    async def _end(self, event: Event) -> None:
        match event.do:
            case "kill-hooks":
                await self.sim.start_hooks()
            case "fail-engine":
                self.sim.engines[_realm(event.realm)].failure = None
            case "slow-engine":
                self.sim.engines[_realm(event.realm)].seconds = self.sim.reply_seconds

    def _reply(self, move: Move, event: Event) -> Reply:
        prefix, text = self.sim.runtime.plan.settings.tool_prefix, f"Half way through {mark(event.session)}."
        return {
            "work": call("work", task=mark(event.session), seconds=round(self._random.uniform(0, 1), 2)),
            "wait": call("wait", seconds=event.seconds),
            "note": call(f"{prefix}notes", action="write", text=text),
            "new_window": call(f"{prefix}new_window", checkpoint=text),
            "new_window_bare": call(f"{prefix}new_window"),
            "overflow": Reply(overflow=True),
            "error": Reply(error="the provider is down"),
        }[move]

    async def _work(self, task: str, seconds: float) -> str:
        """Do some of the task."""
        await self._clock.sleep(seconds)
        return f"Output of {task}:" + "\none more line of it" * _WORK_LINES

    async def _wait(self, seconds: float) -> str:
        """Wait for something slow."""
        await self._clock.sleep(seconds)
        return "Waited."


def _realm(name: str) -> str:
    return ROOT if name == "root" else name
