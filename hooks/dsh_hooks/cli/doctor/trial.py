"""Tries each feature on the real DSH, offline, and judges it by what the scripted model receives.

The built-in hooks get the user's settings. The user's own hooks stay out, since nobody knows what a turn makes them do.
"""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from dsh_base import ROOT, Plan, changed_values, config_path, configured_path, write_atomically
from dsh_hooks.cli.doctor.findings import Finding, failed, last_line, ok
from dsh_hooks.config import BudgetConfig, or_default
from dsh_hooks.suite import SUITE
from dsh_hooks.window.choices import WindowConfig, limit_for, window_flags
from dsh_realms.testing import Dsh, DshError, ScriptedModel, call, say

_SECONDS = 60
_WINDOW = 307_200
_FACT = "the harbour code is 7391"
_CHECKPOINT = "next: repaint the lighthouse"
_BUDGET_LINE = re.compile(r"\[(context|上下文)\]")
_BRIEF = re.compile(r"\[(context brief|上下文简报)\]")
_MISSING = re.compile(r"^dsh-hooks: this (DSH (?:has|offers) no .*)", re.MULTILINE)
_FIX = "The other features work. Use the DSH that the extra [dsh] installs, or upgrade dsh-hooks."
_HOOKS_OF_FEATURES = {
    "the budget line": {"budget"},
    "notes": {"notes"},
    "history search": {"history"},
    "a new window": {"rollover", "rollover_consumer"},
    "the brief": {"rollover", "rollover_consumer", "brief"},
    "a narrowed window": {"window"},
}
_NOT_COPIED = ("hooks", "realms", "prices", "trace", "notesDir")
"""Settings that the trial has no use for, or that would make it write outside its scratch home."""


def try_features(command: Sequence[str], plugin: Path, python: str, plan: Plan) -> Iterator[Finding]:
    """Run two turns in a scratch home, and report the features that did not work and those that `plan` leaves off."""
    prefix = plan.settings.tool_prefix
    model = ScriptedModel()
    model.queue(
        say(f"Noted: {_FACT}. " + "Enough words follow to be worth a new window. " * 400),
        call(f"{prefix}history_search", query="HARBOUR code"),
        call(f"{prefix}new_window", checkpoint=_CHECKPOINT),
    )
    sizes = or_default(plan.specs["window"].configs[ROOT], WindowConfig)
    limit = limit_for(max(_WINDOW, sizes.minimum_window), sizes)
    row = {"insert": [{"id": "dsh-hooks", "name": str(plugin), "config": {"python": python}}]}
    with tempfile.TemporaryDirectory(prefix="dsh-hooks-doctor-", ignore_cleanup_errors=True) as scratch:
        home = Path(scratch, "home")
        write_atomically(config_path(home), _config_text(plan).encode())
        window_flags(home).post("main", {"ts": 0, "window": limit.window})
        dsh = Dsh(
            home,
            Path(scratch, "work"),
            model,
            command=command,
            rows=[row],
            window=4 * limit.window,
            max_tokens=2 * limit.window,
            env=dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
            timeout=_SECONDS,
        )
        try:
            with dsh:
                turns = [dsh.run("Remember the code."), dsh.run("Look it up, and open a new window.")]
        except DshError as error:
            yield _no_turn(f"{str(error).splitlines()[0]} {last_line(str(error))}")
            return
    steps = model.steps()
    if len(steps) != 4:
        yield _no_turn(str(turns[-1].events[-1]["data"])[:300])
        return
    first, _, searched, renewed = steps
    worked = {
        "the budget line": bool(_BUDGET_LINE.search(first.tail)),
        "notes": f"{prefix}notes" in first.tools,
        "history search": any(_FACT in result.text for result in searched.results),
        "a new window": not renewed.extends(searched),
        "the brief": bool(_BRIEF.search(renewed.text)) and _CHECKPOINT in renewed.text,
        "a narrowed window": first.max_tokens == limit.max_tokens,
    }
    yield from _judge(worked, _features_on(plan), dsh.log)


def _judge(worked: dict[str, bool], on: list[str], log: str) -> list[Finding]:
    findings = [failed("seams", f"This {missing}.", _FIX) for missing in _MISSING.findall(log)]
    if broken := [name for name in on if not worked[name]]:
        findings.append(failed("seams", f"In an offline turn these did not work: {', '.join(broken)}.", _FIX))
    detail = f"In an offline turn with your settings these worked: {', '.join(on) or 'none'}."
    if off := [name for name in worked if name not in on]:
        detail += f" Your config leaves these off: {', '.join(off)}."
    return findings or [ok("seams", detail)]


def _features_on(plan: Plan) -> list[str]:
    """List the features whose hooks are on, and have every service that they need from other hooks."""
    specs = {name: plan.specs[name] for name in SUITE.hooks}
    running = {name for name, spec in specs.items() if spec.configs[ROOT].enabled and not spec.problem}
    for name, spec in specs.items():  # the suite lists a provider before the hooks that need it
        if any(set(specs[other].provides) & set(spec.inject) for other in specs.keys() - running):
            running.discard(name)
    if not or_default(specs["budget"].configs[ROOT], BudgetConfig).inject_budget_line:
        running.discard("budget")
    return [feature for feature, hooks in _HOOKS_OF_FEATURES.items() if hooks <= running]


def _config_text(plan: Plan) -> str:
    """Spell the built-in hooks' settings, from the file and the row alike, as a `config.toml` for another home."""
    top = changed_values(plan.settings)
    if plan.settings.tokenizer.strip():
        top["tokenizer"] = str(configured_path(plan.home, plan.settings.tokenizer))
    values = {key: value for key, value in top.items() if key not in _NOT_COPIED}
    for name in SUITE.hooks:
        spec = plan.specs[name]
        table = {"enabled": False} if spec.problem else changed_values(spec.configs[ROOT])
        values |= {f"hooks.{name}.{key}": value for key, value in table.items() if key not in _NOT_COPIED}
    return "".join(f"{key} = {msgspec.json.encode(value).decode()}\n" for key, value in values.items())


def _no_turn(cause: str) -> Finding:
    fix = "Check that DSH starts by itself. If it does, run `dsh-hooks uninstall` and report this message."
    return failed("seams", f"An offline turn with the plugin failed: {cause}", fix)
