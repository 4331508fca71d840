"""The marks in the conversation, and what outlasts a restart, in Chromium against the real `dsh web`."""

import re
import threading

import pytest
from playwright.sync_api import expect

from dsh_hooks.flags import rollover_flags
from dsh_realms import state_dir
from dsh_realms.testing.model import Reply, say
from tests.support.page import HOSTILE, open_ui
from tests.support.rig import brief_in, ours
from tests.support.windows import sent, until

pytestmark = pytest.mark.browser

CONFIG = '[hooks.window]\ndefault = "300K"\nremember = true\n'


@pytest.fixture
def configure(web):
    """Add to the config for one test, and wait until a session's overview shows that it is in force."""
    path = state_dir(web.home) / "config.toml"
    sessions = []

    def write(more, session, **signs):
        sessions.append(session)
        path.write_text(CONFIG + more)
        address = f"/dsh-hooks/api/context?sessionId={session}"
        until(lambda: all(web.http("GET", address).json().get(key, 0) == signs[key] for key in signs), "the reload")

    yield write
    write("", sessions[-1], hasBrief=True, newWindow={"waiting": False})


def work():
    return say("lemon " * 8000, calls=ours("remaining").calls)


def figures(mark):
    return [int(each.replace(",", "")) for each in re.search(r"([\d,]+) → ([\d,]+)", mark.text_content()).groups()]


def test_each_new_window_has_a_mark_that_unfolds_to_what_the_model_got(ui, web):
    session = ui.send("Port the parser.", work(), ours("new_window", checkpoint=f"Next: {HOSTILE}"))
    expect(ui.marks).to_have_text(re.compile("Window 2 opened · the model asked · .* tokens · no summariser ran"))
    expect(ui.marks).to_be_visible()
    *_, old, new = web.model.steps(session)
    assert figures(ui.marks) == pytest.approx([old.prompt_tokens, new.prompt_tokens], rel=0.05)
    ui.marks.locator("summary").press("Enter")
    expect(ui.marks.locator(".text")).to_contain_text(HOSTILE)
    assert ui.marks.locator(".text").text_content() == brief_in(new)
    expect(ui.marks.locator("img, script, a")).to_have_count(0)

    ui.send("Go on.", work())
    web.command("/new-window", session)
    ui.send("And on.")
    ui.page.reload()
    expect(ui.marks).to_contain_text(["Window 2 opened", re.compile("Window 3 opened · you asked .* a summariser ran")])
    ui.marks.last.locator("summary").click()
    expect(ui.marks.last.locator(".text")).to_have_text([web.model.summary, brief_in(web.model.steps(session)[-1])])
    assert ui.page.evaluate("window.ran") is None

    ui.page.get_by_role("button", name="Branch into a new conversation").last.click()
    expect(ui.page.get_by_role("treeitem", name="Scripted session")).to_have_count(2)
    expect(ui.page.locator(".dsh-hooks-mark .text")).to_have_count(0)
    assert ui.send("In a branch.") != session
    expect(ui.marks).to_contain_text(["Window 2 opened · the model asked", "Window 3 opened · you asked"])


def test_a_request_that_opened_no_window_shows_at_once_with_its_cause_and_stays(ui, web):
    session = ui.send("hello")
    rollover_flags(web.home).post(session, {"ts": 1})
    expect(ui.marks).to_contain_text("No new window")
    expect(ui.marks).to_contain_text("the request expired")

    seen = threading.Event()
    web.model.queue(ours("new_window", checkpoint="Nothing yet."), lambda request: seen.wait(60) and "Still here.")
    ui.type("try again")
    notices = ui.page.locator(".dsh-hooks-notices")
    expect(notices).to_contain_text("No new window · the model asked · there was too little to free")
    seen.set()
    expect(notices).to_have_count(0)
    ui.page.reload()
    expect(ui.marks).to_contain_text(["the request expired", "too little to free"])


def test_a_request_that_failed_or_went_stale_shows_its_cause_as_text(ui, web, configure, monkeypatch):
    session = ui.send("Port the parser.", work())
    configure("[hooks.brief]\nenabled = false\n[hooks.handoff]\nenabled = false\n", session, hasBrief=False)
    monkeypatch.setattr(web.model, "summary", lambda request: Reply(error="<b>overloaded</b>"))
    web.command("/new-window", session)
    ui.send("Go on.")
    expect(ui.marks).to_contain_text("No new window · you asked · the attempt failed")
    expect(ui.marks.locator(".cause")).to_contain_text("<b>overloaded</b>")

    configure("[hooks.rollover_consumer]\nenabled = false\n", session, newWindow=None)
    rollover_flags(web.home).post(session, {"ts": 1})
    expect(ui.marks).to_have_count(2)
    ui.page.reload()
    expect(ui.marks).to_contain_text(["the attempt failed", re.compile("went stale.*rollover_consumer")])


def test_windows_that_nobody_asked_us_for_have_marks_too(ui, web):
    session = ui.send("Port the parser.", work(), say("Full.", calls=ours("remaining").calls, prompt_tokens=310_000))
    expect(ui.marks).to_contain_text("Window 2 opened · the window was full · 310,")
    ui.send("Go on.", work())
    web.command("/compact", session)
    expect(ui.marks.last).to_have_text(re.compile("Window 3 opened · you ran /compact · .* tokens · a summariser ran"))
    expect(ui.marks.last).to_be_visible()


def test_the_picker_tells_the_default_from_the_full_window_and_goes_back_to_either(ui, web):
    expect(ui.picker).to_have_text("300K")
    ui.picker.click()
    expect(ui.menu.get_by_role("menuitem")).to_have_text(
        ["Default (300K, configured) (selected)", "Model's full window (1M)"]
    )
    ui.page.keyboard.press("Escape")
    for label, size, window in ("full window", "1M", 1_000_000), ("Default", "300K", 307_200):
        ui.pick(label)
        expect(ui.picker).to_have_text(size)
        assert sent(web, ui.send("hello"))[0] == window


def test_a_conversation_reopened_after_a_restart_is_whole_in_chinese_on_a_small_dark_screen(browser, ui, web):
    ui.type("/window 160K")
    session = ui.send("修复解析器", work(), ours("new_window", checkpoint="下一步：词法分析器"))
    ui.page.goto("about:blank")
    web.restart()
    with open_ui(browser, web, locale="zh-CN", color_scheme="dark") as ui:
        ui.reopen()
        ui.page.set_viewport_size({"width": 390, "height": 700})
        expect(ui.marks).to_have_text(re.compile("已开启第 2 个窗口 · 模型请求 · .* · 未调用摘要模型"))
        assert ui.marks.evaluate("each => each.scrollWidth <= each.clientWidth")
        expect(ui.picker).to_have_text("160K")
        ui.panel_button.click()
        expect(ui.panel).to_contain_text("/ 163,840")
        expect(ui.region("笔记")).to_contain_text("下一步：词法分析器")
        expect(ui.region("窗口").get_by_role("button")).to_have_count(2)
        ui.region("置顶").get_by_role("textbox").fill("不要改公共接口")
        ui.page.keyboard.press("Enter")
        expect(ui.region("置顶").get_by_role("listitem")).to_contain_text("不要改公共接口")
        ui.panel.get_by_role("button", name="此刻开启新窗口会保留什么").click()
        expect(ui.region("此刻开启新窗口会保留什么")).to_contain_text("不要改公共接口")
        ui.panel.get_by_role("searchbox").fill("修复解析器")
        expect(ui.panel.locator(".hit").first).to_be_in_viewport()
        expect(ui.panel).to_be_in_viewport(ratio=1)
        ui.page.mouse.click(200, 10)
        assert sent(web, ui.send("继续")) == (163_840, 40_960)
        assert "不要改公共接口" in web.model.steps(session)[-1].text
