"""What a check of the doctor found."""

from typing import Literal

from msgspec import Struct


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
