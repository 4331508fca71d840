"""Runs the demo and narrates it. All that it prints is taken from the requests that the model received."""

import argparse
import asyncio
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from dsh_hooks.cli.demo import task
from dsh_hooks.formatting import spell_call
from dsh_hooks.measure.tokens import estimate
from dsh_hooks.setup import install
from dsh_hooks.suite import SUITE
from dsh_realms import Refusal, testing
from dsh_realms.testing import ModelRequest, Reply, ScriptedModel

_BRIEF = re.compile(r"\[context brief\].*?End of the brief\.", re.DOTALL)
_FILE_LINES = re.compile(r"((?:^\d+: .*\n){3})(?:^\d+: .*\n)+", re.MULTILINE)
"""The lines of a file in a brief, of which the first three are printed."""
_OURS = re.compile(rf"{_BRIEF.pattern}|⚠[^\n]*\n[^\n]*|\[(?:context\]|new window:)[^\n]*", re.DOTALL)
_BAR = 24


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
    console.print(f"This runs {host} The model is a script, and its window is {task.WINDOW:,} tokens.", style="bold")

    def narrated(request: ModelRequest) -> Reply:
        _narrate(console, len(model.steps()), request, reply := task.script(request))
        return reply

    model = ScriptedModel(narrated, count=estimate)
    with tempfile.TemporaryDirectory(prefix="dsh-hooks-demo-", ignore_cleanup_errors=True) as folder:
        ticket = task.write_logs(workspace := Path(folder, "workspace"))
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
        with testing.Dsh(home, workspace, model, **task.HOST) as dsh:
            return [dsh.run(prompt, "demo") for prompt in task.PROMPTS][-1].text
    except testing.DshError as error:
        raise Refusal(f"DSH did not get through the demo: {error}") from error


async def _on_sim(home: Path, workspace: Path, model: ScriptedModel) -> str:
    tools = {"read": lambda file_path: (workspace / file_path).read_text(encoding="utf-8")}
    async with testing.Sim(home, workspace, model, suite=SUITE, tools=tools, **task.HOST) as sim:
        return [await sim.run(prompt, "demo") for prompt in task.PROMPTS][-1].text


def _narrate(console: Console, number: int, request: ModelRequest, reply: Reply) -> None:
    """Print one request: what the user has just said, how full the window is, what we added, and the model's move."""
    if not request.results and not _BRIEF.search(request.tail):
        for prompt in (prompt for prompt in task.PROMPTS if prompt in request.tail):
            console.print(Text.assemble(("\nUser: ", "bold"), prompt))
    filled = min(request.prompt_tokens * _BAR // task.WINDOW, _BAR)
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
    has_task = task.PROMPTS[-1] in after and "have read up" in after
    was_found_again = bool(after) and ticket not in after and ticket in found and "ranked" in found
    return {
        "The reminder came before the window was full.": reminded < len(steps),
        "The new window opened with the request and the checkpoint.": has_task,
        "The rule from an earlier turn was kept word for word.": task.RULE in after and f"[{ticket}]" in answer,
        "No summariser was called.": not model.summaries,
        f"{ticket} had left the window, and a question in other words found it.": was_found_again,
    }
