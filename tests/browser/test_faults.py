"""Faults as the user sees them, in Chromium against the real `dsh web`."""

import pytest
from playwright.sync_api import expect

from dsh_realms import state_dir
from tests.support.page import open_ui
from tests.support.windows import children

pytestmark = pytest.mark.browser

CONFIG = "toolPrefix = \n"
HOOK = """
import os
from dsh_realms import PreStep

if os.path.exists(__file__ + ".fatal"):
    os._exit(3)

def apply(ctx, config):
    @ctx.on(PreStep)
    async def fail(event, next):
        raise KeyError("<img src=x onerror=alert(1)>")
"""


def test_a_config_error_shows_before_the_first_message_and_goes_once_it_is_mended(browser, ui, web):
    expect(ui.faults).to_contain_text("config.toml")
    expect(ui.faults).to_contain_text("line 1")
    assert web.http("GET", "/dsh-hooks/api/faults", login=False).status == 403
    with open_ui(browser, web, locale="zh-CN", viewport={"width": 390, "height": 600}) as small:
        (fault,) = web.http("GET", "/dsh-hooks/api/faults?language=zh").json()["faults"]
        assert not fault["fix"].isascii()
        expect(small.faults.get_by_text(fault["fix"])).to_be_in_viewport(ratio=1)
    (state_dir(web.home) / "config.toml").write_text("")
    expect(ui.faults).to_have_count(0)
    expect(ui.picker).to_be_visible()


def test_a_hook_that_is_set_aside_and_a_dead_child_show_with_what_to_do(browser, ui, web):
    folder = state_dir(web.home)
    (folder / "unruly.py").write_text(HOOK)
    (folder / "config.toml").write_text('[hooks.unruly]\npath = "unruly.py"\n')
    for _ in range(4):
        ui.send("hello")
    expect(ui.faults).to_contain_text("unruly")
    expect(ui.faults).to_contain_text("<img src=x onerror=alert(1)>")
    expect(ui.faults.locator("img")).to_have_count(0)
    ui.faults.get_by_role("button", name="Hide").press("Enter")
    with ui.page.expect_response("**/api/faults?*"):
        ui.page.reload()
    expect(ui.panel_button).to_be_visible()
    expect(ui.faults).to_have_count(0)

    (folder / "unruly.py.fatal").touch()
    children(web)[0].kill()
    expect(ui.faults).to_contain_text("Its Python process is down")
    expect(ui.faults).to_contain_text("dsh-hooks doctor")
    with open_ui(browser, web, locale="zh-CN", color_scheme="dark") as loaded_meanwhile:
        expect(loaded_meanwhile.faults).to_contain_text("Python 进程已停止")
    ui.send("the turn goes on")
    (folder / "unruly.py.fatal").unlink()
    expect(ui.faults).to_have_count(0)
