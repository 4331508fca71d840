"""`dsh-hooks demo`: a task that does not fit in one window, and a scripted model that sees it through.

The model knows only what its requests hold, and all that the demo prints is taken from them.
"""

import argparse
import asyncio
import random
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from dsh_hooks.formatting import spell_call
from dsh_hooks.measure.tokens import estimate
from dsh_hooks.setup import install
from dsh_hooks.suite import SUITE
from dsh_realms import Refusal, testing
from dsh_realms.testing import ModelRequest, Reply, ScriptedModel, call, say

_BRIEF = re.compile(r"\[context brief\].*?End of the brief\.", re.DOTALL)
_FILE_LINES = re.compile(r"((?:^\d+: .*\n){3})(?:^\d+: .*\n)+", re.MULTILINE)
"""The lines of a file in a brief, of which the first three are printed."""
_OURS = re.compile(rf"{_BRIEF.pattern}|⚠[^\n]*\n[^\n]*|\[(?:context\]|new window:)[^\n]*", re.DOTALL)
_BAR = 24
DAYS = 7
RULE = "From now on, always put ticket numbers in square brackets."
PROMPTS = (
    "I am looking into last week's imports. Read day-1.log.",
    f"Read day-2.log. {RULE}",
    f"Read on to day-{DAYS}.log, then tell me the ticket number of the outage on day 1.",
)
WINDOW = 48_000
HOST: dict[str, Any] = {"window": WINDOW, "max_tokens": 2_000, "compaction": {"headroomTokens": 2_000}}
"""The options of either host."""

_LINES_A_DAY = 250


def write_logs(workspace: Path) -> str:
    """Write the logs to read, and return the ticket in them. It is drawn afresh, so the script cannot know it."""
    draw = random.Random()
    ticket = f"INC-{draw.randrange(10_000, 100_000)}"
    workspace.mkdir(parents=True, exist_ok=True)
    for day in range(1, DAYS + 1):
        lines = [
            f"day {day} worker {draw.randrange(9)} imported batch {draw.randrange(10**6)} in {draw.randrange(900)} ms"
            for _ in range(_LINES_A_DAY)
        ]
        if day == 1:
            lines[_LINES_A_DAY // 2] = f"day 1 outage of the importer, filed as ticket {ticket}"
        (workspace / f"day-{day}.log").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return ticket


def script(request: ModelRequest) -> Reply:
    """Choose the model's next move from the request alone."""
    read = re.findall(r"day (\d+) worker|have read up to day-(\d+)", request.text)
    last = max((int(seen or noted) for seen, noted in read), default=0)
    wanted = max(map(int, re.findall(r"day-(\d+)\.log", request.text)))
    if "⚠" in request.tail:
        return call("context_new_window", checkpoint=f"I have read up to day-{last}.log. Next: the remaining days.")
    if last < wanted:
        return call("read", file_path=f"day-{last + 1}.log")
    if wanted < DAYS:
        return say(f"I have read day-{last}.log.")
    if found := re.search(r"INC-\d+", request.text):
        ticket = f"[{found[0]}]" if RULE in request.text else found[0]
        return say(f"The outage on day 1 is ticket {ticket}.")
    if any(result.name == "context_history_search" for result in request.results):
        return say("I could not find the ticket.")
    return call(
        "context_history_search",
        query="which ticket was the importer's outage filed under",
        types="tool/result",
        limit=2,
    )


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("--host", type=str.lower, choices=["dsh", "sim"], help="default: dsh, if it is installed")


def run(args: argparse.Namespace) -> int:
    """Run the task in a temporary home, and return 1 if it did not go as it should."""
    console = Console(markup=False, highlight=False)
    has_dsh = find_spec("deepseek_harness_runtime") is not None
    if args.host == "dsh" and not has_dsh:
        raise Refusal("DSH is not installed in this Python. Install dsh-hooks with its extra [dsh], or use --host sim.")
    real = has_dsh and args.host != "sim"
    reason = "" if has_dsh else " DSH is not installed in this Python; the extra [dsh] brings it."
    host = "the real DSH, offline, in a temporary home." if real else f"on the SIMULATED host.{reason}"
    console.print(f"This runs {host} The model is a script, and its window is {WINDOW:,} tokens.", style="bold")

    def narrated(request: ModelRequest) -> Reply:
        _narrate(console, len(model.steps()), request, reply := script(request))
        return reply

    model = ScriptedModel(narrated, count=estimate)
    with tempfile.TemporaryDirectory(prefix="dsh-hooks-demo-", ignore_cleanup_errors=True) as folder:
        ticket = write_logs(workspace := Path(folder, "workspace"))
        home = Path(folder, "home")
        answer = _on_dsh(home, workspace, model) if real else asyncio.run(_on_sim(home, workspace, model))
    checks = _checks(model, ticket, answer)
    console.print()
    for what, passed in checks.items():
        console.print(Text.assemble(("ok     ", "green") if passed else ("FAILED ", "bold red"), what))
    return 0 if all(checks.values()) else 1


def _on_dsh(home: Path, workspace: Path, model: ScriptedModel) -> str:
    install(home)
    try:
        with testing.Dsh(home, workspace, model, **HOST) as dsh:
            return [dsh.run(prompt, "demo") for prompt in PROMPTS][-1].text
    except testing.DshError as error:
        raise Refusal(f"DSH did not get through the demo: {error}") from error


async def _on_sim(home: Path, workspace: Path, model: ScriptedModel) -> str:
    tools = {"read": lambda file_path: (workspace / file_path).read_text(encoding="utf-8")}
    async with testing.Sim(home, workspace, model, suite=SUITE, tools=tools, **HOST) as sim:
        return [await sim.run(prompt, "demo") for prompt in PROMPTS][-1].text


def _narrate(console: Console, number: int, request: ModelRequest, reply: Reply) -> None:
    """Print one request: what the user has just said, how full the window is, what we added, and the model's move."""
    if not request.results and not _BRIEF.search(request.tail):
        for prompt in (prompt for prompt in PROMPTS if prompt in request.tail):
            console.print(Text.assemble(("\nUser: ", "bold"), prompt))
    filled = min(request.prompt_tokens * _BAR // WINDOW, _BAR)
    bar = ("#" * filled, "cyan"), ("." * (_BAR - filled), "dim")
    console.print(Text.assemble((f"Request {number:<3}", "bold"), *bar, f" {request.prompt_tokens:,} tokens"))
    shown = [result.text for result in request.results if result.name == "context_history_search"]
    for text in [*shown, *_OURS.findall(_FILE_LINES.sub(r"\1[…]\n", request.tail))]:
        console.print(Padding(Text(text, "yellow" if text.startswith("⚠") else "dim"), (0, 0, 0, 4), expand=False))
    action = ", ".join(spell_call(each.name, **each.arguments) for each in reply.calls) or reply.text
    console.print(Text.assemble(("  Model: ", "bold"), action))


def _checks(model: ScriptedModel, ticket: str, answer: str) -> dict[str, bool]:
    """Return each claim that the demo makes, and whether the requests bear it out."""
    steps = model.steps()
    reminded = next((number for number, each in enumerate(steps) if "⚠" in each.tail), len(steps))
    after = steps[reminded + 1].text if reminded + 1 < len(steps) else ""
    found = "".join(result.text for each in steps for result in each.results if result.name == "context_history_search")
    has_task = PROMPTS[-1] in after and "have read up" in after
    was_found_again = bool(after) and ticket not in after and ticket in found and "ranked" in found
    return {
        "The reminder came before the window was full.": reminded < len(steps),
        "The new window opened with the request and the checkpoint.": has_task,
        "The rule from an earlier turn was kept word for word.": RULE in after and f"[{ticket}]" in answer,
        "No summariser was called.": not model.summaries,
        f"{ticket} had left the window, and a question in other words found it.": was_found_again,
    }
