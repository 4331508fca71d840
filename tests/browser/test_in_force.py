"""What the page shows is what is in force, in Chromium against the real `dsh web`."""

import re

import pytest
from playwright.sync_api import expect

from dsh_realms.testing.model import call, say
from tests.support import corpus
from tests.support.hooks import write_config
from tests.support.rig import ours
from tests.support.windows import sent

pytestmark = pytest.mark.browser

FORGETS = '[hooks.window]\ndefault = "160K"\npresets = ["300K"]\nremember = false'
REMEMBERS = FORGETS.replace("false", "true")


@pytest.fixture(autouse=True)
def defaults(ui, web):
    write_config(web.home, "")
    expect(ui.picker).to_have_text("1M")


def restart(ui, config):
    write_config(ui.web.home, config)
    ui.web.restart()
    ui.page.goto(ui.web.url)
    ui.page.get_by_role("treeitem").filter(has_not_text=re.compile("^(work$|New Session)")).first.click()


def numbers_in(element):
    return [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", element.inner_text())]


def test_turning_remember_on_keeps_the_choice_and_revives_none_that_was_cleared(ui, web):
    write_config(web.home, FORGETS)
    expect(ui.picker).to_have_text("160K")
    ui.pick("300K")
    session = ui.send("hello")
    ui.picker.click()
    expect(ui.menu).to_contain_text("A choice lasts only until DSH restarts")
    ui.page.keyboard.press("Escape")
    restart(ui, REMEMBERS)
    expect(ui.picker).to_have_text("300K")
    assert ui.send("again") == session and sent(web, session)[0] == 307_200

    write_config(web.home, FORGETS)
    ui.picker.click()
    expect(ui.menu).to_contain_text("A choice lasts only until DSH restarts")
    ui.page.get_by_role("menuitem", name="Default").click()
    expect(ui.picker).to_have_text("160K")
    restart(ui, REMEMBERS)
    expect(ui.picker).to_have_text("160K")


def test_the_menu_promises_nothing_while_python_does_not_answer(ui):
    ui.picker.click()
    expect(ui.menu).to_contain_text("Compacts at")
    ui.page.route("**/dsh-window/api/state?*", lambda route: route.fulfill(status=503, json={"error": "down"}))
    expect(ui.menu).to_contain_text("it compacts nothing")
    expect(ui.menu).not_to_contain_text("Compacts at")
    ui.page.unroute("**/dsh-window/api/state?*")
    expect(ui.menu).to_contain_text("Compacts at")
    ui.page.keyboard.press("Escape")


def test_a_default_or_a_preset_that_is_not_allowed_is_named(ui, web):
    write_config(web.home, '[hooks.window]\ndefault = "2M"\npresets = ["64K", "300K", "3M"]')
    ui.picker.click()
    expect(ui.menu).to_contain_text("The configured default of 2048K does not apply")
    expect(ui.menu).to_contain_text("64K is not offered: it is below minimumWindow, which is 128K.")
    expect(ui.menu).to_contain_text("3072K is not offered: this model's window is no larger.")
    ui.page.keyboard.press("Escape")
    write_config(web.home, '[hooks.window]\ndefault = "64K"')
    expect(ui.faults).to_contain_text("below minimumWindow")


def test_a_size_below_what_the_session_holds_is_warned_of_and_the_warning_comes_true(ui, web):
    session = ui.send(
        "read it all", say(corpus.english(40_000), calls=call("context_remaining").calls, prompt_tokens=400_000)
    )
    web.model.queue(say("Still here.", prompt_tokens=400_000), session=session)
    web.run("more", session)
    ui.picker.click()
    entry = ui.page.get_by_role("menuitem", name="300K")
    expect(entry).to_contain_text("Your next message opens a new window")
    entry.click()
    expect(ui.picker).to_have_text("300K")
    assert "so your next message opens a new window" in web.command("/window", session).partition("\n")[0]
    ui.send("go on")
    expect(ui.marks).to_contain_text("Window 2 opened")


def test_a_waiting_request_is_seen_and_can_be_cancelled(ui, web):
    session = ui.send("read it all", say("lemon " * 5000, calls=call("context_remaining").calls))
    ui.type("/new-window ")
    expect(ui.notices.get_by_role("status")).to_have_text("A new window opens at the next step.")
    ui.notices.get_by_role("button", name="Cancel").click()
    expect(ui.notices).to_have_count(0)
    ui.send("go on")
    assert "lemon " * 1000 in web.model.steps(session)[-1].text


def test_the_header_adds_up_and_the_split_is_the_same_after_a_restart(ui, web):
    (web.workspace / "code.py").write_text(corpus.code(20_000), encoding="utf-8")
    sizes = [
        say("Read.", calls=call("read", file_path="code.py").calls, prompt_tokens=tokens) for tokens in (7_000, 30_000)
    ]
    session = ui.send(corpus.chinese(2_000), *sizes)
    web.model.queue(say("Still here.", prompt_tokens=41_000), session=session)
    web.run("more", session)
    ui.panel_button.click()
    header, split = ui.panel.locator("header"), ui.region("What fills it")
    expect(header).to_contain_text("41,0")
    used, point = numbers_in(header.locator("h3"))
    assert [point - used] == numbers_in(header.locator(".lead")) and point == 678_464
    expect(header.locator(".legend")).to_contain_text("1,000,000")
    expect(split).to_contain_text("Tool results")
    before = split.inner_text()
    assert sum(numbers_in(split)[::2]) == used
    restart(ui, "")
    ui.panel_button.click()
    expect(split).to_have_text(before, use_inner_text=True)
    ui.page.keyboard.press("Escape")


def test_pruning_leaves_a_mark(ui, web):
    (web.workspace / "long.txt").write_text(corpus.english(45_000), encoding="utf-8")
    read = call("read", file_path="long.txt")
    ui.send("read it", read, say("Full.", calls=ours("remaining").calls, prompt_tokens=680_000))
    expect(ui.marks.filter(has_text="DSH shortened long results")).to_contain_text("1 in this turn")


def test_the_cost_is_in_the_panel_and_in_context_and_the_picker_estimates_each_size(ui, web):
    steps = [say("On.", calls=ours("remaining").calls, prompt_tokens=40_000 * step) for step in range(1, 13)]
    session = ui.send("work", *steps)
    cost = web.http("GET", f"/dsh-hooks/api/cost?sessionId={session}").json()["cost"]
    assert re.fullmatch(r"\$0\.\d{4}", cost["amount"]) and cost["amount"] != "$0.0000"
    assert f"Cost so far: {cost['amount']}\nCosts are estimates" in web.command("/context", session)
    ui.panel_button.click()
    expect(ui.region("Cost so far")).to_contain_text([cost["amount"]])
    expect(ui.region("Cost so far")).to_contain_text("list prices as of 20")
    ui.page.keyboard.press("Escape")
    ui.picker.click()
    expect(ui.page.get_by_role("menuitem", name="Default")).to_contain_text(f"≈ {cost['amount']}")
    expect(ui.page.get_by_role("menuitem", name="300K")).to_contain_text("≈ $0.")
    ui.page.keyboard.press("Escape")
