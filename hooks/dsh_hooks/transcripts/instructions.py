"""The standing instructions that a new window would lose: the session's reminders, and the rules of subfolders.

DSH keeps reminders outside the log, so they are read from its tools' results. It adds a subfolder's AGENTS.md when a
file there is touched, and leaves it out of a new window.
"""

import re
from typing import NamedTuple

from dsh_hooks.transcripts.items import Data, tables, typed
from dsh_hooks.transcripts.messages import ToolResult, UserMessage, blocks_text, decoded

MAX_SCHEDULES = 100
_FIRE_ONCE = ("after", "at")
_RULE = ("everySeconds", "expression", "weekdays", "time", "timeZone")

_ALWAYS_IN_VIEW = (".", "user-global", "agents-global")
"""DSH's scopes for the project's root and for the user's own rules."""
_GIVEN = ("Additional instructions from", "Updated instructions from")
_HEADINGS = "|".join((*_GIVEN, "Instructions from", "Instructions removed"))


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


class FolderRules(NamedTuple):
    """One file of rules, as DSH gave it to the model."""

    seq: int
    time: int
    text: str


def folder_rules_in(message: UserMessage) -> dict[str, FolderRules | None]:
    """Return the files that a message of DSH's `agent-instructions` tells of, by their path from the project's root.

    None stands for a file that was removed, and for one that DSH itself puts into every window.
    """
    scopes = {typed(each, "path", str): typed(each, "scope", str) for each in tables(message.details.get("changes"))}
    found: dict[str, FolderRules | None] = dict.fromkeys(scopes)
    heading = re.compile(rf"^({_HEADINGS}): ({'|'.join(map(re.escape, scopes))})\n\n", re.MULTILINE)
    for block in tables(message.content):
        _, *pieces = heading.split(blocks_text([block]).removesuffix("</system-reminder>"))
        for kind, path, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if kind in _GIVEN and scopes.get(path, ".").partition("\0")[0] not in _ALWAYS_IN_VIEW:
                rules = text.partition("\n\n")[2].strip()  # the first paragraph is DSH's
                found[path] = FolderRules(message.seq, message.time, rules)
    return found
