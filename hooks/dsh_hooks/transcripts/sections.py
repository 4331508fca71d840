"""Names the sections that the built-in hooks add to a step, and finds them again in a log.

DSH refuses a log with a new type of event or a new field, so a section's name carries its figures, as in
`dsh-hooks/budget threshold=678464 band=2`. The prefix tells our sections from those of a user's hook.
"""

import re
from typing import NamedTuple

from dsh_base import ORIGIN
from dsh_hooks.transcripts.messages import UserMessage

_PREFIX = f"{ORIGIN}/"
_FIGURE = re.compile(r"(\w+)=([0-9]{1,15})\b")

# The first release logged bare names, and named the threshold only in the words of its budget line.
_OLD_START = re.compile(r"(⚠ )?\[(context|上下文|new window|新窗口|window|窗口)")
_OLD_THRESHOLD = re.compile(r"(?:compaction at|is full at|距|距窗口在) (\d{1,3}(?:,\d{3}){0,4})")


class OwnSection(NamedTuple):
    """A section that a built-in hook added."""

    kind: str
    """Such as "budget", "reminder", "brief", "new-window" or "window"."""
    text: str
    figures: dict[str, int]


def section_name(kind: str, **figures: int | None) -> str:
    """Return the name under which to add a section of this kind. Figures that are None are left out."""
    return " ".join([_PREFIX + kind, *(f"{key}={value}" for key, value in figures.items() if value is not None)])


def own_sections(message: UserMessage) -> list[OwnSection]:
    """Return the sections of a message that the built-in hooks added, in this release or an earlier one."""
    found = []
    for section in message.sections:
        if section.name.startswith(_PREFIX):
            kind, _, figures = section.name.removeprefix(_PREFIX).partition(" ")
            found.append(OwnSection(kind, section.text, {key: int(n) for key, n in _FIGURE.findall(figures)}))
        elif _OLD_START.match(section.text):
            named = section.name in ("budget", "reminder") and _OLD_THRESHOLD.search(section.text)
            old_figures = {"threshold": int(named[1].replace(",", ""))} if named else {}
            found.append(OwnSection(section.name, section.text, old_figures))
    return found


def recorded_threshold(message: UserMessage) -> int | None:
    """Return the compaction threshold that a message's budget line or reminder records, if it has one."""
    return next(filter(None, (section.figures.get("threshold") for section in own_sections(message))), None)
