"""The programs in examples/ and in the page about writing hooks do what they say."""

import json
import re
import subprocess
import sys

from dsh_realms.testing import WebDsh, call
from tests.docs.pages import ROOT, blocks
from tests.support.rig import Chat, launch, line_in, shell

PAGE = "docs/writing-hooks.md"


def test_the_harness_gets_budget_lines_then_one_reminder_and_keeps_a_note():
    done = subprocess.run(
        [sys.executable, "-X", "utf8", ROOT / "examples" / "harness.py"], capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "")
    tools, *lines = done.stdout.splitlines()
    assert tools.endswith(": context_notes context_remaining")
    assert [line.startswith("⚠") for line in lines[:4]] == [False, False, False, True]
    assert [round(line_in(line).used, -2) for line in lines[:4]] == [1500, 3000, 4500, 6000]
    assert lines[-1] == "Next: the summary."


def test_the_loop_alarm_listens_adds_text_changes_the_request_and_answers_on_the_real_dsh(tmp_path):
    config = f"[hooks.loop_alarm]\npath = {json.dumps(str(ROOT / 'examples' / 'loop_alarm.py'))}\nrepeats = 2"
    with launch(tmp_path, config, host=WebDsh) as dsh:
        looping, other = (Chat(dsh, dsh.create_session()) for _ in range(2))
        requests = looping.turn("work", shell("echo again"), shell("echo again"), call("frequent_calls", limit=1))
        (calm,) = other.turn("hello")
        shown = dsh.command("/calls", looping.id)
    assert ["[loop] You have made this call 2 times" in each.tail for each in requests] == [False, False, True, False]
    assert [each.body.get("temperature") for each in [*requests, calm]] == [None, None, 1.3, 1.3, None]
    assert re.fullmatch("2× bash .*echo again.*", requests[-1].results[0].text)
    assert shown.startswith(requests[-1].results[0].text) and "dsh-hooks:" not in dsh.log


def test_the_first_hook_of_the_page_works_on_the_real_dsh(tmp_path):
    dsh = launch(tmp_path, *blocks(PAGE, "toml"))
    (dsh.home / "context-budget" / "house_rules.py").write_text(blocks(PAGE, "python")[0], "utf-8")
    with dsh:
        requests = Chat(dsh).turn("work", shell("true"))
    assert ["Never push." in each.tail for each in requests] == [True, False]


async def test_the_test_on_the_page_passes(tmp_path, monkeypatch):
    hook, test = blocks(PAGE, "python")
    (tmp_path / "house_rules.py").write_text(hook, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    exec(test, names := {})
    await names["test_the_rule_reaches_the_model"](tmp_path)
    assert "house_rules" in sys.modules
