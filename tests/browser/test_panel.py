"""The context panel, in Chromium against the real `dsh web`."""

import json
import re

import pytest
from playwright.sync_api import expect

from dsh_base.storage.paths import state_dir
from dsh_hooks.notebook import Note, Notebook
from dsh_realms.testing.model import call, say
from tests.support.page import HOSTILE, open_ui
from tests.support.rig import ours, shell

pytestmark = pytest.mark.browser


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
    assert ui.panel.locator(".scroll").first.evaluate("each => each.scrollWidth <= each.clientWidth")
    ui.page.mouse.click(400, 100)
    expect(ui.panel).to_be_hidden()
    ui.type("/context")
    expect(ui.page.get_by_text("tokens used;").first).to_contain_text(HOSTILE)
    assert ui.page.evaluate("window.ran") is None


def test_new_window_carries_the_typed_checkpoint_into_the_next_request(ui, web):
    session = ui.send("read it all", say("lemon " * 5000, calls=call("context_remaining").calls))
    ui.panel_button.click()
    ui.panel.get_by_role("textbox", name="Checkpoint").fill("next: 修复 the parser")
    ui.panel.get_by_role("button", name="New window", exact=True).click()
    expect(ui.panel.get_by_role("status")).to_have_text("A new window opens at the next step.")
    expect(ui.panel.get_by_role("region", name="Notes")).to_contain_text("next: 修复 the parser")
    ui.page.keyboard.press("Escape")
    ui.send("go on")
    request = web.model.steps(session)[-1].text
    assert "next: 修复 the parser" in request and "lemon " * 1000 not in request
    ui.panel_button.click()
    expect(ui.panel).to_contain_text("Context · window 2")
    expect(ui.panel.get_by_role("status")).to_have_count(0)
    expect(ui.region("Notes").locator("summary").first).to_contain_text("next: 修复 the parser")
    expect(ui.region("Notes").locator("summary").last).to_contain_text("Automatic")
    old, new = ui.region("Windows").get_by_role("button").all()
    closed_at = re.search(r"([\d,]+) → ", ui.marks.inner_text())[1]
    assert int(closed_at.replace(",", "")) == pytest.approx(web.model.steps(session)[-2].prompt_tokens, rel=0.01)
    expect(old).to_have_accessible_name(re.compile(f"reached {closed_at}"))
    new.press("Enter")
    assert ui.region("Window 2").locator(".text").text_content() in request


def test_pins_are_added_and_removed_by_keyboard_and_a_new_window_would_keep_them(ui, web):
    session = ui.send("Port the parser.", ours("notes", action="pin", text="Tests need port 6000"))
    keys = ui.page.keyboard
    ui.panel_button.press("Enter")
    field = ui.region("Pins").get_by_role("textbox")
    field.press("Enter")
    expect(ui.region("Pins").get_by_role("alert")).to_be_visible()
    field.fill(HOSTILE)
    keys.press("Enter")
    expect(ui.region("Pins").get_by_role("listitem")).to_contain_text(["Tests need port 6000", HOSTILE])
    expect(field).to_have_value("")
    for key in "Shift+Tab", "Shift+Tab", "Shift+Tab", "Enter":
        keys.press(key)
    expect(ui.region("Pins").get_by_role("button", name="Remove pin")).to_have_count(1)
    expect(field).to_be_focused()

    opener = ui.panel.get_by_role("button", name="What a new window would keep now")
    opener.press("Enter")
    kept = ui.region("What a new window would keep now")
    expect(kept).to_contain_text(HOSTILE)
    expect(kept).to_contain_text("Port the parser.")
    expect(kept).not_to_contain_text("Tests need port 6000")
    expect(ui.panel.locator("img, script, a")).to_have_count(0)
    keys.press("Escape")
    expect(opener).to_be_focused()
    keys.press("Escape")
    ui.send("go on")
    assert json.dumps(HOSTILE, ensure_ascii=False) in web.model.steps(session)[-1].text


@pytest.mark.parametrize("pause", [0, 400], ids=["quick", "slow"])
def test_a_double_click_removes_one_pin_and_that_can_be_undone(ui, web, pause):
    texts = ["Tests need port 6000", "Never push to main.", "Keep the old flags."]
    session = ui.send("Port the parser.", *(ours("notes", action="pin", text=text) for text in texts))
    notebook = Notebook(state_dir(web.home) / "notes")
    ui.panel_button.click()
    ui.region("Pins").get_by_role("button", name="Remove pin #1").hover()
    for count in (1, 2):
        ui.page.mouse.down(click_count=count)
        ui.page.mouse.up(click_count=count)
        ui.page.wait_for_timeout(pause)
    expect(ui.region("Pins").get_by_role("button", name="Remove pin")).to_have_count(2)
    expect(ui.region("Pins").get_by_role("alert")).to_have_count(0)
    web.run("go on", session)
    assert [pin.text for _, pin in notebook.read(session).pins] == texts[1:]

    ui.region("Pins").get_by_role("button", name="Undo").click()
    expect(ui.region("Pins").get_by_role("button", name="Remove pin")).to_have_count(3)
    expect(ui.region("Pins").get_by_role("listitem")).to_have_count(3)
    web.run("go on", session)
    assert f'set by the model, holds until it is removed: "{texts[0]}"' in web.model.steps(session)[-1].text


def test_written_notes_come_first_and_all_can_be_read(ui, web):
    session = ui.send("hello")
    notebook = Notebook(state_dir(web.home) / "notes")
    notebook.append(session, Note(ts=1, source="model", tag="checkpoint", text="Next: the parser"))
    notebook.append(session, Note(ts=2, source="user", text="Keep the old flags"))
    for number in range(40):
        notebook.append(session, Note(ts=3, source="auto", text=f"Record {number}"))
    ui.panel_button.click()
    first = ["Next: the parser", "Keep the old flags", "Record 39", "Record 38"]
    expect(ui.region("Notes").locator("summary .first")).to_have_text(first)
    ui.panel.get_by_role("button", name="All 42 notes").press("Enter")
    ui.panel.get_by_role("button", name="More").press("Enter")
    expect(ui.region("Notes").locator("summary .first")).to_have_text(first + [f"Record {37 - n}" for n in range(38)])


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_its_text_stands_out_in_either_theme(ui, scheme):
    ui.page.emulate_media(color_scheme=scheme)
    expect(ui.page.locator("html")).to_have_css("color-scheme", scheme)
    ui.send("hello")
    ui.panel_button.click()
    ground = brightness(ui.panel, "backgroundColor")
    assert (ground > 128) == (scheme == "light")
    for text in ".lead", "h3", ".strong", ".dim", "input":
        assert abs(brightness(ui.panel.locator(text).first, "color") - ground) > 100, text


def brightness(element, colour):
    spelled = element.evaluate(f"each => getComputedStyle(each).{colour}")
    return sum(map(int, re.findall(r"\d+", spelled)[:3])) / 3


def test_a_hit_opens_its_text_at_the_match(ui, web):
    (web.workspace / "long.txt").write_text("😀 filler line\n" * 900 + f"the zebra {HOSTILE}\n" + "tail line\n" * 1500)
    ui.send("read it", shell("cat long.txt"), *(shell(f"echo okapi {number}") for number in range(12)))
    keys = ui.page.keyboard
    ui.panel_button.press("Enter")
    box = ui.panel.get_by_role("searchbox")
    expect(ui.panel).to_be_focused()
    keys.press("Tab")
    expect(box).to_be_focused()
    keys.insert_text("zebra")
    hit = ui.panel.locator(".hit")
    expect(hit.locator("mark")).to_have_text("zebra")
    expect(hit).to_contain_text("Result of bash · window 1")
    for key in "Tab", "Enter":
        keys.press(key)
    text = ui.panel.locator(".layer .text")
    expect(text).to_contain_text(f"the zebra {HOSTILE}")
    expect(text.locator("mark")).to_have_text("zebra")
    expect(text.locator("mark")).to_be_in_viewport()
    expect(ui.panel.locator("img, script, a")).to_have_count(0)
    ui.panel.get_by_role("button", name="More").click()
    expect(text).to_contain_text("tail line\n" * 1500)
    ui.panel.get_by_role("button", name="From the start").click()
    expect(text).to_contain_text("😀 filler line\n" * 800)
    keys.press("Escape")
    expect(hit).to_be_focused()

    box.fill("okapi")
    ui.panel.get_by_role("button", name="More").click()
    expect(hit).to_have_count(24)
    box.fill("qqqzzz")
    expect(ui.panel.get_by_role("status")).to_have_text("Nothing in this session matches")
    keys.press("Escape")
    expect(ui.region("Pins")).to_be_visible()
    keys.press("Escape")
    expect(ui.panel).to_be_hidden()


def test_picker_and_panel_speak_chinese_and_fit_a_small_screen(browser, web):
    with open_ui(browser, web, locale="zh-CN", viewport={"width": 390, "height": 500}) as ui:
        ui.pick("默认（跟随模型）")
        expect(ui.picker).to_have_accessible_name("上下文窗口：1M")
        ui.send("你好")
        ui.panel_button.click()
        expect(ui.panel).to_contain_text("距压缩还有")
        expect(ui.panel).to_be_in_viewport(ratio=1)
        expect(ui.panel.get_by_role("button", name="新窗口", exact=True)).to_be_in_viewport(ratio=1)


def test_only_the_parts_whose_hooks_are_on_appear(ui, web):
    def configure(config):
        (state_dir(web.home) / "config.toml").write_text(config)

    ui.send("hello")
    configure("[hooks.window]\nenabled = false\n[hooks.notes]\nenabled = false\n[hooks.memory]\nenabled = false")
    expect(ui.picker).to_have_count(0)
    ui.panel_button.click()
    expect(ui.panel.get_by_role("region")).to_contain_text(["What fills it", "Cost so far"])
    expect(ui.panel.get_by_role("region")).to_have_count(2)
    expect(ui.panel.get_by_role("textbox")).to_have_count(0)
    configure("[hooks.panel]\nenabled = false\n")
    expect(ui.panel_button).to_have_count(0)
    expect(ui.picker).to_be_visible()
    configure("")
    expect(ui.panel_button).to_be_visible()


def test_enter_searches_again_after_new_messages(ui, web):
    session = ui.send("the first quince")
    ui.panel_button.click()
    search = ui.panel.get_by_role("searchbox")
    search.fill("quince")
    expect(ui.panel.locator(".hit")).to_have_count(1)
    web.run("the second quince", session)
    search.press("Enter")
    expect(ui.panel.locator(".hit")).to_have_count(2)
    ui.page.mouse.click(200, 4)


def test_a_pasted_pin_keeps_its_lines_and_shows_its_number_and_a_checkpoint_its_author(ui, web):
    session = ui.send("Port the parser.", ours("notes", action="write", text="Next: the lexer.", tag="checkpoint"))
    ui.panel_button.click()
    ui.region("Pins").get_by_role("textbox").click()
    ui.page.keyboard.insert_text("Rule one.\nRule two.")
    ui.page.keyboard.press("Enter")
    expect(ui.region("Pins").get_by_role("listitem")).to_contain_text("#2 · You")
    expect(ui.region("Notes").locator("summary")).to_contain_text("Checkpoint · Model")
    ui.page.keyboard.press("Escape")
    ui.send("go on")
    assert json.dumps("Rule one.\nRule two.") in web.model.steps(session)[-1].tail
    assert "#2" in web.command("/unpin 2", session)
