"""Runs the demo's task on either host, and returns the model's answer."""

import asyncio
from pathlib import Path

from dsh_hooks.cli.demo import task
from dsh_hooks.setup import install
from dsh_hooks.suite import SUITE
from dsh_realms import Refusal, testing


def on_dsh(home: Path, workspace: Path, model: testing.ScriptedModel) -> str:
    install(home)
    dsh = testing.Dsh(
        home, workspace, model, window=task.WINDOW, max_tokens=task.MAX_TOKENS, compaction=task.COMPACTION
    )
    try:
        with dsh:
            return dsh.run(task.PROMPT, "demo").text
    except testing.DshError as error:
        raise Refusal(f"DSH did not get through the demo: {error}") from error


def on_sim(home: Path, workspace: Path, model: testing.ScriptedModel) -> str:
    def read(file_path: str) -> str:
        """Read a file."""
        return (workspace / file_path).read_text(encoding="utf-8")

    async def run() -> str:
        sim = testing.Sim(
            home,
            workspace,
            model,
            suite=SUITE,
            window=task.WINDOW,
            max_tokens=task.MAX_TOKENS,
            compaction=task.COMPACTION,
            tools={"read": read},
        )
        async with sim:
            return (await sim.run(task.PROMPT, "demo")).text

    return asyncio.run(run())
