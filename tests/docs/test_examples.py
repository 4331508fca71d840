"""The programs in examples/ and in the page about writing hooks do what they say."""

import json
import re
import subprocess
import sys

import pytest

from dsh_base import events
from dsh_hooks.cli import main
from dsh_hooks.suite import SUITE
from dsh_realms import ConfigError, config_path
from dsh_realms.testing import ScriptedModel, Sim, WebDsh, call
from tests.docs.pages import FENCE, ROOT, blocks
from tests.support.hooks import write_config
from tests.support.rig import Chat, brief_in, launch, line_in, ours, shell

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


def save_the_pages_files(folder):
    """Append each block of Python to the file that the text before it last named, as a reader would."""
    text = (ROOT / PAGE).read_text("utf-8")
    for block in FENCE.finditer(text):
        if block[1] == "python":
            path = folder / re.findall(r"`(\w+\.py)`", text[: block.start()])[-1]
            earlier = path.read_text("utf-8") + "\n" if path.exists() else ""
            path.write_text(earlier + block[2], "utf-8")


def test_the_tutorial_builds_the_example_and_the_tests_on_the_page_pass(tmp_path):
    save_the_pages_files(tmp_path)
    assert (tmp_path / "protect.py").read_text("utf-8") == (ROOT / "examples" / "protect.py").read_text("utf-8")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed in" in done.stdout, done.stdout


def test_the_hooks_command_prints_what_the_tutorial_shows(tmp_path, capsys):
    write_config(tmp_path, *blocks(PAGE, "toml"))
    config_path(tmp_path).with_name("protect.py").write_text(blocks(PAGE, "python")[0], "utf-8")
    main(["hooks", "--home", str(tmp_path)])
    assert capsys.readouterr().out.split("\n  protect")[1].split() == blocks(PAGE, "text")[0].split()[1:]


def test_the_page_lists_every_field_of_every_event_and_value():
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)", (ROOT / PAGE).read_text("utf-8"), re.MULTILINE))
    classes = [getattr(events, name) for name in events.__all__]
    listed = [each for each in classes if isinstance(each, type) and issubclass(each, events.Event)]
    listed = [each for each in listed if each not in (events.Event, events.Middleware, events.Opening)]
    assert len(listed) >= 10
    for each in [*listed, events.Session, events.Step, events.CallOptions, events.Verdict, events.ToolOutput]:
        named = set(re.findall(r"`([a-z_]+)`", rows[each.__name__]))
        assert named == set(each.__struct_fields__) - {"session_id"}, each


async def test_the_house_rules_reach_the_brief_and_their_test_fails_with_the_cause_without_the_suite(tmp_path):
    save_the_pages_files(tmp_path)
    config = {"hooks": {"rules": {"path": str(tmp_path / "house_rules.py"), "rule": "Never push."}}}
    model = ScriptedModel()
    with pytest.raises(ConfigError, match="rules cannot start: it needs the service meter"):
        async with Sim(tmp_path / "home", tmp_path / "work", model, config=config):
            pass
    model.queue(call("long"), ours("new_window", checkpoint="Half way."), "Done.")
    async with Sim(
        tmp_path / "home", tmp_path / "work", model, suite=SUITE, config=config, tools={"long": lambda: "x " * 20_000}
    ) as sim:
        await sim.run("Go.")
    assert "Never push." in brief_in(model.steps()[-1])
