import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from dsh_realms.testing.dsh import RunningDsh
from tests.support import no_shell
from tests.support.logs import FORMATS, Log
from tests.support.meanings import unknown_in
from tests.support.rig import Chat, launch


@pytest.fixture(scope="session", autouse=True)
def all_that_a_real_session_logs_has_a_meaning():
    """Fail the test that stops a real DSH if one of its sessions logged what `transcripts/meanings.py` lacks."""
    stop = RunningDsh.__exit__

    def stop_and_check(dsh, *error):
        stop(dsh, *error)
        assert not {unknown for events in dsh._events.values() for unknown in unknown_in(events)}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RunningDsh, "__exit__", stop_and_check)
        yield


def pytest_runtest_setup(item):
    if item.get_closest_marker("shell") and sys.platform == "win32":
        pytest.skip(no_shell.REASON)
    if item.get_closest_marker("git") and not shutil.which("git"):
        pytest.skip("needs git")
    if item.get_closest_marker("symlink") and sys.platform == "win32" and not makes_links():
        pytest.skip("needs symbolic links, which Wine only pretends to make and Windows allows only in developer mode")


def makes_links():
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(OSError):
        (link := Path(folder, "link")).symlink_to(folder)
        return link.is_symlink()
    return False


@pytest.fixture(scope="session", autouse=True)
def a_stand_in_for_bash_on_windows():
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "win32":
            no_shell.stand_in(patch)
        yield


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    """DSH on its defaults with the plugin on its own, shared by a module's tests."""
    with launch(tmp_path_factory.mktemp("dsh")) as running:
        yield running


@pytest.fixture
def chat(dsh):
    return Chat(dsh)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "sessions"


@pytest.fixture
def log(root):
    return Log(root)


@pytest.fixture(params=FORMATS, ids=lambda form: f"v{form[0]}{'' if form[1] else '-plain'}")
def any_log(request, root):
    return Log(root, version=request.param[0], compressed=request.param[1])
