"""The reminders that a session has set. DSH keeps them outside the log, so they are read from its tools' results."""

from typing import NamedTuple

from dsh_hooks.transcripts.items import Data, tables, typed
from dsh_hooks.transcripts.messages import ToolResult, UserMessage
from dsh_hooks.transcripts.text import decoded

MAX_SCHEDULES = 100
_FIRE_ONCE = ("after", "at")
_RULE = ("everySeconds", "expression", "weekdays", "time", "timeZone")


class Schedule(NamedTuple):
    """A reminder as DSH last described it."""

    title: str
    prompt: str
    timing: Data
    """Its kind with its rule, or with its time if it fires once, in DSH's words."""


class Schedules:
    """The reminders that the log shows as active. It does not show one that the user deleted in the web UI."""

    def __init__(self) -> None:
        self.active: dict[str, Schedule] = {}
        """By id, the oldest first."""

    def take_result(self, result: ToolResult) -> None:
        """Take in a result of one of the `schedule_` tools. It describes one reminder, or all that are active."""
        told = decoded(result.output)
        if isinstance(told, list):
            self.active.clear()
        for each in tables(told if isinstance(told, list) else [told]):
            id, kind = typed(each, "id", str), typed(each, "kind", str)
            if kind:
                timing = {key: each[key] for key in (("scheduledAt",) if kind in _FIRE_ONCE else _RULE) if key in each}
                self.active[id] = Schedule(
                    typed(each, "title", str), typed(each, "prompt", str), {"kind": kind} | timing
                )
            elif each.get("deleted") or each.get("code") in ("schedule_not_found", "schedule_ended"):
                self.active.pop(id, None)
        self.active = dict(list(self.active.items())[-MAX_SCHEDULES:])

    def take_reminder(self, reminder: UserMessage) -> None:
        """Take in a reminder that was delivered. One that fires once is then over."""
        for id, each in list(self.active.items()):
            if each.timing["kind"] in _FIRE_ONCE and f'\nschedule_id_json: "{id}"' in reminder.text:
                del self.active[id]
