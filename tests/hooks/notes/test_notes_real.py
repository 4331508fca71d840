"""Notes on the real DSH."""

import json

from dsh_hooks.setup import uninstall
from dsh_realms.testing import call
from tests.support import corpus
from tests.support.rig import Chat, cli, launch, ours


def test_a_note_is_on_disk_when_it_is_acknowledged_and_keeps_the_prefix(chat):
    seen = []
    before, after = chat.turn("work", ours("notes", action="write", text="端口是 8443", tag="facts"))
    assert after.results[0].text == "Saved." and after.extends(before)
    chat.turn(
        "more", ours("notes", action="write", text="second"), lambda _: seen.extend(chat.notes) or ours("remaining")
    )
    assert [(note["source"], note.get("tag"), note["text"]) for note in seen] == [
        ("model", "facts", "端口是 8443"),
        ("model", None, "second"),
    ]
    assert "端口是 8443" in chat.use("notes", action="read", tag="FACTS").text


def test_notes_of_the_predecessor_open_as_they_are(chat):
    folder = chat.dsh.home / "context-budget" / "notes"
    folder.mkdir(exist_ok=True)
    old = [{"ts": 1, "source": "model", "text": "old plan"}, {"ts": 2, "source": "auto", "text": "x", "compactions": 1}]
    (folder / f"{chat.id}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in old))
    assert chat.use("remaining").text.endswith("old plan")


def test_a_person_can_add_and_read_notes_while_dsh_runs(chat):
    chat.turn("hello")
    assert cli(chat.dsh.home, "notes", chat.id, "--add", "-", input="use the \x1b[31mblue pill").returncode == 0
    assert "blue pill" in chat.use("notes", action="read").text
    printed = cli(chat.dsh.home, "notes", chat.id).stdout
    assert "user" in printed and "\\x1b[31mblue pill" in printed
    assert json.loads(cli(chat.dsh.home, "notes", chat.id, "--json").stdout)["notes"][0]["number"] == 1


def test_notes_outlast_a_crash_and_stock_dsh_resumes_after_every_tool_was_used(tmp_path):
    with launch(tmp_path) as dsh:
        chat = Chat(dsh)
        work = chat.show(corpus.english(8_000))
        steps = [work, ours("remaining"), ours("notes", action="write", text="keep me"), ours("handoff", task="t")]
        steps += [ours("new_window", checkpoint="one"), work, ours("history_search", query="keep"), ours("new_window")]
        requests = chat.turn("work", *steps, ours("history_read"))
        assert not any(result.is_error for each in requests for result in each.results)
        dsh.restart(kill=True)
        dsh.resume(chat.id)
        assert "keep me" in chat.use("notes", action="read").text
        uninstall(dsh.home)
        dsh.restart()
        dsh.resume(chat.id)
        last = chat.turn("still there?", call("glob", pattern="*"))[-1]
    assert "keep me" in last.text
    assert not [tool for tool in last.tools if tool.startswith("context_")]
