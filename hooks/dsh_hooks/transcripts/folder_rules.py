"""The rules of subfolders (AGENTS.md), which DSH adds when a file there is touched and leaves out of a new window."""

import re
from typing import NamedTuple

from dsh_hooks.transcripts.items import tables, typed
from dsh_hooks.transcripts.messages import UserMessage
from dsh_hooks.transcripts.text import blocks_text

_ALWAYS_IN_VIEW = (".", "user-global", "agents-global")
"""DSH's scopes for the project's root and for the user's own rules."""
_GIVEN = ("Additional instructions from", "Updated instructions from")
_HEADINGS = "|".join((*_GIVEN, "Instructions from", "Instructions removed"))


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
