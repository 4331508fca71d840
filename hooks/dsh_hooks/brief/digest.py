"""All that a brief takes from a transcript, folded in one pass as it grows. Its size does not grow with the log."""

import re
from collections import deque
from typing import ClassVar

from dsh_hooks.brief.dialogue.conversation import Conversation
from dsh_hooks.brief.work.activity import Activity
from dsh_hooks.transcripts import (
    AssistantMessage,
    CompactionEnded,
    Item,
    Reopened,
    ToolCall,
    ToolResult,
    TurnEnded,
    UserMessage,
    WindowLog,
    types_of,
)

_MAX_STARTED = 200
_ID = re.compile(r"[\w-]+")
_SCHEDULE_ID = re.compile(r"schedule-[\w-]+")


class Digest:
    """A fold of what was said, what was done, and where each window began."""

    TYPES: ClassVar[frozenset[str]] = Activity.TYPES | Conversation.TYPES | types_of(CompactionEnded)

    def __init__(self) -> None:
        self.conversation = Conversation()
        self.activity = Activity()
        self.window_log = WindowLog()
        """It is given no replies, so it knows where each window began and the last threshold, but no sizes."""
        self._started_for: dict[str, int] = {}
        """The seq of the request for which each subagent, job or goal was left running, by its id."""
        self._scheduled_for: dict[str, int] = {}
        """The seq of the request for which each schedule was made, by its id. The log does not show which remain."""
        self._reported: deque[tuple[int, int]] = deque(maxlen=_MAX_STARTED)
        """The seq of each wake-up by a subagent, job, goal or schedule, with the seq of the request behind it."""

    def add(self, item: Item) -> None:
        """Take in the next item."""
        if type(item) is ToolCall:  # it comes again with its result
            return
        self.conversation.add(item)
        if type(item) is AssistantMessage:  # these two are most of a log, and are spared the other cases
            return
        self.activity.add(item)
        match item:
            case ToolResult(name="schedule_create"):
                self._note_schedule(item)
            case CompactionEnded() | UserMessage(author="hooks"):
                self.window_log.add(item)
            case TurnEnded():
                self._note_running_work()
            case UserMessage(author="wake-up"):
                self._note_report(item)
            case Reopened():  # a new process numbers its jobs afresh
                self._started_for = {id: self._started_for[id] for id in self._running() & self._started_for.keys()}

    def open_requests(self) -> set[int]:
        """Return the seqs of the requests whose work still runs, or has woken the session since the latest request."""
        reported = {request for seq, request in self._reported if seq >= self.conversation.in_hand_from}
        return reported | self.waiting_requests()

    def waiting_requests(self) -> set[int]:
        """Return the seqs of the requests whose subagents, jobs or goal still run."""
        return {self._started_for[id] for id in self._running() & self._started_for.keys()}

    def _running(self) -> set[str]:
        activity = self.activity
        subagents = (id for id, subagent in activity.subagents.items() if subagent.state == "running")
        return {
            *subagents,
            *activity.jobs,
            *([activity.goal.id] if activity.goal and activity.goal.phase == "active" else []),
        }

    def _note_running_work(self) -> None:
        if self.conversation.in_hand:
            for id in self._running():
                self._started_for.setdefault(id, self.conversation.in_hand[0].seq)
        for id in list(self._started_for)[:-_MAX_STARTED]:
            del self._started_for[id]

    def _note_schedule(self, result: ToolResult) -> None:
        if self.conversation.in_hand and (id := _SCHEDULE_ID.search(result.output)):
            self._scheduled_for[id[0]] = self.conversation.in_hand[0].seq
        for old in list(self._scheduled_for)[:-_MAX_STARTED]:
            del self._scheduled_for[old]

    def _note_report(self, wake_up: UserMessage) -> None:
        """Find whose work woke the session. DSH names a subagent or a goal beside the text, and the others in it."""
        named = {*map(str, wake_up.details.values()), *_ID.findall(wake_up.text[:200])}
        self._reported += [(wake_up.seq, self._scheduled_for[id]) for id in named & self._scheduled_for.keys()]
        for id in named & self._started_for.keys():
            self._reported.append((wake_up.seq, self._started_for[id]))
            if id not in self._running():
                del self._started_for[id]
