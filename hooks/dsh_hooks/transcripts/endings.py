"""How a shell command ended, read from its result and from the job that ran it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dsh_hooks.transcripts.items import JobChanged
from dsh_hooks.transcripts.meanings import AFTER_ENDINGS, ENDINGS, ERROR_CODES, State
from dsh_hooks.transcripts.messages import ToolResult

SHELLS = ("bash", "pwsh")
"""The tools that run a command."""

_TAIL_CHARS = 2_000
_MARKS = {re.compile(pattern): state for pattern, state in ENDINGS.items()}
_ANY_MARK = re.compile("|".join(pattern.replace("?P<job>", "") for pattern in ENDINGS))
_GRAVEST_FIRST = ("background", "timed out", "killed", "failed", "unknown", "ok")


class Ending(NamedTuple):
    """How a command ended. It is "ok" only when the log shows the exit status 0."""

    state: State
    detail: str = ""
    """DSH's own words for it, such as "exit code: 3"."""
    job: str = ""
    """The id of the background job in which it goes on."""
    output: str = ""
    """The end of what it printed."""


def ending_of(result: ToolResult, job: JobChanged | None = None) -> Ending:
    """Read how a command ended. `job` is the latest word on the job that ran it, which output cannot imitate."""
    lines = result.output[-_TAIL_CHARS:].rstrip().split("\n")
    marks = sorted(_take_marks(lines), key=lambda mark: _GRAVEST_FIRST.index(mark.state))
    if result.failed:
        ending = Ending(ERROR_CODES.get(result.error_code, "failed"), result.error_code or "tool error")
    elif job and job.status and not (marks and marks[0].state in ("background", "timed out")):
        ending = ending_of_job(job)
    elif marks:
        ending = marks[0]
    else:
        # The usual shell tool, which alone takes a description, marks every status but 0. The persistent one may not.
        is_usual = result.call is not None and "description" in result.call.arguments
        ending = Ending("ok" if is_usual and not job else "unknown")
    return ending._replace(output="\n".join(lines))


def ending_of_job(job: JobChanged) -> Ending:
    """Read how a job ended."""
    status = re.match(r"exit code: (-?\d+)", job.detail)
    if job.status == "killed":
        return Ending("killed", job.detail)
    if job.status == "failed" or (status and int(status[1])):
        return Ending("failed", job.detail)
    return Ending("ok" if status else "unknown")


def _take_marks(lines: list[str]) -> Iterator[Ending]:
    """Take DSH's closing lines off the end of a result, and yield the ending that each names."""
    while lines:
        line = lines[-1]
        if _ANY_MARK.fullmatch(line):
            match, state = next((match, state) for mark, state in _MARKS.items() if (match := mark.fullmatch(line)))
            yield Ending(state, line.strip("[]"), match.groupdict().get("job", ""))
        elif line and not line.startswith(AFTER_ENDINGS):
            return
        lines.pop()
