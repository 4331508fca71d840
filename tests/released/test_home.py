"""A home that a release wrote works after an upgrade in place, with no new `install`."""

import json
import os

import pytest

from dsh_realms.testing import Dsh, ScriptedModel
from tests.support.commands import run_command
from tests.support.rig import Chat, brief_in, ours, shell

NOTES = "context-budget/my notes/rolled.jsonl"


@pytest.fixture
def run(home, capsys):
    def run(*arguments):
        ran = run_command(capsys, home, *arguments)
        assert (ran.status, ran.err) == (0, ""), ran
        return ran

    return run


def recorded_tools(released):
    events = map(json.loads, (released / "home/sessions/rolled.jsonl").read_text("utf-8").splitlines())
    return next(event for event in events if event["type"] == "request/header")["data"]["header"]["tools"]


def test_its_sessions_go_on_in_the_real_dsh(home, released):
    before = {name: (home / name).read_bytes() for name in ("cordis.patch.yml", "context-budget/config.toml", NOTES)}
    with Dsh(home, home.with_name("work"), ScriptedModel()) as dsh:
        rolled, reminded, successor = chats = [Chat(dsh, name) for name in ("rolled", "reminded", "successor")]
        for chat in chats:
            dsh.resume(chat.id)
        first, noted, found, *_ = rolled.turn(
            "Go on.", ours("notes", action="read"), ours("history_search", query="harbour code is")
        )
        nearly_full, *_, looped = reminded.turn("Go on.", shell("true"), shell("true"))
        inherited = successor.use("history_search", query="7391", sessionId="rolled")
    assert "dsh-hooks:" not in dsh.log

    # Both waiting flags are carried out, and the new window starts from what the old notes hold.
    assert first.max_tokens == 76_800
    assert "[new window: done]" in first.tail and "Compactions: 2" in first.tail
    assert "灯塔要刷成红色。" in brief_in(first) and "Find the harbour code." in brief_in(first)
    assert "Tests need port 6000." in noted.results[0].text and "repaint the lighthouse" in noted.results[0].text
    assert "7391" in found.results[0].text and "7391" in inherited.text

    # The old turn ended on its reminder, so the new one gets its own, once. The settings and the user's hook hold.
    assert nearly_full.tail.count("⚠") == 1 and looped.text.count("⚠") == 2
    assert "[context]" in looped.tail and "[loop] You have made this call 2 times" in looped.tail

    schemas = {tool["name"]: tool["input_schema"] for tool in first.body["tools"]}
    for tool in recorded_tools(released):
        old, new = tool["parameters"], schemas[tool["name"]]
        assert old["properties"].keys() <= new["properties"].keys()
        assert set(new.get("required", ())) <= set(old.get("required", ()))
    for name, data in before.items():
        assert (home / name).read_bytes().startswith(data)


def test_the_commands_read_all_of_it(home, run):
    stored = [json.loads(line) for line in (home / NOTES).read_text("utf-8").splitlines()]
    shown = run("notes", "rolled", "--json").json["notes"]
    assert [note["text"] for note in shown] == [note["text"] for note in stored]
    assert "shadowed" in run("search", "7391", "--session", "rolled").out
    assert "678,464" in run("status", "reminded").out
    assert "Order the paint." in run("handoff", "rolled", "Order the paint.").out
    assert {"rolled", "reminded", "successor"} <= set(run("sessions").out.split())
    run("report", "rolled", "--out", home / "report.html")
    assert "repaint the lighthouse" in (home / "report.html").read_text("utf-8")
    _, opened = run("status", "rolled", "--json").json["windows"]
    assert opened["why"] == "model" and opened["tokens_before"] > 0 < opened["tokens_after"]
    assert "the model asked" in (home / "report.html").read_text("utf-8")
    if os.name == "posix":  # the home was recorded there, and Windows spells the plugin's path another way
        assert run("install").out.startswith("Already installed")


@pytest.mark.parametrize("released", ["87de854"], indirect=True)
def test_pins_remembered_windows_and_handed_over_words_hold_in_the_next_window(home, run):
    assert "north pier" not in run("pin", "rolled").out
    with Dsh(home, home.with_name("work"), ScriptedModel()) as dsh:
        dsh.resume("successor")
        chat = Chat(dsh, "successor")
        first, *_, opened = chat.turn("Go on.", chat.show("paint\n" * 5_000), ours("new_window", checkpoint="On."))
    assert first.max_tokens == 51_200
    assert "Never sail at night." not in first.tail, "the old log shows that the model was told"
    brief = brief_in(opened)
    kept = ("Never sail at night.", "The tide turns at six.", "Find the harbour code.", "repaint the lighthouse")
    assert [text for text in kept if text not in brief] == []
    assert "north pier" not in brief
