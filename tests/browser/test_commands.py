"""Every command of ours is answered where the person can read it, in Chromium against the real `dsh web`."""

import pytest
from playwright.sync_api import expect

from tests.support.page import open_ui

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("line", "role", "reply"),
    [
        ("/window 300k", "status", "Window: 300K (307,200)"),
        ("/window nonsense", "alert", "'nonsense' is not a size"),
        ("/pin x", "status", "Pinned"),
        ("/context", "status", "tokens used"),
        ("/new-window ", "status", "A new window opens at the next step."),
        ("/remember ", "status", "Nothing is remembered"),
    ],
)
def test_a_conversation_with_no_message_gets_the_reply(ui, line, role, reply):
    ui.type(line)
    expect(ui.notices.locator(f".reply[role={role}]")).to_contain_text(reply)


def test_the_reply_goes_with_the_first_message_and_is_not_shown_twice_after_it(ui):
    ui.type("/window 30万")
    expect(ui.notices).to_contain_text("Window: 300,000")
    ui.send("hello")
    expect(ui.notices.locator(".reply")).to_have_count(0)
    for typed, label in ((".5m", "512K"), ("128000", "128,000")):
        ui.type(f"/window {typed}")
        expect(ui.picker).to_have_text(label)
    expect(ui.notices.locator(".reply")).to_have_count(0)


@pytest.mark.parametrize("width", [390, 1280])
def test_a_refusal_can_be_read_to_its_end(browser, web, width):
    with open_ui(browser, web) as ui:
        ui.new_session()
        ui.send("hello")
        ui.page.set_viewport_size({"width": width, "height": 760})
        ui.type("/window 64K")
        refusal = ui.notices.get_by_role("alert").locator(".text")
        expect(refusal).to_contain_text("The lower end is minimumWindow")
        expect(refusal).to_be_in_viewport(ratio=1)
        assert refusal.evaluate("each => each.scrollWidth <= each.clientWidth")
        ui.notices.get_by_role("button", name="Hide").click()
        expect(ui.notices).to_have_count(0)
