"""Record a home as a release writes it, as a fixture of this folder. Do it for each release that stores more.

    PYTHONPATH=CHECKOUT/hooks:CHECKOUT/realms python tests/released/record.py CHECKOUT tests/released/VERSION

Paths become placeholders. DSH's own prose (its system prompt, its tools and its notices) is left out of the logs.
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

import dsh_realms
from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, Reply, ScriptedModel, call, say

CONFIG = """\
[hooks.budget]
budgetLineEvery = "step"

[hooks.rollover]
briefMaxChars = 8000

[hooks.window]
presets = ["200K", "300K"]
remember = true

[realms.minimal.hooks.history]
enabled = false

[hooks.loop_alarm]
path = "loop_alarm.py"
repeats = 2
"""
LEFT_OUT = "(DSH's own text)"


def command_line(*words, input=None):
    command = [sys.executable, "-m", "dsh_hooks", *map(str, words)]
    return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", check=True).stdout


def use(home, workspace, checkout):
    """Leave three sessions: one that rolled over and handed off, its successor, and one that has had its reminder."""
    home.mkdir()
    (home / "cordis.patch.yml").write_text("# My own comment.\n[]\n")
    install(home, config={"reminderRemainingPct": 35, "notesDir": "my notes"})
    (home / "context-budget/config.toml").write_text(CONFIG)
    shutil.copy(checkout / "examples/loop_alarm.py", home / "context-budget")
    model = ScriptedModel()
    note = call("context_notes", action="write", text="Tests need port 6000.", tag="setup")
    model.queue(
        call("context_notes", action="pin", text="The tide turns at six."),
        say("The harbour code is 7391. " + "I have looked at every boat. " * 90),
        Reply(calls=note.calls, prompt_tokens=500_000),
        call("context_new_window", checkpoint="Next: repaint the lighthouse."),
        "The lighthouse is next.",
        call("context_handoff", task="Order the paint."),
        "Handed off.",
        "I will order it.",
        Reply(calls=call("context_remaining").calls, prompt_tokens=500_000),
        say("Nearly full.", prompt_tokens=501_000),
    )
    with Dsh(home, workspace, model) as dsh:
        dsh.run("Find the harbour code.", "rolled")
        for text in ("Never sail at night.", "Use the north pier."):
            command_line("--home", home, "pin", "rolled", text)
        command_line("--home", home, "unpin", "rolled", 3)
        for prompt in ("Plan the repairs.", "Hand it off."):
            dsh.run(prompt, "rolled")
        command_line("--home", home, "window", "successor", "200K")
        dsh.run(model.steps()[-1].results[0].text, "successor")
        dsh.run("Count the boats.", "reminded")
    command_line("--home", home, "notes", "rolled", "--add", "灯塔要刷成红色。")
    command_line("--home", home, "rollover", "rolled")
    command_line("--home", home, "window", "rolled", "300K")


def without_prose(event):
    data = event.get("data", {})
    if "stream" in data:
        data["stream"] = []
    if event["type"] == "request/header":
        ours = [tool for tool in data["header"]["tools"] if tool["name"].startswith("context_")]
        data["header"]["tools"] = [tool | {"description": tool["name"]} for tool in ours]
    message = data.get("message", data)
    source = message.get("source", {}) if "content" in message else {}
    if source.get("kind") not in (None, "user", "model", "tool", "dsh-hooks"):
        for part in [*message["content"], *source.get("sections", ())]:
            if not part["text"].startswith("[context brief]"):
                part["text"] = LEFT_OUT
    return event


def record_home(target, checkout):
    with tempfile.TemporaryDirectory() as folder:
        home, workspace = Path(folder, "home"), Path(folder, "work")
        use(home, workspace, checkout)
        places = {
            checkout / "realms": "@SITE@",
            sys.executable: "@PYTHON@",
            workspace: "@WORK@",
            home: "@HOME@",
        }
        kept = [
            home / "cordis.patch.yml",
            *home.glob("context-budget/config.toml"),
            *home.glob("context-budget/*/**/*.json*"),
        ]
        texts = {path.relative_to(home): path.read_text("utf-8") for path in kept if "cache" not in path.parts}
        for path in home.glob("sessions/*/*/*.zstd"):
            lines = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(path.read_bytes()), read_across_frames=True)
            events = [without_prose(json.loads(line)) for line in lines.read().splitlines()]
            texts[Path("sessions", f"{path.parent.name}.jsonl")] = "".join(
                json.dumps(event, ensure_ascii=False, separators=(",", ":")) + "\n" for event in events
            )
    for name, text in texts.items():
        for place, placeholder in places.items():
            text = text.replace(str(place), placeholder)
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_text(text, "utf-8")


def main(checkout, target):
    assert Path(dsh_realms.__file__).is_relative_to(checkout), "put the checkout on PYTHONPATH"
    record_home(target / "home", checkout)


if __name__ == "__main__":
    main(*(Path(each).absolute() for each in sys.argv[1:]))
