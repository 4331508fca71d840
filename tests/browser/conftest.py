import shutil

import pytest
from playwright.sync_api import sync_playwright

from dsh_realms.testing.web import WebDsh
from tests.support.page import open_ui
from tests.support.rig import launch


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium, so that Playwright downloads none.

    Playwright keeps an event loop running in this thread, which would break any async test that came later.
    So it lasts for one module, and that module's tests are synchronous.
    """
    executable = shutil.which("chromium")
    assert executable, "The browser tests need `chromium` on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def shared_ui(browser, web):
    """One page on the module's own `web`."""
    with open_ui(browser, web) as opened:
        yield opened


@pytest.fixture(scope="module")
def web(request, tmp_path_factory):
    """One `dsh web` for a module, with the module's `CONFIG` if it has one."""
    with launch(tmp_path_factory.mktemp("web"), getattr(request.module, "CONFIG", ""), host=WebDsh) as running:
        yield running


@pytest.fixture
def ui(shared_ui):
    """The shared page, on a blank session."""
    shared_ui.new_session()
    return shared_ui
