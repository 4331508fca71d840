"""Retake the pictures of the web UI: `python -m tests.browser.screenshots [FOLDER]`.

Without a folder it writes the two in docs/images. With one it writes every language and colour scheme there.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from dsh_hooks.setup import install
from dsh_realms.testing.model import Call, ScriptedModel, call, say
from dsh_realms.testing.web import WebDsh
from tests.support.page import open_ui

FILES = {"build.log": 48_000, "src/parser.py": 41_000, "src/lexer.py": 33_000, "tests/test_parser.py": 26_000}
LINE = "the parser reads one more token and goes on to the next rule of the grammar\n"
WITHOUT_SCRIPTED_TEXT = """
[data-slot='conversation.view'] * { visibility: hidden !important }
[data-slot='conversation.composer.dock'] > :not(.dsh-hooks-panel-button) { display: none !important }
"""


def stage(ui):
    """A session of about 100,000 tokens, with two notes."""
    for name, size in FILES.items():
        path = ui.web.workspace / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(LINE * (size // len(LINE)))
    commands = ["cat build.log", "cat src/parser.py", "cat src/lexer.py", "cat tests/test_parser.py"]
    commands += [f"grep -m {count} rule src/parser.py" for count in range(250, 310, 10)]
    steps = [say(LINE * 80, calls=[Call("bash", {"command": each, "description": "Read"})]) for each in commands]
    notes = [
        "The lexer drops the last token of a file that has no final newline.",
        "Done: the lexer. Next: the parser.",
    ]
    ui.type("/window 160K")
    expect(ui.picker).to_have_text("160K")
    prompt = "Port the parser to the new grammar, which follows.\n" + LINE * 300
    ui.send(prompt, *steps, *(call("context_notes", action="write", text=text) for text in notes))


def shoot(ui, path, *elements, below):
    """The smallest picture that holds the elements, with a margin."""
    ui.page.mouse.move(0, 0)
    boxes = [each.bounding_box() for each in elements]
    left, top = (min(box[side] for box in boxes) - 12 for side in "xy")
    right, bottom = (max(box[a] + box[b] for box in boxes) for a, b in (("x", "width"), ("y", "height")))
    clip = {"x": left, "y": top, "width": right + 12 - left, "height": bottom + below - top}
    ui.page.screenshot(path=path, clip=clip, animations="disabled")


def take(ui, folder, suffix):
    composer, session = ui.page.locator("[data-composer-card]"), ui.web.model.steps()[-1].session_id
    ui.page.add_style_tag(content=WITHOUT_SCRIPTED_TEXT)
    ui.web.command("/window 160K", session)
    expect(ui.picker).to_have_text("160K")
    ui.panel_button.click()
    expect(ui.panel.locator("details")).to_have_count(2)
    shoot(ui, folder / f"panel{suffix}.png", ui.panel, composer, ui.panel_button, below=4)
    ui.page.mouse.click(400, 100)
    ui.pick("300K")
    expect(ui.picker).to_have_text("300K")
    ui.picker.click()
    shoot(ui, folder / f"picker{suffix}.png", ui.menu, composer, below=5)
    ui.page.keyboard.press("Escape")


def main(folder=None):
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        home, executable = Path(scratch, "home"), shutil.which("chromium")
        install(home)
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-background-networking"])
        with WebDsh(home, Path(scratch, "work"), ScriptedModel()) as web:
            for locale in ["en-US", "zh-CN"] if folder else ["en-US"]:
                with open_ui(browser, web, locale=locale, device_scale_factor=1.5) as ui:
                    ui.new_session()
                    stage(ui)
                    if not folder:
                        take(ui, Path(__file__).parents[2] / "docs" / "images", "")
                    for scheme in ("light", "dark") if folder else ():
                        ui.page.emulate_media(color_scheme=scheme)
                        take(ui, Path(folder), f"-{locale}-{scheme}")


if __name__ == "__main__":
    main(*sys.argv[1:])
