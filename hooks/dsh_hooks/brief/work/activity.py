"""The work that a session has in hand, folded out of its log. Its size does not grow with the log."""

from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, TypeVar

from dsh_hooks.transcripts import (
    SHELLS,
    FileText,
    FolderChanged,
    FolderRules,
    GoalChanged,
    Item,
    JobChanged,
    Outline,
    Reopened,
    Schedules,
    SubagentStarted,
    TodoList,
    ToolCall,
    ToolResult,
    TurnBegan,
    UserMessage,
    file_of,
    folder_rules_in,
    types_of,
)

MAX_CHANGED_FILES = 200
MAX_FILES = 16
MAX_FOLDER_RULES = 10
MAX_SKILLS = 10
MAX_JOBS = 100
MAX_SUBAGENTS = 100

V = TypeVar("V")


class Loaded(NamedTuple):
    """Instructions that were put before the model: a skill, or a plan that the user approved."""

    seq: int
    text: str
    result_seq: int
    """While the model sees this event, it sees the instructions."""
    by_tool: bool = True
    """False for a skill that the user invoked, which the model may not be allowed to load."""


@dataclass
class Subagent:
    """A session that this one started. Its state is "unknown" in a workflow, and after DSH has restarted."""

    seq: int
    label: str
    state: Literal["running", "ended", "unknown"] = "unknown"


class Activity:
    """A fold of calls, files, jobs, subagents, schedules, to-dos, skills, folder rules, the plan and the goal.

    Each dictionary has its least recent entry first. A path is absolute, or relative to the session's first folder.
    """

    TYPES: ClassVar[frozenset[str]] = types_of(
        ToolResult, UserMessage, TodoList, TurnBegan, Reopened, FolderChanged, GoalChanged, JobChanged, SubagentStarted
    )

    def __init__(self) -> None:
        self.first_command_at: int | None = None
        """When the first command or subagent began, in epoch milliseconds."""
        self.turn_began = 0
        """The seq at which the latest turn began."""
        self.inherited = 0
        """A fork's events below this seq are its parent's."""
        self.reopened = 0
        """The seq at which a process last took the session up. DSH has forgotten which files were read before it."""
        self.folder = ""
        """The working folder, once it has been changed."""
        self.changed: dict[str, int] = {}
        """The files that DSH's edit tools changed, each with the seq of the latest such result."""
        self.files: dict[str, FileText] = {}
        """The files that were read or changed last, each with what the model knows of its text."""
        self.outline = Outline()
        self.schedules = Schedules()
        self.folder_rules: dict[str, FolderRules] = {}
        """By the path of their file from the project's root."""
        self.jobs: dict[str, JobChanged] = {}
        """The jobs that are running, by id."""
        self.subagents: dict[str, Subagent] = {}
        self.todos: TodoList | None = None
        self.skills: dict[str, Loaded] = {}
        self.plan: Loaded | None = None
        self.goal: GoalChanged | None = None
        self.with_attachments: list[UserMessage] = []
        """The messages of the latest request that came with an image or a file."""
        self._is_new_turn = False

    def add(self, item: Item) -> None:
        """Take in the next item."""
        self.outline.add(item)
        match item:
            case ToolResult(call=ToolCall() as call, replaces=None):
                self._take_result(call, item)
            case JobChanged():
                self._take_job(item)
            case UserMessage():
                self._take_message(item)
            case TurnBegan():
                self.todos = None
                self.turn_began = item.seq
                self._is_new_turn = True
            case TodoList():
                self.todos = item
            case FolderChanged():
                self.folder = item.path
            case GoalChanged():
                self.goal = item if item.objective and item.phase != "complete" else None
            case SubagentStarted():
                self._note_start(item.time)
                _remember(self.subagents, item.session_id, Subagent(item.seq, item.label), MAX_SUBAGENTS)
            case Reopened():
                self._lose_track(item)

    def _note_start(self, time: int) -> None:
        """Keep the earliest start. A command's job is logged before its result, but after it may have written files."""
        self.first_command_at = min(self.first_command_at or time, time)

    def _take_result(self, call: ToolCall, result: ToolResult) -> None:
        if call.name in SHELLS:
            self._note_start(call.time)
        elif file := file_of(result, self.folder):
            if file.changed:
                _remember(self.changed, file.path, result.seq, MAX_CHANGED_FILES)
            text = self.files.get(file.path) or FileText()
            text.add(result, file.arguments)
            _remember(self.files, file.path, text, MAX_FILES)
        elif not result.failed:
            self._take_success(call, result)

    def _take_success(self, call: ToolCall, result: ToolResult) -> None:
        match call.name:
            case "skill":
                skill = Loaded(result.seq, result.output, result.seq)
                _remember(self.skills, str(call.arguments.get("name")), skill, MAX_SKILLS)
            case "exit_plan_mode" if result.output.startswith("Plan approved"):
                self.plan = Loaded(call.seq, str(call.arguments.get("plan")), result.seq)
            case "schedule_create" | "schedule_update" | "schedule_delete" | "schedule_list":
                self.schedules.take_result(result)
            case "send_message":
                self._set_state(call.arguments.get("agent_id"), "running")
            case _ if self.subagents and result.output.startswith("started subagent "):
                subagent = self.subagents.get(result.output.split()[-1])
                if subagent and subagent.state == "unknown":
                    subagent.state = "running"

    def _take_job(self, job: JobChanged) -> None:
        self._note_start(job.time)
        if job.status:
            self.jobs.pop(job.id, None)
        else:
            _remember(self.jobs, job.id, job, MAX_JOBS)

    def _take_message(self, message: UserMessage) -> None:
        if message.source == "subagent-settled":
            self._set_state(message.details.get("senderSessionId"), "ended")
        elif message.source == "schedule":
            self.schedules.take_reminder(message)
        elif message.source == "agent-instructions":
            for path, rules in folder_rules_in(message).items():
                self.folder_rules.pop(path, None)
                if rules:
                    _remember(self.folder_rules, path, rules, MAX_FOLDER_RULES)
        elif message.source == "skill-invocation":
            skill = Loaded(message.seq, message.text, message.seq, by_tool=False)
            _remember(self.skills, str(message.details.get("name")), skill, MAX_SKILLS)
        elif message.author in ("user", "parent") and not message.replaces:
            if self._is_new_turn:
                self.with_attachments = []
                self._is_new_turn = False
            if message.attachments:
                self.with_attachments.append(message)

    def _set_state(self, session_id: object, state: Literal["running", "ended"]) -> None:
        if subagent := self.subagents.get(str(session_id)):
            subagent.state = state

    def _lose_track(self, reopened: Reopened) -> None:
        """Stop calling anything running. It belonged to another process or session, whose end this log never sees."""
        self.jobs.clear()
        self.reopened = reopened.seq
        for subagent in self.subagents.values():
            if subagent.state == "running":
                subagent.state = "unknown"
        if reopened.inherited:
            self.inherited = reopened.seq
            self.schedules = Schedules()  # they stay with the parent


def _remember(latest: dict[str, V], key: str, value: V, most: int) -> None:
    """Make an entry the most recent, and drop the least recent if there are too many."""
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > most:
        del latest[next(iter(latest))]
