"""Draw docs/images/report.png from a scripted session on the real DSH: `python -m tests.hooks.report.picture`."""

import random
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from dsh_hooks.cli import main
from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, call, say

PICTURE = Path(__file__).parents[3] / "docs/images/report.png"


def run_session(home):
    """The model heeds each reminder but the second, so that DSH gets to prune and compact too."""
    sizes = random.Random(2)

    def script(request):
        steps = model.steps()
        if len(steps) > 70:
            return say("Done.")
        if "⚠" in request.tail and sum("⚠" in step.tail for step in steps) != 2:
            return call("context_new_window", checkpoint="Next: the parser.")
        if len(steps) % 17 == 0:
            return call("context_notes", action="write", text="Keep the CSV dialect.")
        return call("bash", command=f"seq {sizes.choice([200, 500, 900, 1500, 3500])}", description="Count")

    model = ScriptedModel(script)
    install(home)
    with Dsh(home, home / "work", model, window=48_000, max_tokens=2000, compaction={"headroomTokens": 8000}) as dsh:
        dsh.run("Tidy the stock importer.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run_session(Path(folder))
        main(["--home", folder, "report", "main", "--out", f"{folder}/report.html"])
        options = {"executable_path": shutil.which("chromium"), "args": ["--disable-background-networking"]}
        page = playwright.chromium.launch(**options).new_page()
        page.goto(Path(folder, "report.html").as_uri())
        page.locator("#tokens").screenshot(path=PICTURE)
