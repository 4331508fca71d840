"""Tries each feature on the real DSH, offline, and judges it by what the scripted model receives."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from dsh_hooks.cli.doctor.findings import Finding, failed, ok
from dsh_hooks.cli.doctor.programs import last_line
from dsh_hooks.window.choices import window_flags
from dsh_realms.testing import Dsh, DshError, ScriptedModel, call, say

_SECONDS = 60
_WINDOW = 307_200
_REPLY_CAP = 76_800
_FACT = "the harbour code is 7391"
_CHECKPOINT = "next: repaint the lighthouse"
_MISSING = re.compile(r"^dsh-hooks: this (DSH (?:has|offers) no .*)", re.MULTILINE)
_FIX = "The other features work. Use the DSH that the extra [dsh] installs, or upgrade dsh-hooks."


def try_features(command: Sequence[str], plugin: Path, python: str) -> Iterator[Finding]:
    """Run two turns in a scratch home, and report the features that did not work."""
    model = ScriptedModel()
    model.queue(
        say(f"Noted: {_FACT}. " + "Enough words follow to be worth a new window. " * 400),
        call("context_history_search", query="HARBOUR code"),
        call("context_new_window", checkpoint=_CHECKPOINT),
    )
    row = {"insert": [{"id": "dsh-hooks", "name": str(plugin), "config": {"python": python}}]}
    direct = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
    with tempfile.TemporaryDirectory(prefix="dsh-hooks-doctor-", ignore_cleanup_errors=True) as scratch:
        home = Path(scratch, "home")
        window_flags(home).post("main", {"ts": 0, "window": _WINDOW})
        try:
            with Dsh(
                home, Path(scratch, "work"), model, command=command, rows=[row], env=direct, timeout=_SECONDS
            ) as dsh:
                turns = [dsh.run("Remember the code."), dsh.run("Look it up, and open a new window.")]
        except DshError as error:
            yield _no_turn(f"{str(error).splitlines()[0]} {last_line(str(error))}")
            return
    steps = model.steps()
    if len(steps) != 4:
        yield _no_turn(str(turns[-1].events[-1]["data"])[:300])
        return
    first, _, searched, renewed = steps
    features = {
        "tools": "context_remaining" in first.tools,
        "the budget line": "[context]" in first.tail,
        "history search": any(_FACT in result.text for result in searched.results),
        "a new window": _CHECKPOINT in renewed.text and not renewed.extends(searched),
        "a narrowed window": first.max_tokens == _REPLY_CAP,
    }
    findings = [failed("seams", f"This {missing}.", _FIX) for missing in _MISSING.findall(dsh.log)]
    if broken := [name for name, works in features.items() if not works]:
        findings.append(failed("seams", f"In an offline turn these did not work: {', '.join(broken)}.", _FIX))
    yield from findings or [ok("seams", f"In an offline turn all worked: {', '.join(features)}.")]


def _no_turn(cause: str) -> Finding:
    fix = "Check that DSH starts by itself. If it does, run `dsh-hooks uninstall` and report this message."
    return failed("seams", f"An offline turn with the plugin failed: {cause}", fix)
