from functools import partial

import pytest

from tests.support.commands import run_command


@pytest.fixture
def home(tmp_path):
    (tmp_path / "my 家").mkdir()
    return tmp_path / "my 家"


@pytest.fixture
def run(home, capsys):
    return partial(run_command, capsys, home)
