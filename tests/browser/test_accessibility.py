"""Our own elements pass axe in both themes, and the keyboard can always leave them."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dsh_realms.testing.model import say
from tests.support.hooks import write_config
from tests.support.rig import ours

pytestmark = pytest.mark.browser

OURS = "[class^=dsh-hooks], [class*=' dsh-hooks']"
ABOUT_THE_WHOLE_PAGE = ("region", "heading-order", "landmark-unique")


CONTRAST = """element => {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d')
  function luminance(colours) {
    for (const colour of colours) (canvas.fillStyle = colour), canvas.fillRect(0, 0, 1, 1)
    const linear = [...canvas.getImageData(0, 0, 1, 1).data].map((each) => ((each / 255 + 0.055) / 1.055) ** 2.4)
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05
  }
  const behind = []
  for (let each = element; each; each = each.parentElement) behind.unshift(getComputedStyle(each).backgroundColor)
  const ratio = luminance(['white', ...behind]) / luminance([getComputedStyle(element).color])
  return Math.max(ratio, 1 / ratio)
}"""


def violations(ui):
    """What axe finds. Where DSH's layers keep it from seeing the background, the contrast is worked out here."""
    ui.page.mouse.move(0, 0)
    options = {"rules": {name: {"enabled": False} for name in ABOUT_THE_WHOLE_PAGE}}
    found = Axe().run(ui.page, {"include": [OURS]}, _Json(options)).response
    assert found["passes"]
    unseen = [node for rule in found["incomplete"] if rule["id"] == "color-contrast" for node in rule["nodes"]]
    ratios = {node["html"]: ui.page.locator(node["target"][0]).first.evaluate(CONTRAST) for node in unseen}
    failed = [(node["html"], node["failureSummary"]) for rule in found["violations"] for node in rule["nodes"]]
    return failed + [(html, ratio) for html, ratio in ratios.items() if ratio < 4.5]


class _Json(dict):
    """The wrapper puts its options into a script by their `repr`."""

    def __repr__(self):
        return super().__repr__().replace("False", "false")


def stage(ui):
    lemons = say("lemon " * 5000, calls=ours("notes", action="pin", text="Tests need port 6000").calls)
    steps = [
        lemons,
        ours("notes", action="remember", text="Node 24"),
        ours("new_window", checkpoint="Next: the lexer."),
    ]
    ui.send("Port the parser.", *steps)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing(ui, web, scheme):
    ui.page.emulate_media(color_scheme=scheme)
    ui.page.add_style_tag(content="* { animation: none !important; transition: none !important }")
    stage(ui)
    write_config(web.home, "[hooks.window]\nremember = false\n[hooks.handoff]\nwrong = 1")
    ui.type("/new-window ")
    expect(ui.notices.get_by_role("button", name="Cancel")).to_be_visible()
    ui.type("/window 64K")
    expect(ui.notices.get_by_role("alert")).to_have_count(2)
    ui.marks.locator("summary").click()
    expect(ui.marks.locator(".opening .text")).to_be_visible()
    found = violations(ui)
    ui.picker.click()
    expect(ui.menu).to_contain_text("until DSH restarts")
    found += violations(ui)
    ui.page.keyboard.press("Escape")
    ui.panel_button.click()
    expect(ui.region("Cost so far")).to_be_visible()
    found += violations(ui)
    ui.panel.get_by_role("searchbox").fill("lexer")
    expect(ui.panel.locator(".hit").first).to_be_visible()
    found += violations(ui)
    ui.page.mouse.click(200, 4)
    write_config(web.home, "")
    assert found == []


@pytest.mark.parametrize("key", ["Tab", "Shift+Tab"])
def test_the_keyboard_leaves_the_panel_at_either_end_and_returns_to_its_button(ui, key):
    stage(ui)
    ui.panel_button.press("Enter")
    expect(ui.panel).to_be_focused()
    for _ in range(40):
        if ui.panel.count():
            ui.page.keyboard.press(key)
    expect(ui.panel).to_have_count(0)
    expect(ui.panel_button).to_be_focused()
