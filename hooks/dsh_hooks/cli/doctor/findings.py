"""What a check found."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """`dsh-hooks doctor --json` prints these, so the names are public. Only an "ok" has no fix."""

    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


def ok(check: str, detail: str) -> Finding:
    return Finding(check, "ok", detail)


def warning(check: str, detail: str, fix: str) -> Finding:
    return Finding(check, "warning", detail, fix)


def failed(check: str, detail: str, fix: str) -> Finding:
    return Finding(check, "failed", detail, fix)


def last_line(text: str) -> str:
    """Of a program's output: a traceback ends with its cause."""
    return text.strip().rpartition("\n")[2][:300] or "it printed nothing"
