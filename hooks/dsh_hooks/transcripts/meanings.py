"""What each type of event, source of a message and ending of a command in DSH's log means to us.

The lists are complete for DSH 0.2.1. A test fails when a real session logs something that they lack. At run time an
unknown event is passed over, an unknown source is mere context, and a command with an unknown ending is never "ok".
"""

from typing import Literal

from dsh_base import ORIGIN
from dsh_hooks.transcripts import items, messages

_PASSED_OVER = """
    agent-preset/selected agent/inbox/spliced approval/asked approval/decided approval/policy assistant/attempt
    assistant/chunk command/done command/run compaction/prune deliverables/presented feedback/message-delete
    feedback/message-put feedback/record hook/invoked hook/result image/offload llm/retry llm/retry-started
    model/selection permission/preset plan/mode sandbox/mode schedule/change session-log-deepseek/delivery-accepted
    session/title-llm-request step/end step/start subagent/model-selection-policy team/member team/message/delivered
    team/message/queued team/task tool-workflow/agent-end tool-workflow/agent-start tool-workflow/run-end
    tool-workflow/run-start tool/ptc-dispatch-start web/deepseek-search-llm-request workspace/changes
"""
"""Settings, bookkeeping, and copies of text that stands in another event."""

EVENTS: dict[str, type[items.Item] | None] = {
    "system/message": messages.SystemMessage,
    "developer/message": messages.SystemMessage,
    "user/message": messages.UserMessage,
    "assistant/message": messages.AssistantMessage,
    "tool/call": messages.ToolCall,
    "tool/result": messages.ToolResult,
    "tool/ptc-dispatch": messages.NestedResult,
    "compaction/summary": messages.Summary,
    "compaction/start": items.CompactionBegan,
    "compaction/end": items.CompactionEnded,
    "turn/start": items.TurnBegan,
    "turn/end": items.TurnEnded,
    "request/header": items.RequestHeader,
    "request/context": items.RequestContext,
    "session/title": items.Titled,
    "session/end-seed": items.Reopened,
    "todo/write": items.TodoList,
    "working-directory/change": items.FolderChanged,
    "goal/change": items.GoalChanged,
    "job/registered": items.JobChanged,
    "job/settled": items.JobChanged,
    "subagent/catalog": items.SubagentStarted,
    "subagent/descriptor": items.Delegated,
    **dict.fromkeys(_PASSED_OVER.split()),
}
"""The item that each type of event becomes, or None if we pass over it."""

_SENDERS: dict[messages.Author, str] = {
    # A person. DSH also gives the source "user" to a subagent's prompt, whose author we call "parent".
    "user": "user user-question-reply",
    # These can start or continue a turn while the user says nothing.
    "wake-up": """
        goal schedule tool-jobs subagent-settled subagent-report agent-message coordinator team-message webhook
    """,
    # Context that DSH puts back by itself after a compaction.
    "standing": "runtime-context agent-instructions skill-catalog @deepseek-ai/dsh-system-prompt",
    # Context that DSH gives once.
    "context": """
        skill-invocation session-reference model-selection plan-mode time-context tmux-context user-approval
        repeat-tool-reminder tool-cordis cordis-host-runner tool-goal tool-registry working-directory ptc-mode
        hooks-codex hooks-claude-code
    """,
    # The message that holds a compaction's summary.
    "summary": "compact-checkpoint compact",
    # What our hooks, or the user's own, added.
    "hooks": ORIGIN,
}
SOURCES = {source: author for author, sources in _SENDERS.items() for source in sources.split()}
"""The author of a message in the user's role, by its source."""

State = Literal["ok", "failed", "timed out", "killed", "background", "unknown"]
"""How a command ended, as far as the log shows."""

ENDINGS: dict[str, State] = {
    r"\[Command finished with exit code 0\]": "ok",
    r"\[(?:Command finished with exit code|exit code:) -?\d+\]": "failed",
    r"\[(?:timed out after \d+ms|Command timed out or OOM)\]": "timed out",
    r"\[(?:(?:shell )?killed by signal|stopped): .*\]": "killed",
    r"\[shell exited: code -?[1-9]\d*\]": "failed",
    r"\[shell exited(?:: code 0)?\]": "unknown",
    r"\[sandbox: .*\]": "unknown",
    r"\[still running after \d+ms; moved to background job (?P<job>\S+)\]": "background",
    r"started background job (?P<job>\S+)": "background",
}
"""The lines with which DSH's shell tools end a result, as patterns. The first that matches a line holds."""

ERROR_CODES: dict[str, State] = {"TOOL_OUTCOME_UNKNOWN": "unknown", "ABORTED": "killed", "TOOL_TIMEOUT": "timed out"}
"""The errors with which DSH closes a call that it lost, stopped or gave up on. Any other error counts as "failed"."""

AFTER_ENDINGS = ("The command keeps running in the background.", "The persistent ", "(Omitted ")
"""The starts of the lines that DSH can put after an ending: advice, and where it saved a long result."""


def types_of(*kinds: type[items.Item]) -> frozenset[str]:
    """Return the types of event to read in order to get these kinds of item, and their subclasses, whole."""
    needed = {*kinds}
    if messages.UserMessage in kinds:
        needed.add(items.Delegated)
    if messages.ToolResult in kinds:
        needed.add(messages.ToolCall)
    return frozenset(name for name, kind in EVENTS.items() if kind and issubclass(kind, tuple(needed)))
