"""Short ways to drive the real DSH with the plugin in it, and to read what the model was sent."""

import json
import re
import subprocess
import sys
from itertools import count
from typing import NamedTuple

from dsh_base.storage.paths import escape_id
from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, call

SMALL = {"window": 60_000, "max_tokens": 4_000, "compaction": {"headroomTokens": 4_000}}
"""DSH compacts such a window at 48,000."""

_names = count()


def installed(home, config="", **row):
    install(home, config=row)
    (home / "context-budget").mkdir(exist_ok=True)
    (home / "context-budget" / "config.toml").write_text(config, encoding="utf-8")
    return home


def launch(folder, config="", *, model=None, row=None, host=Dsh, **options):
    home = installed(folder / "home", config, **(row or {}))
    return host(home, folder / "work", model or ScriptedModel(), **options)


class Chat:
    """One session of a running DSH."""

    def __init__(self, dsh, id=None):
        self.dsh, self.id = dsh, id or f"chat-{next(_names)}"

    def turn(self, prompt, *replies):
        """The requests of one turn. After `replies` the model says that it is done."""
        before = len(self.requests)
        self.dsh.model.queue(*replies, "done", session=self.id)
        assert self.dsh.run(prompt, self.id).reason == "completed", self.dsh.log
        return self.requests[before:]

    def use(self, tool, /, **arguments):
        """The result of one of our tools, called in a turn of its own."""
        return self.turn("go on", ours(tool, **arguments))[-1].results[0]

    @property
    def requests(self):
        return self.dsh.model.steps(self.id)

    @property
    def summaries(self):
        return [each for each in self.dsh.model.summaries if each.session_id == self.id]

    @property
    def notes(self):
        path = self.dsh.home / "context-budget" / "notes" / f"{escape_id(self.id)}.jsonl"
        return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line] if path.exists() else []

    @property
    def outcomes(self):
        return [note["outcome"] for note in self.notes if "outcome" in note]

    def show(self, text):
        """A reply that gets `text` back as a tool's result."""
        path = self.dsh.workspace / f"shown-{next(_names)}.txt"
        path.write_text(text, encoding="utf-8", newline="\n")
        return shell(f"cat {path.name}")


def ours(tool, /, **arguments):
    return call(f"context_{tool}", **arguments)


def shell(command):
    return call("bash", command=command, description="Run a command")


def cli(home, *arguments, input=None):
    command = [sys.executable, "-m", "dsh_hooks", "--home", str(home), *arguments]
    return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", timeout=60)


class Line(NamedTuple):
    used: int
    room: int
    point: int
    compactions: int
    estimated: bool


def line_in(text):
    """The last budget line in a text, or None."""
    pattern = r"\[context\] (an estimated )?([\d,]+) tokens used, ([\d,]+) left [a-z ]+ ([\d,]+).*Compactions: (\d+)"
    if not (found := re.findall(pattern, text)):
        return None
    estimated, *numbers = found[-1]
    return Line(*(int(each.replace(",", "")) for each in numbers), bool(estimated))


def brief_in(request):
    """The one brief in a request."""
    (brief,) = re.findall(r"\[context brief\].*?End of the brief\.", request.text, re.DOTALL)
    return brief


def calls_in(text, tool):
    """The calls of a tool that a text spells out, ready to be made."""
    starts = [match.end() for match in re.finditer(rf"context_{tool} (?=\{{)", text)]
    return [ours(tool, **json.JSONDecoder().raw_decode(text, start)[0]) for start in starts]
