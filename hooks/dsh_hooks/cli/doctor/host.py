"""Checks DSH itself: its version, and then each feature on it.

The trial runs in a scratch home against a scripted model, with every row that could reach an outside host turned off.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from dsh_base import Refusal
from dsh_hooks.cli.doctor.findings import Finding, failed, last_line, ok, output_of, warning
from dsh_hooks.cli.doctor.row import plugin_of, python_of
from dsh_hooks.cli.doctor.trial import try_features
from dsh_hooks.setup.configured import current_plan
from dsh_hooks.setup.mounts import Mount
from dsh_realms.testing import bundled_command

TESTED = "0.2.1-rc.2"
_PARTLY_WORKS = "0.1.5-rc.1"
_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(?:-([a-z]+)\.?(\d*))?")


def is_too_old(version: str) -> bool:
    """Whether this version of DSH came before the one that is tested."""
    return _order(version) < _order(TESTED)


def _order(version: str) -> tuple[object, ...]:
    match = _VERSION.match(version)
    assert match
    return *map(int, match.groups()[:3]), not match[4], match[4] or "", int(match[5] or 0)


def check_host(given: str | None, working: list[Mount], home: Path, profile: str | None) -> Iterator[Finding]:
    """Check the given dsh, or the one that is found, with the first of the rows that work and the home's config."""
    if not (command := _find(given)):
        yield warning("dsh", "No dsh is on PATH, so its version and seams are unchecked.", "Name it with --dsh.")
        return
    if is_too_old(version := _version(command)):
        report = warning if version == _PARTLY_WORKS else failed
        yield report("dsh", f"{command[0]} is DSH {version}, which is not supported.", f"Use DSH {TESTED}.")
        return
    if version == TESTED:
        yield ok("dsh", f"{command[0]} is DSH {version}.")
    else:
        fix = f"The check of the seams shows what works on it. If something does not, use DSH {TESTED}."
        yield warning("dsh", f"{command[0]} is DSH {version}, with which dsh-hooks has not been tested.", fix)
    if not working:
        yield warning("seams", "Not tried, because no row works.", "Mend the row first.")
        return
    try:
        plan = current_plan(home, profile)
    except Refusal:
        plan = None
    if plan and plan.settings.enabled:
        yield from try_features(command, plugin_of(working[0]), python_of(working[0]), plan)
    else:
        yield warning("seams", "Not tried, because the config leaves the plugin off.", "Mend the config first.")


def _find(given: str | None) -> Sequence[str] | None:
    """Return the command that starts DSH: the given one, else the one on PATH, else that of the extra [dsh]."""
    if path := shutil.which(str(Path(given).expanduser()) if given else "dsh"):
        return [str(Path(path).absolute())]
    if given:
        raise Refusal(f"There is no program {given}. Give --dsh the path of the dsh that you run.")
    return bundled_command() if find_spec("deepseek_harness_runtime") else None


def _version(command: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"DSH_HOME": scratch, "DSH_TELEMETRY_MODE": "DISABLED"}
        printed = output_of([*command, "--version"], env)
    if not (match := _VERSION.search(printed)):
        raise Refusal(f"{command[0]} --version gave no version: {last_line(printed)}")
    return match[0]
