"""DSH itself: its version, and a trial of each feature on it.

The trial runs in a scratch home against a scripted model, with every row that could reach an outside host turned off.
Those rows are known only for the versions that we support, so no other version is ever booted.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from dsh_hooks.cli.doctor.findings import Finding, failed, last_line, ok, warning
from dsh_hooks.cli.doctor.row import START_SECONDS, plugin_of, python_of
from dsh_hooks.cli.doctor.trial import try_features
from dsh_hooks.setup.mounts import Mount
from dsh_realms import Refusal
from dsh_realms.testing import bundled_command

SUPPORTED = "0.2.1-rc.2 or a later 0.2"
_TRIED = {"0.1.5-rc.1": "It was tried once: the tools work, but a narrowed window keeps the usual cap on replies."}
_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(?:-([a-z]+)\.?(\d*))?")


def is_supported(version: str) -> bool:
    if not (match := _VERSION.match(version)):
        return False
    release = tuple(map(int, match.groups()[:3]))
    if release == (0, 2, 1) and match[4]:
        return match[4] == "rc" and int(match[5] or 0) >= 2
    return (0, 2, 1) <= release < (0, 3, 0)


def check_host(given: str | None, working: list[Mount]) -> Iterator[Finding]:
    if not (command := _find(given)):
        if given:
            yield failed("dsh", f"There is no program {given}.", "Give --dsh the path of the dsh that you run.")
        else:
            yield warning("dsh", "No dsh is on PATH, so its version and seams are unchecked.", "Name it with --dsh.")
        return
    version, upgrade = _version(command), f"Use DSH {SUPPORTED}, or a dsh-hooks that supports this one."
    if not is_supported(version):
        detail = f"{command[0]} is DSH {version}, which is not supported."
        yield (
            warning("dsh", f"{detail} {_TRIED[version]}", upgrade)
            if version in _TRIED
            else failed("dsh", detail, upgrade)
        )
        return
    yield ok("dsh", f"{command[0]} is DSH {version}.")
    if working:
        yield from try_features(command, plugin_of(working[0]), python_of(working[0]))
    else:
        yield warning("seams", "Not tried, because no row works.", "Mend the row first.")


def _find(given: str | None) -> Sequence[str] | None:
    if path := shutil.which(Path(given).expanduser() if given else "dsh"):
        return [str(Path(path).absolute())]
    try:
        return None if given else bundled_command()
    except Refusal:
        return None


def _version(command: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"DSH_HOME": scratch, "DSH_TELEMETRY_MODE": "DISABLED"}
        try:
            answer = subprocess.run(
                [*command, "--version"],
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=START_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Refusal(f"{command[0]} --version gave no answer in {START_SECONDS} s.") from None
    if answer.returncode or not (match := _VERSION.search(answer.stdout)):
        raise Refusal(f"{command[0]} --version gave no version: {last_line(answer.stdout + answer.stderr)}")
    return match[0]
