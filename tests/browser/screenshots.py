"""Retake the pictures of the web UI: `python -m tests.browser.screenshots [FOLDER]`.

Without a folder it writes those in docs/images. With one it writes each state there, in English on a wide light page
and in Chinese on a narrow dark one, or with `FOLDER swapped` the other way round.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from dsh_realms.testing.model import Call, say
from dsh_realms.testing.web import WebDsh
from tests.support.page import open_ui
from tests.support.rig import launch, ours

CONFIG = '[hooks.window]\ndefault = "160K"\n'
FILES = {"build.log": 48_000, "src/parser.py": 41_000, "src/lexer.py": 33_000, "tests/test_parser.py": 26_000}
LINE = "the parser reads one more token and goes on to the next rule of the grammar\n"
WITHOUT_SCRIPTED_FIGURES = """
[data-slot='conversation.composer.dock'] > :not(.dsh-hooks-panel-button) { display: none !important }
"""
OURS_ALONE = "body { visibility: hidden } .dsh-hooks, [data-composer-card], [role=menu] { visibility: visible }"
SHOW_USUAL_HOME = "(each, home) => { each.firstChild.data = each.firstChild.data.replace(home, '~/.dsh') }"


def reading(count):
    commands = [*(f"cat {name}" for name in FILES), *(f"grep -m {n} rule src/parser.py" for n in range(250, 330, 10))]
    return [say(LINE * 40, calls=[Call("bash", {"command": each, "description": "Read"})]) for each in commands[:count]]


def stage(ui):
    """A session in its third window, with pins and notes."""
    for name, size in FILES.items():
        path = ui.web.workspace / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"# {name}\n" + LINE * (size // len(LINE)))
    pin = ours("notes", action="pin", text="The tests need port 6000.")
    first = ours("new_window", checkpoint="Read the grammar. Next: the lexer.")
    ui.send("Port the parser to the new grammar.", pin, *reading(12), first, *reading(6), last="The lexer is ported.")
    ui.type("/pin Do not rename public functions.")
    second = ours("new_window", checkpoint="Done: the lexer. Next: the parser.")
    note = ours("notes", action="write", text="The lexer drops the last token of a file that has no final newline.")
    ui.send("Now the parser itself.", second, *reading(10), note, last="The parser is ported, and its tests pass.")
    expect(ui.marks).to_have_count(2)


def shoot(ui, path, *elements, margin=12):
    """The smallest picture that holds the elements, or with none the whole page."""
    ui.page.mouse.move(0, 0)
    ui.page.wait_for_timeout(300)  # a popover follows a change of its size a frame later
    clip = None
    if boxes := [each.bounding_box() for each in elements]:
        left, top = (min(box[side] for box in boxes) - margin for side in "xy")
        right, bottom = (max(box[a] + box[b] for box in boxes) for a, b in (("x", "width"), ("y", "height")))
        clip = {"x": left, "y": top, "width": right + margin - left, "height": bottom + margin - top}
    ui.page.screenshot(path=path, clip=clip, animations="disabled", style=OURS_ALONE if elements else None)


def states(ui):
    """Go through each state, and yield its name with the elements that the docs show of it."""
    composer = ui.page.locator("[data-composer-card]")
    ui.page.add_style_tag(content=WITHOUT_SCRIPTED_FIGURES)
    yield "conversation", ()
    ui.marks.last.locator("summary").click()
    expect(ui.marks.last.locator(".text")).to_be_visible()
    ui.marks.last.scroll_into_view_if_needed()
    yield "mark", (ui.marks.last,)
    ui.marks.last.locator("summary").click()
    ui.panel_button.click()
    expect(ui.panel.locator(".pin")).to_have_count(2)
    expect(ui.panel.get_by_text("$0.")).to_be_visible()
    yield "panel", (ui.panel,)
    ui.panel.locator(".next").click()
    expect(ui.panel.locator(".layer .text")).to_be_visible()
    yield "next", ()
    ui.panel.get_by_role("searchbox").fill("lexer")
    expect(ui.panel.locator(".hit").first).to_be_visible()
    yield "hits", (ui.panel,)
    ui.panel.locator(".hit").first.click()
    expect(ui.panel.locator(".layer .text")).to_be_visible()
    yield "hit", ()
    ui.page.mouse.click(200, 4)
    ui.picker.click()
    expect(ui.menu).to_contain_text("≈")
    without_marks = ui.page.add_style_tag(content=".dsh-hooks-mark { opacity: 0 }")
    yield "picker", (ui.menu, composer)
    without_marks.evaluate("each => each.remove()")
    ui.page.keyboard.press("Escape")
    session = ui.web.model.steps()[-1].session_id
    (ui.web.home / "context-budget" / "rollover" / f"{session}.json").write_text('{"ts": 1}')
    expect(ui.marks).to_have_count(3)
    yield "failure", ()
    config = ui.web.home / "context-budget" / "config.toml"
    config.write_text(f"{CONFIG}\n[hooks.budget]\nreminderRemainingPercent = 20\n")
    expect(ui.faults).to_have_count(1)
    ui.faults.locator(".text").evaluate(SHOW_USUAL_HOME, str(ui.web.home))
    yield "fault", (ui.page.locator(".dsh-hooks-notices"), composer)
    config.write_text(CONFIG)


def main(folder=None, swapped=False):
    wide, narrow = {"width": 1200, "height": 800}, {"width": 390, "height": 760}
    looks = [("en-US", "light", wide), ("zh-CN", "dark", narrow)]
    if swapped:
        looks = [("en-US", "dark", narrow), ("zh-CN", "light", wide)]
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        executable = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-background-networking"])
        with launch(Path(scratch), CONFIG, host=WebDsh) as web:
            for locale, scheme, size in looks if folder else looks[:1]:
                with open_ui(browser, web, locale=locale, color_scheme=scheme, device_scale_factor=1.5) as ui:
                    ui.new_session()
                    stage(ui)
                    ui.page.set_viewport_size(size)
                    for name, elements in states(ui):
                        if folder:
                            shoot(ui, Path(folder, f"{name}-{locale}-{scheme}.png"))
                        elif elements:
                            shoot(ui, Path(__file__).parents[2] / "docs" / "images" / f"{name}.png", *elements)


if __name__ == "__main__":
    main(*sys.argv[1:])
