from functools import partial

import pytest

from tests.support.commands import run_command
from tests.support.logs import Log


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "sessions")


@pytest.fixture
def run(tmp_path, capsys):
    return partial(run_command, capsys, tmp_path)


@pytest.fixture
def status(run):
    return lambda session="s1": run("status", session, "--json").json
