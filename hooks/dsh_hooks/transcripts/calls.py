"""The outline of a session's work: its latest tool calls, each with what it was about and how it ended."""

import re
from collections import deque
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from dsh_hooks.transcripts.items import Item, JobChanged, Reopened, TurnBegan
from dsh_hooks.transcripts.meanings import AFTER_ENDINGS, ENDINGS, ERROR_CODES, State, types_of
from dsh_hooks.transcripts.messages import ToolCall, ToolResult, UserMessage

SHELLS = ("bash", "pwsh")
"""The tools that run a command."""

_TAIL_CHARS = 2_000
_MARKS = {re.compile(pattern): state for pattern, state in ENDINGS.items()}
_ANY_MARK = re.compile("|".join(pattern.replace("?P<job>", "") for pattern in ENDINGS))
_GRAVEST_FIRST = ("background", "timed out", "killed", "failed", "unknown", "ok")

MAX_CALLS = 200
_OUTPUT_CHARS = 4_000
_TELLING_ARGUMENTS = ("command", "file_path", "pattern", "query", "url", "path", "description", "task", "name")
"""The arguments that say most about a call, the best first."""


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


def subject_of(call: ToolCall) -> str:
    """Return what a call is about: its command, its file or the like, or else all of its arguments."""
    arguments = call.arguments
    telling = (str(arguments[key]) for key in _TELLING_ARGUMENTS if arguments.get(key))
    return next(telling, None) or call.text.removeprefix(call.name).strip()


class AnsweredCall(NamedTuple):
    """A tool call with its result."""

    call: ToolCall
    result_seq: int
    after: int
    """The seq of the latest start of a turn, or message of the user's, before it."""
    ending: Ending
    """The latest word on how it ended. Only that of a command has an `output`."""
    start: str
    """The start of the result."""
    length: int
    """That of the whole result."""


class Outline:
    """A fold of the latest tool calls. A command that went on as a job gets that job's ending when it is logged."""

    TYPES: ClassVar[frozenset[str]] = types_of(ToolResult, UserMessage, TurnBegan, JobChanged, Reopened)

    def __init__(self) -> None:
        self.calls: deque[AnsweredCall] = deque(maxlen=MAX_CALLS)
        """In the order of their results."""
        self._job_of_call: dict[str, JobChanged] = {}
        self._after = 0
        self._in_background: set[str] = set()

    def add(self, item: Item) -> None:
        """Take in the next item."""
        match item:
            case ToolResult(call=ToolCall() as call, replaces=None):
                output = item.output
                ending = self._ending_of(call, item)
                self.calls.append(
                    AnsweredCall(call, item.seq, self._after, ending, output[:_OUTPUT_CHARS], len(output))
                )
            case TurnBegan() | UserMessage(author="user"):
                self._after = item.seq
            case JobChanged() if item.status and item.id in self._in_background:
                self._end_job(item.id, ending_of_job(item))
            case JobChanged():
                self._job_of_call[item.call_id] = item
                if len(self._job_of_call) > MAX_CALLS:
                    del self._job_of_call[next(iter(self._job_of_call))]
            case Reopened():  # the jobs belonged to another process or session, whose end this log never sees
                for job in list(self._in_background):
                    self._end_job(job, Ending("unknown"))

    def _ending_of(self, call: ToolCall, result: ToolResult) -> Ending:
        if call.name not in SHELLS:
            code = result.error_code
            return Ending(ERROR_CODES.get(code, "failed"), code or "tool error") if result.failed else Ending("ok")
        job = self._job_of_call.pop(call.id, None)
        ending = ending_of(result, job)
        if ending.state == "background":
            if job and job.status:  # it was over before its result was logged
                return ending_of_job(job)
            self._in_background.add(ending.job)
        return ending

    def _end_job(self, job: str, ending: Ending) -> None:
        self._in_background.remove(job)
        for index, each in enumerate(list(self.calls)):
            if each.ending.job == job:
                self.calls[index] = each._replace(ending=ending)
