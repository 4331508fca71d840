"""The marks round a handoff's prompt, by which a later session knows what it was handed and by whom."""

import re
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from dsh_base import MAX_ESCAPED_ID, escape_id, unescape_id
from dsh_hooks.notebook.note import Handoff, Note
from dsh_hooks.notebook.notebook import Notebook
from dsh_hooks.transcripts import Item, UserMessage, own_sections, types_of

CONTINUE_SECTION = "continue"
"""The kind of section in which a session that continues another is given its handoff."""

_OPENING = re.compile(rf"handoff ([0-9a-f]{{16}}) from ([A-Za-z0-9._~-]{{1,{MAX_ESCAPED_ID}}})\]")
_MOST_IN_A_MESSAGE = 20


class Mention(NamedTuple):
    """A handoff as a message names it. Anybody can type one, so it counts only once its note is found."""

    token: str
    session_id: str


class Mentions:
    """A fold of the handoffs that a session's messages quote."""

    TYPES: ClassVar[frozenset[str]] = types_of(UserMessage)

    def __init__(self) -> None:
        self.found: dict[Mention, None] = {}

    def add(self, item: Item) -> None:
        """Take in the next item. A tool's output or DSH's own context cannot hand a session anything."""
        if isinstance(item, UserMessage) and item.author in ("user", "parent", "wake-up"):
            self.found |= dict.fromkeys(split_handoffs(item.text)[0])
        elif isinstance(item, UserMessage):
            self.found |= dict.fromkeys(split_handoffs(continuing_prompt(item))[0])


class Received(NamedTuple):
    """A handoff whose note has been found in the session that made it."""

    session_id: str
    note: Note
    handoff: Handoff


def continuing_prompt(message: UserMessage) -> str:
    """Return the handoffs that we gave in a message because the user asked to continue, or an empty text."""
    return "\n".join(each.text for each in own_sections(message) if each.kind == CONTINUE_SECTION)


def enclose(prompt: str, token: str, session_id: str) -> str:
    """Put a handoff's prompt between the two lines that name its token."""
    return f"[handoff {token} from {escape_id(session_id)}]\n{prompt}\n[end of handoff {token}]"


def split_handoffs(text: str) -> tuple[tuple[Mention, ...], str]:
    """Separate the handoffs that a message quotes from its other words. A prompt that has lost its end is left in."""
    mentions: list[Mention] = []
    rest = []
    start = 0
    while len(mentions) < _MOST_IN_A_MESSAGE and (match := _OPENING.search(text, start)):
        mentions.append(Mention(match[1], unescape_id(match[2])))
        end = text.find(closing := f"end of handoff {match[1]}]", match.end())
        rest.append(text[start : match.end()] if end < 0 else text[start : match.start()].removesuffix("["))
        start = match.end() if end < 0 else end + len(closing)
    return tuple(dict.fromkeys(mentions)), "".join([*rest, text[start:]]).strip()


def verify(mentions: Iterable[Mention], notebook: Notebook) -> dict[Mention, Received]:
    """Find the note of each mention. One that has none is left out."""
    return {
        mention: Received(mention.session_id, note, note.handoff)
        for mention in mentions
        for note in notebook.read(mention.session_id).notes
        if note.handoff and note.handoff.token == mention.token
    }


def chain_of(received: Iterable[Received]) -> list[str]:
    """List every earlier session of the task, the earliest first."""
    return list(dict.fromkeys(each for one in received for each in (*one.handoff.chain, one.session_id)))
