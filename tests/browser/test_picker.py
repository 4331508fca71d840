"""The window picker, in Chromium against the real `dsh web`."""

import re

import pytest
from playwright.sync_api import expect

from dsh_hooks.cli import main
from dsh_hooks.setup import install
from dsh_realms.testing.model import ScriptedModel
from dsh_realms.testing.web import WebDsh
from tests.support.windows import TWO_MODELS, sent

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("picker")
    install(folder / "home", config={"presets": ["160K", "300K"]})
    with WebDsh(folder / "home", folder / "work", ScriptedModel(), rows=[TWO_MODELS]) as running:
        yield running


@pytest.fixture
def ui(shared_ui):
    shared_ui.new_session()
    expect(shared_ui.picker).to_have_text("1M")
    return shared_ui


def ticked(ui):
    return ui.menu.get_by_role("menuitem").filter(has=ui.page.locator("svg"))


def test_a_picked_window_reaches_the_model_and_stays_with_its_session(ui, web):
    ui.pick("300K")
    expect(ui.picker).to_have_text("300K")
    narrowed = ui.send("hello")
    assert sent(web, narrowed) == (307_200, 76_800)

    ui.new_session()
    expect(ui.picker).to_have_text("1M")
    assert sent(web, ui.send("hello again")) == (1_000_000, 256_000)

    ui.page.get_by_role("treeitem", name="Scripted session", selected=False).first.click()
    expect(ui.picker).to_have_text("300K")
    ui.pick("Default (follow model)")
    expect(ui.picker).to_have_text("1M")
    assert ui.send("and back") == narrowed
    assert sent(web, narrowed) == (1_000_000, 256_000)


def test_the_menu_works_by_keys_and_closes_on_escape_and_outside_clicks(ui):
    keys = ui.page.keyboard
    ui.picker.press("Enter")
    expect(ui.menu.get_by_role("menuitem")).to_have_text(["Default (follow model) (selected)", "300K", "160K"])
    expect(ticked(ui)).to_have_accessible_name("Default (follow model) (selected)")
    keys.press("Escape")
    expect(ui.menu).to_be_hidden()
    expect(ui.picker).to_be_focused()

    for key in "Enter", "ArrowDown", "End", "Enter":
        keys.press(key)
    expect(ui.picker).to_have_text("160K")
    ui.picker.click()
    expect(ticked(ui)).to_have_accessible_name("160K (selected)")
    expect(ui.menu).to_contain_text("Compacts at 163,840 tokens")
    ui.page.mouse.click(700, 100)
    expect(ui.menu).to_be_hidden()
    ui.pick("Default")


def test_it_follows_a_command_a_route_and_a_flag(ui, web):
    session = ui.send("hello")
    ui.type("/window 500K")
    expect(ui.picker).to_have_text("500K")
    web.http("POST", "/dsh-window/api/set", {"sessionId": session, "window": 307_200}, login=False)
    expect(ui.picker).to_have_text("300K")
    main(["--home", str(web.home), "window", session, "2M"])
    ui.picker.click()
    expect(ui.menu).to_contain_text("outside the allowed range")
    ui.page.keyboard.press("Escape")


def test_a_choice_that_fails_is_reported_and_not_shown_as_made(ui):
    ui.page.route(
        "**/dsh-window/api/set", lambda route: route.fulfill(status=503, json={"error": "<b>down</b>"}), times=1
    )
    ui.pick("300K")
    expect(ui.page.get_by_role("alert")).to_have_text("The window was not changed. <b>down</b>")
    expect(ui.picker).to_have_text("1M")


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_it_is_styled_as_the_model_button_and_stands_left_of_it(ui, scheme):
    ui.page.emulate_media(color_scheme=scheme)
    ui.page.mouse.move(0, 0)
    expect(ui.page.locator("html")).to_have_css("color-scheme", scheme)
    for name in "color", "background-color", "font-family", "font-size", "font-weight", "height", "border-radius":
        expect(ui.picker).to_have_css(name, ui.model_button.evaluate(f"each => getComputedStyle(each)['{name}']"))
    ours, theirs = ui.picker.bounding_box(), ui.model_button.bounding_box()
    assert ours["y"] == theirs["y"]
    assert 0 <= theirs["x"] - ours["x"] - ours["width"] <= 12


def test_after_a_change_of_model_the_smaller_window_holds(ui, web):
    def switch_to(name):
        ui.model_button.click()
        ui.page.get_by_role("menuitem", name=re.compile("^Model")).click()
        ui.page.get_by_role("menuitemradio", name=name).click()
        expect(ui.model_button).to_contain_text(name)

    ui.pick("300K")
    session = ui.send("hello")
    switch_to("Small")
    expect(ui.picker).to_have_text("200,000")
    assert "The chosen 300K (307,200) will hold again" in web.command("/window", session)
    ui.send("on the small one")
    assert sent(web, session) == (200_000, 64_000)
    switch_to("Large")
    expect(ui.picker).to_have_text("300K")
    ui.send("on the large one")
    assert sent(web, session) == (307_200, 76_800)
