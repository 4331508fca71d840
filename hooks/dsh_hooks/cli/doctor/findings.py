"""What the doctor's checks share: the form of a finding, and asking another program a question."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dsh_base import Refusal

START_SECONDS = 30


class Finding(Struct, frozen=True):
    """One line of the doctor's report. `doctor --json` prints these, so the names of the fields are public."""

    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


def ok(check: str, detail: str) -> Finding:
    """Report a check that passed."""
    return Finding(check, "ok", detail)


def warning(check: str, detail: str, fix: str) -> Finding:
    """Report something that works, but perhaps not as the user means it to."""
    return Finding(check, "warning", detail, fix)


def failed(check: str, detail: str, fix: str) -> Finding:
    """Report something that does not work."""
    return Finding(check, "failed", detail, fix)


def output_of(command: Sequence[str], env: Mapping[str, str] | None = None) -> str:
    """Run a program in the user's home folder, and return what it printed. A failure is a `Refusal` with the cause."""
    try:
        done = subprocess.run(
            command,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=Path.home(),
            env=env,
            timeout=START_SECONDS,
        )
    except OSError as error:
        raise Refusal(f"{command[0]} cannot be started: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"{command[0]} gave no answer in {START_SECONDS} s.") from None
    if done.returncode:
        raise Refusal(f"{command[0]} failed: {last_line(done.stderr)}")
    return done.stdout.strip()


def last_line(text: str) -> str:
    """Return the last line of a program's output, which is where a traceback has its cause."""
    return text.strip().rpartition("\n")[2][:300] or "it printed nothing"
