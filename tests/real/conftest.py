import pytest

from tests.support.rig import Chat, launch


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    """DSH on its defaults with the plugin on its own, shared by a module's tests."""
    with launch(tmp_path_factory.mktemp("dsh")) as running:
        yield running


@pytest.fixture
def chat(dsh):
    return Chat(dsh)
