"""`dsh-hooks demo`. All that it prints is taken from the requests that the model received."""

import argparse
import re
import tempfile
from importlib.util import find_spec
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from dsh_hooks.cli.demo import hosts, task
from dsh_hooks.formatting import spell_call
from dsh_hooks.meter.tokens import estimate
from dsh_realms import Refusal
from dsh_realms.testing import ModelRequest, Reply, ScriptedModel

_OURS = re.compile(
    r"\[context brief\].*?End of the brief\.|⚠[^\n]*\n[^\n]*|\[(?:context\]|new window:)[^\n]*", re.DOTALL
)
_BAR = 24


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", type=str.lower, choices=["dsh", "sim"], help="default: the real DSH if it is installed"
    )


def run(args: argparse.Namespace) -> int:
    console, has_dsh = Console(markup=False, highlight=False), find_spec("deepseek_harness_runtime") is not None
    if args.host == "dsh" and not has_dsh:
        raise Refusal("DSH is not installed in this Python. Install dsh-hooks with its extra [dsh], or use --host sim.")
    real = has_dsh and args.host != "sim"
    reason = "" if has_dsh else " DSH is not installed in this Python; the extra [dsh] brings it."
    host = (
        "This runs the real DSH, offline, in a temporary home." if real else f"This runs on the SIMULATED host.{reason}"
    )
    console.print(f"{host} The model is a script, and its window is {task.WINDOW:,} tokens.\n", style="bold")
    console.print(Text.assemble(("User: ", "bold"), task.PROMPT, "\n"))

    def narrated(request: ModelRequest) -> Reply:
        _narrate(console, len(model.steps()), request, reply := task.script(request))
        return reply

    model = ScriptedModel(narrated, count=estimate)
    with tempfile.TemporaryDirectory(prefix="dsh-hooks-demo-", ignore_cleanup_errors=True) as folder:
        ticket = task.write_logs(workspace := Path(folder, "workspace"))
        answer = (hosts.on_dsh if real else hosts.on_sim)(Path(folder, "home"), workspace, model)
    checks = _checks(model, ticket, answer)
    console.print()
    for what, passed in checks.items():
        console.print(Text.assemble(("ok     ", "green") if passed else ("FAILED ", "bold red"), what))
    return 0 if all(checks.values()) else 1


def _narrate(console: Console, number: int, request: ModelRequest, reply: Reply) -> None:
    filled = min(request.prompt_tokens * _BAR // task.WINDOW, _BAR)
    bar = ("#" * filled, "cyan"), ("." * (_BAR - filled), "dim")
    console.print(Text.assemble((f"Request {number:<3}", "bold"), *bar, f" {request.prompt_tokens:,} tokens"))
    shown = [result.text for result in request.results if result.name == "context_history_search"]
    for text in [*shown, *_OURS.findall(request.tail)]:
        console.print(Padding(Text(text, "yellow" if text.startswith("⚠") else "dim"), (0, 0, 0, 4), expand=False))
    action = ", ".join(spell_call(each.name, **each.arguments) for each in reply.calls) or reply.text
    console.print(Text.assemble(("  Model: ", "bold"), action))


def _checks(model: ScriptedModel, ticket: str, answer: str) -> dict[str, bool]:
    steps = model.steps()
    reminded = next((number for number, each in enumerate(steps) if "⚠" in each.tail), len(steps))
    after = steps[reminded + 1].text if reminded + 1 < len(steps) else ""
    return {
        "The reminder came before the window was full.": reminded < len(steps),
        "The new window opened with the request and the checkpoint.": task.PROMPT in after and "have read up" in after,
        "No summariser was called.": not model.summaries,
        f"{ticket} had left the window, and the model found it again.": bool(after)
        and ticket not in after
        and ticket in answer,
    }
