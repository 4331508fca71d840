"""A project's memory in the panel, in Chromium against the real `dsh web`."""

import pytest
from playwright.sync_api import expect

from tests.support.page import HOSTILE
from tests.support.rig import ours

pytestmark = pytest.mark.browser


def test_entries_are_added_changed_and_removed_and_a_pin_becomes_one(ui, web):
    session = ui.send("Port the parser.", ours("notes", action="pin", text="Tests need port 6000"))
    ui.panel_button.click()
    memory = ui.region("Project memory")
    memory.get_by_role("textbox").fill(HOSTILE)
    memory.get_by_role("button", name="Remember").click()
    ui.region("Pins").get_by_role("button", name="Remember for the project").click()
    expect(memory.get_by_role("listitem")).to_contain_text([HOSTILE, "Tests need port 6000"])
    expect(memory.get_by_role("listitem")).to_contain_text(["#1 · the user · 20", "#2 · the model · 20"])
    memory.get_by_role("button", name="Change entry #1").click()
    memory.get_by_role("textbox", name="Change entry #1").fill("Use tabs.")
    memory.get_by_role("button", name="Save").click()
    memory.get_by_role("button", name="Change entry #2").click()
    memory.get_by_role("button", name="Remove entry").click()
    expect(memory.get_by_role("listitem")).to_have_count(1)
    ui.page.keyboard.press("Escape")
    ui.send("go on")
    assert "Use tabs." in web.model.steps(session)[-1].tail and ui.page.evaluate("window.ran") is None


def test_the_person_sees_what_the_model_remembers(ui):
    ui.send("Look around.", ours("notes", action="remember", text="The build needs Node 24."))
    expect(ui.marks).to_contain_text("The model remembered this for the project")
    expect(ui.marks).to_contain_text("The build needs Node 24.")


def test_a_button_continues_the_latest_session(ui, web):
    ui.send("Migrate billing to Postgres.")
    ui.new_session()
    ui.page.locator(".dsh-hooks-blank").get_by_role("button").click()
    ui.panel.get_by_role("button", name="Continue “Scripted session”").click()
    expect(ui.region("Project memory").get_by_role("status")).to_contain_text("This session continues")
    ui.page.keyboard.press("Escape")
    assert "Migrate billing to Postgres." in web.model.steps(ui.send("Carry on."))[-1].text
