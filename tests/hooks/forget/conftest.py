from functools import partial

import pytest

from tests.support.commands import run_command


@pytest.fixture
def run(tmp_path, capsys):
    return partial(run_command, capsys, tmp_path)
