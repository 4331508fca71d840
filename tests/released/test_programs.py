"""The examples, configs and scenarios of the released version still run. test_home.py runs its loop_alarm.py."""

import shutil
import subprocess
import sys

import pytest

from dsh_hooks.suite import SUITE
from dsh_realms import config_path
from dsh_realms.testing import ScriptedModel, Sim
from tests.support.commands import run_command
from tests.support.rig import line_in


def test_the_harness_gets_budget_lines_then_one_reminder_and_keeps_a_note(released):
    command = [sys.executable, "-X", "utf8", released / "examples/harness.py"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    tools, *lines = done.stdout.splitlines()
    assert tools.endswith(": context_notes context_remaining")
    assert [line.startswith("⚠") for line in lines[:4]] == [False, False, False, True]
    assert [round(line_in(line).used, -2) for line in lines[:4]] == [1500, 3000, 4500, 6000]
    assert lines[-1] == "Next: the summary."


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("default", "context_"),
        ("no-summariser", "context_"),
        ("dsh-context-budget", "_dsh_external_dsh_context_budget_"),
        ("dsh-window", None),
    ],
)
async def test_a_config_gives_the_tools_and_the_budget_line_that_it_gave(released, tmp_path, name, prefix):
    config_path(tmp_path).parent.mkdir()
    shutil.copy(released / f"config/{name}.toml", config_path(tmp_path))
    async with Sim(tmp_path, tmp_path / "work", ScriptedModel(), suite=SUITE) as sim:
        await sim.run("Hello.")
    [request] = sim.model.steps()
    tools = ("handoff", "history_read", "history_search", "new_window", "notes", "remaining")
    assert request.tools == [prefix + tool for tool in tools if prefix]
    assert ("[context]" in request.tail) == bool(prefix)
    assert sim.log == ""


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("crash", {"done": 1, "failed": 1}),
        ("rollover", {"done": 2}),
        ("stale", {"no-engine": 1, "stale": 1, "expired": 1}),
    ],
)
def test_a_scenario_ends_as_it_did(released, tmp_path, capsys, name, outcomes):
    ran = run_command(capsys, tmp_path, "simulate", released / f"config/scenarios/{name}.toml", "--json")
    assert ran.json["outcomes"] == outcomes


def test_the_random_scenario_runs_with_its_second_consumer(released, tmp_path, capsys):
    text = (released / "config/scenarios/chaos.toml").read_text()
    (tmp_path / "small.toml").write_text(text.replace("= 100", "= 8").replace("= 200", "= 8").replace("3000", "9"))
    ran = run_command(capsys, tmp_path, "simulate", tmp_path / "small.toml", "--json")
    about_rival = [each["text"] for each in ran.json["timeline"] if "rival" in each["text"]]
    assert ran.json["outcomes"]["done"] and all("[Errno" in text for text in about_rival), "only the injected faults"
