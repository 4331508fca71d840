"""The context panel, in Chromium against the real `dsh web`."""

import pytest
from playwright.sync_api import expect

from dsh_hooks.setup import install
from dsh_realms.storage.paths import state_dir
from dsh_realms.testing.model import ScriptedModel, call, say
from dsh_realms.testing.web import WebDsh
from tests.support.page import open_ui
from tests.support.windows import children

pytestmark = pytest.mark.browser

HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script> {tokens} [a](javascript:1) \u202eflip'


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("panel")
    install(folder / "home")
    with WebDsh(folder / "home", folder / "work", ScriptedModel()) as running:
        yield running


@pytest.fixture
def ui(shared_ui):
    shared_ui.new_session()
    return shared_ui


def test_it_draws_pythons_figures_and_follows_the_session_while_open(ui, web):
    ui.pick("300K")
    session = ui.send("count", call("bash", command="seq 1 8000", description="count"))
    ui.panel_button.click()
    view = web.http("GET", f"/dsh-hooks/api/context?sessionId={session}").json()
    expect(ui.panel).to_contain_text(f"{view['used']:,} / 307,200")
    expect(ui.panel).to_contain_text(f"{307_200 - view['used']:,} tokens until compaction")
    expect(ui.panel.get_by_role("region", name="Largest items")).to_contain_text("bash · seq 1 8000")
    bar = ui.panel.get_by_role("meter")
    whole, reminder = bar.bounding_box(), bar.locator("[data-kind=reminder]").bounding_box()
    assert (reminder["x"] - whole["x"]) / whole["width"] == pytest.approx(0.7, abs=0.01)
    expect(ui.panel_button).to_have_attribute("data-late", "false")

    web.model.queue(say("ok", prompt_tokens=250_000), session=session)
    web.run("more", session)
    expect(ui.panel).to_contain_text("250,005 / 307,200")
    expect(ui.panel_button).to_have_attribute("data-late", "true")
    ui.page.keyboard.press("Escape")
    expect(ui.panel).to_be_hidden()
    expect(ui.panel_button).to_be_focused()


def test_hostile_text_stays_text(ui):
    note = call("context_notes", action="write", text=f"{HOSTILE}\n{'x' * 3000}", tag="<b>tag</b>")
    ui.send(f"{HOSTILE} {'padding ' * 1000}", note)
    ui.panel_button.click()
    expect(ui.panel.get_by_role("region", name="Largest items")).to_contain_text(HOSTILE)
    ui.panel.locator("summary").click()
    expect(ui.panel.locator(".note")).to_contain_text(f"#<b>tag</b>\n{HOSTILE}")
    expect(ui.panel.locator("img, script, a, b")).to_have_count(0)
    assert ui.panel.locator(".scroll").evaluate("each => each.scrollWidth <= each.clientWidth")
    ui.page.mouse.click(400, 100)
    expect(ui.panel).to_be_hidden()
    ui.type("/context")
    expect(ui.page.get_by_text("tokens used;").first).to_contain_text(HOSTILE)
    assert ui.page.evaluate("window.ran") is None


def test_new_window_carries_the_typed_checkpoint_into_the_next_request(ui, web):
    session = ui.send("read it all", say("lemon " * 5000, calls=call("context_remaining").calls))
    ui.panel_button.click()
    ui.panel.get_by_role("textbox").fill("next: 修复 the parser")
    ui.panel.get_by_role("button", name="New window").click()
    expect(ui.panel.get_by_role("status")).to_have_text("A new window opens at the next step.")
    expect(ui.panel.get_by_role("region", name="Notes")).to_contain_text("next: 修复 the parser")
    ui.page.keyboard.press("Escape")
    ui.send("go on")
    request = web.model.steps(session)[-1].text
    assert "next: 修复 the parser" in request and "lemon " * 1000 not in request
    ui.panel_button.click()
    expect(ui.panel).to_contain_text("Context · window 2")
    expect(ui.panel.get_by_role("status")).to_have_count(0)


def test_picker_and_panel_speak_chinese_and_fit_a_small_screen(browser, web):
    with open_ui(browser, web, locale="zh-CN", viewport={"width": 390, "height": 500}) as ui:
        ui.pick("默认（跟随模型）")
        expect(ui.picker).to_have_accessible_name("上下文窗口：1M")
        ui.send("你好")
        ui.panel_button.click()
        expect(ui.panel).to_contain_text("距压缩还有")
        expect(ui.panel).to_be_in_viewport(ratio=1)
        expect(ui.panel.get_by_role("button", name="新窗口")).to_be_in_viewport(ratio=1)


def test_only_the_parts_whose_hooks_are_on_appear(ui, web):
    def restart_child_with(config):
        (state_dir(web.home) / "config.toml").write_text(config)
        (child,) = children(web)
        child.kill()

    ui.send("hello")
    restart_child_with("[hooks.window]\nenabled = false\n[hooks.notes]\nenabled = false\n")
    expect(ui.picker).to_have_count(0)
    ui.panel_button.click()
    expect(ui.panel.get_by_role("region")).to_have_count(1)
    expect(ui.panel.get_by_role("button")).to_have_count(0)
    restart_child_with("[hooks.panel]\nenabled = false\n")
    expect(ui.panel_button).to_have_count(0)
    expect(ui.picker).to_be_visible()
    restart_child_with("")
    expect(ui.panel_button).to_be_visible()
