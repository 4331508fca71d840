import re
import sys

import pytest

from dsh_hooks.cli import demo, main
from tests.support.rig import cli


@pytest.mark.parametrize(
    ("host", "first_words"), [("dsh", "This runs the real DSH"), ("sim", "This runs on the SIMULATED")]
)
def test_the_demo_fills_a_window_rolls_over_and_finds_the_fact_again(tmp_path, host, first_words):
    done = cli(tmp_path / "untouched", "demo", "--host", host)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith(first_words)
    told = " ".join(done.stdout.split())
    assert told.count("User: ") == len(demo.PROMPTS)
    assert re.search(r"⚠.*context_new_window.*context brief.*square brackets.*ranked.*is ticket \[INC-\d+\]", told)
    assert not (tmp_path / "untouched").exists()


def test_without_dsh_the_demo_says_so_first(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "deepseek_harness_runtime", None)
    assert main(["demo"]) == 0
    assert capsys.readouterr().out.startswith("This runs on the SIMULATED host. DSH is not installed")
    assert main(["demo", "--host", "dsh"]) == 2


def test_the_demo_fails_when_the_task_does(monkeypatch, capsys):
    monkeypatch.setattr(demo, "script", lambda request: demo.say("I give up."))
    assert main(["demo", "--host", "sim"]) == 1
    assert "FAILED" in capsys.readouterr().out
