import json
import subprocess
import sys

import pytest

from dsh_hooks.cli import main
from dsh_hooks.cli.simulate.scenario import shipped

OUTCOMES = {
    "crash": {"done": 1, "failed": 1},
    "guard": {},
    "rollover": {"done": 2},
    "stale": {"no-engine": 1, "stale": 1, "expired": 1},
}


def test_the_shipped_scenarios_are_these():
    assert set(shipped()) == {*OUTCOMES, "busy", "chaos"}


@pytest.mark.parametrize("name", OUTCOMES)
def test_a_scenario_runs_by_name_and_leaves_the_home_alone(name, tmp_path, capsys):
    assert main(["simulate", name, "--json", "--home", str(tmp_path)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["outcomes"], result["waiting"], list(tmp_path.iterdir())) == (OUTCOMES[name], [], [])
    times = [entry["seconds"] for entry in result["timeline"]]
    assert times == sorted(times)


def test_the_guard_refuses_while_it_lives_and_its_calls_fail_while_it_is_dead(capsys):
    assert main(["simulate", "guard", "--json"]) == 0
    errors = [each["text"] for each in json.loads(capsys.readouterr().out)["timeline"] if "Error" in each["text"]]
    assert ["required hook" in text for text in errors] == [False, True, True] and "forbidden" in errors[0]


def test_a_seed_reproduces_a_timeline_in_another_process(tmp_path):
    path = tmp_path / "small.toml"
    path.write_text(shipped()["chaos"].read_text().replace("= 100", "= 8").replace("= 200", "= 8").replace("3000", "9"))

    def printed(seed):
        command = [sys.executable, "-m", "dsh_hooks", "simulate", path, "--seed", seed]
        return subprocess.check_output(command, encoding="utf-8").partition("\n\n")[2]

    first = printed("1")
    assert first == printed("1") != printed("2")
    assert "injected" in first and "outcome     done" in first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing happens in it"),
        ("[[events]]\ndo = 'prompt'\nsesion = 'a'", "events[1].sesion is not known. The nearest valid key is session"),
        ("[[events]]\ndo = 'explode'", 'events[1].do: expected one of "break-config"'),
        ("sessions.anna = 'root'\n[[events]]\ndo = 'flag'\nsession = 'ana'", "nearest valid key is anna"),
        ("config.language = 'fr'\n[[events]]\ndo = 'kill-hooks'", "under [config]: language: expected"),
        ("config.hooks.budget.colour = 1\n[[events]]\ndo = 'kill-hooks'", "hooks.budget.colour is not known"),
    ],
)
def test_a_wrong_scenario_gets_one_message(tmp_path, capsys, text, message):
    (tmp_path / "s.toml").write_text(text)
    assert main(["simulate", str(tmp_path / "s.toml")]) == 2
    error = capsys.readouterr().err
    assert message in error and "s.toml" in error


def test_an_unknown_name_gets_the_list(capsys):
    assert main(["simulate", "nothing"]) == 2
    assert "busy, chaos, crash, guard, rollover, stale" in capsys.readouterr().err
