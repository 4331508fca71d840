"""A day's work on the real DSH, with a scripted model: one session without the plugin, then two with it."""

import re
import threading
from typing import NamedTuple

from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, call, say

SMALL = {"window": 48_000, "max_tokens": 2000, "compaction": {"headroomTokens": 8000}}
PARSER = "".join(f"def column_{n}(row):\n    return row[{n}].strip()\n" for n in range(150))


class Workday(NamedTuple):
    home: object
    model: ScriptedModel
    helpers: list[str]
    """The ids of the subagent and of the fork that `fix-parser` started."""


def work(folder):
    home = folder / "home"
    model = ScriptedModel()
    (folder / "shop").mkdir()
    (folder / "shop/parser.py").write_text(PARSER)
    with Dsh(home, folder / "shop", model, **SMALL) as dsh:
        helpers = _without_the_plugin(dsh)
    install(home)
    with Dsh(home, folder / "billing", model, **SMALL) as dsh:
        _with_the_plugin(dsh)
    return Workday(home, model, helpers)


def _without_the_plugin(dsh):
    model = dsh.model
    model.queue(
        call("read", file_path="parser.py"),
        call("bash", command="python3 -c 'import parser; parser.column_3([])'", description="Reproduce the crash"),
        call("read", file_path="parser.py"),
        call("edit", file_path="parser.py", old_string="row[3].strip()", new_string='row[3].strip() if row else ""'),
        call("write", file_path="CHANGES.md", content="Empty rows no longer crash.\n"),
        call("read", file_path="parser.py"),
        call("bash", command="python3 -c 'import parser; parser.column_3([])'", description="Try again"),
        say("Fixed: `column_3` now accepts an empty row.", reasoning="The second run printed nothing."),
        session="fix-parser",
    )
    dsh.run("The parser crashes on an empty row. Fix it.", "fix-parser")
    helpers = [_delegate(dsh, "subagent", "List the callers."), _delegate(dsh, "subagent_fork", "Review the fix.")]
    model.queue(say("It splits each row into columns. " * 4000), "Shorter: it splits rows.", session="fix-parser")
    dsh.run("Explain the parser at length.", "fix-parser")
    dsh.run("Now in short.", "fix-parser")
    return helpers


def _delegate(dsh, tool, prompt):
    """Run a turn that lasts until its helper has settled, so that no report wakes the session afterwards."""
    started = []
    answered = threading.Event()

    def helper(request):
        started.append(request.session_id)
        answered.set()
        return "Nothing to report."

    def wait(request):
        assert answered.wait(60)
        settled = [event for event in dsh.events("fix-parser")[begin:] if event["type"] == "user/message"]
        if any(event["data"]["source"]["kind"] == "subagent-settled" for event in settled):
            return "The helper found nothing."
        dsh.model.queue(wait, session="fix-parser")
        return call("bash", command="sleep 0.5", description="Wait for the helper")

    begin = len(dsh.events("fix-parser"))
    dsh.model.script = helper
    dsh.model.queue(call(tool, description=prompt.rstrip("."), prompt=prompt), wait, session="fix-parser")
    dsh.run(f"Ask a helper. {prompt}", "fix-parser")
    dsh.model.script = None
    return started[0]


def _with_the_plugin(dsh):
    model = dsh.model
    model.queue(
        call("bash", command="seq 2000", description="List the invoices"),
        call("context_new_window", checkpoint="The invoices are counted. Next: the tax rates."),
        call("context_handoff", task="Move the tax rates."),
        "The invoices are moved, and the rest is handed off.",
        session="invoices",
    )
    dsh.run("Move billing to Postgres.", "invoices")
    prompt = re.search(r"\[handoff .*\[end of handoff \w+\]", model.steps("invoices")[-1].tail, re.DOTALL)[0]
    model.queue("The tax rates are moved.", session="tax-rates")
    dsh.run(prompt, "tax-rates")
