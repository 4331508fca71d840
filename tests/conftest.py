import pytest

from tests.support.logs import FORMATS, Log
from tests.support.rig import Chat, launch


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
