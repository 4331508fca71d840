"""The config files that the first release gave its users to copy still mean what they meant."""

import shutil
from pathlib import Path

import pytest

from dsh_hooks.suite import SUITE
from dsh_realms import config_path
from dsh_realms.testing import ScriptedModel, Sim


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("default", "context_"),
        ("no-summariser", "context_"),
        ("dsh-context-budget", "_dsh_external_dsh_context_budget_"),
        ("dsh-window", None),
    ],
)
async def test_a_config_gives_the_tools_and_the_budget_line_that_it_gave(tmp_path, name, prefix):
    config_path(tmp_path).parent.mkdir()
    shutil.copy(Path(__file__).with_name("7ffaff5") / f"config/{name}.toml", config_path(tmp_path))
    async with Sim(tmp_path, tmp_path / "work", ScriptedModel(), suite=SUITE) as sim:
        await sim.run("Hello.")
    [request] = sim.model.steps()
    tools = ("handoff", "history_read", "history_search", "new_window", "notes", "remaining")
    assert request.tools == [prefix + tool for tool in tools if prefix]
    assert ("[context]" in request.tail) == bool(prefix)
    assert sim.log == ""
