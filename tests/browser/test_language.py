"""Our commands are listed and answered in the page's language, while the model's follows what is typed."""

import pytest
from playwright.sync_api import expect

from dsh_hooks.notes import texts
from tests.support.page import open_ui

pytestmark = pytest.mark.browser


def test_a_chinese_page_gets_chinese_commands_in_an_english_session(browser, web):
    with open_ui(browser, web, locale="zh-CN") as ui:
        session = ui.send("Can you mend the importer?")
        ui.composer.click()
        ui.page.keyboard.type("/unpi")
        expect(ui.page.get_by_text(texts.UNPIN_COMMAND.zh)).to_be_visible()
        for _ in "/unpi":
            ui.page.keyboard.press("Backspace")
        ui.type("/pin Never push.")
        expect(ui.page.get_by_text(texts.PINNED("zh", number=1)).first).to_be_visible()
        ui.send("go on")
    assert "Pin #1, set by the user" in web.model.steps(session)[-1].tail


def test_window_answers_in_chinese_on_a_chinese_page(browser, web):
    with open_ui(browser, web, locale="zh-CN") as ui:
        ui.new_session()
        ui.type("/window 300k")
        expect(ui.notices).to_contain_text("窗口：300K")
        ui.type("/window 64k")
        expect(ui.notices).to_contain_text("中的 minimumWindow")
