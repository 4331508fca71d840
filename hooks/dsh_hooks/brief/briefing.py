"""The `Briefing` event, on which hooks and the built-in contributors add their parts to a brief."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from dsh_hooks.archive import StoredSession
from dsh_hooks.brief import texts
from dsh_hooks.brief.digest import Digest
from dsh_hooks.brief.parts import Listing, Part, Passage
from dsh_hooks.brief.ranking import Priority
from dsh_hooks.formatting import local_time, quote, spell_call
from dsh_hooks.notebook import Mention, Pages, Received
from dsh_realms import Language, Middleware, Session, Text


class Brief(Struct, frozen=True):
    """The parts of a brief in their order, before the room is shared out among them."""

    language: Language
    parts: tuple[Part, ...] = ()

    def add(self, name: str, text: str, *, priority: int = Priority.HIGH) -> Self:
        """Add a text, labelled as a hook's. If room is short it is cut at its end, and a blank one is not added."""
        if not text.strip():
            return self
        label = texts.FROM_A_HOOK(self.language, name=quote(name))
        return self.add_parts([Passage(name, label, text, lambda _: texts.CUT(self.language), priority, priority)])

    def add_parts(self, parts: Iterable[Part]) -> Self:
        """Add parts that bring their own labels, such as those of `Briefing.passage` and `Briefing.listing`."""
        return replace(self, parts=(*self.parts, *parts))

    def without(self, name: str) -> Self:
        """Take out the parts of that name."""
        return replace(self, parts=tuple(part for part in self.parts if part.name != name))


class Briefing(Middleware[Brief], frozen=True, kw_only=True):
    """A brief is being put together: for a new window, for a handoff, or for a person who wants to see it."""

    name = "brief/compose"
    result = Brief

    session: Session
    stored: StoredSession | None
    """The session's transcript, or None if it cannot be read."""
    digest: Digest
    """What the transcript holds. This copy does not change."""
    pages: Pages
    received: Mapping[Mention, Received]
    """The handoffs that the session was given."""
    language: Language
    tool_prefix: str
    tools: Container[str]
    """Which of `history_read`, `history_search` and `notes` the session has."""
    now: int = 0
    """Epoch milliseconds."""
    in_view: Container[int] = frozenset()
    """The seqs that the model still sees, so that the brief need not repeat them."""
    replaces_window: bool = False
    """Whether the present window is about to be replaced by this brief."""
    for_successor: bool = False
    """Whether another session will read it, in a handoff."""

    @property
    def workspace(self) -> Path:
        """The folder in which the session began."""
        return Path((self.stored.header.cwd if self.stored else self.session.cwd) or "")

    @property
    def folder(self) -> Path:
        """The session's present working folder."""
        return self.workspace / self.digest.activity.folder

    def say(self, text: Text, /, **values: object) -> str:
        """Fill in a text in the session's language."""
        return text(self.language, **values)

    def day(self, time: int) -> str:
        """Spell the local date and weekday of a time in epoch milliseconds. It is empty if the time is not known."""
        date, weekday = local_time(time, "%Y-%m-%d %w").split()
        return self.say(texts.DAY, date=date, weekday=self.say(texts.WEEKDAYS).split()[int(weekday)]) if time else ""

    def call(self, tool: str, session_id: str | None = None, **arguments: object) -> str:
        """Spell a call of one of our tools, named without the prefix. It is empty if the session lacks the tool."""
        if tool not in self.tools:
            return ""
        named = session_id or self.session_id
        is_own = named == self.session_id and not self.for_successor
        return spell_call(self.tool_prefix + tool, **arguments, session_id=None if is_own else named)

    def read_call(self, seq: int, offset: int = 0, session_id: str | None = None) -> str:
        """Spell the call that reads one event's text from `offset` on. It is empty if the session lacks the tool."""
        return self.call("history_read", session_id, from_seq=seq, to_seq=seq, offset=offset or None)

    def notice(self, text: Text, call: str, /, **values: object) -> str:
        """Say that something is left out, and name the call that gets it if there is one."""
        said = self.say(text, **values)
        return self.say(texts.WITH_CALL, notice=said, call=call) if call else said

    def passage(
        self,
        name: str,
        label: str,
        text: str,
        *,
        source: int | str = "",
        priority: int = Priority.NORMAL,
        rest_priority: int = Priority.LOW,
        length: int = 0,
        whole: bool = False,
    ) -> Passage:
        """Make a `Passage`. `source` is the seq of the event whose text it is, or else a call that gets the text."""

        def notice(kept: int) -> str:
            call = source if isinstance(source, str) else self.read_call(source, kept)
            return self.notice(texts.CUT if kept else texts.TOO_LONG, call)

        return Passage(name, label, text, notice, priority, rest_priority, length, whole)

    def listing(
        self,
        name: str,
        label: str,
        entries: Sequence[str],
        *,
        source: str = "",
        priority: int = Priority.NORMAL,
        rest_priority: int = Priority.LOW,
        first: int = 5,
    ) -> Listing:
        """Make a `Listing`. `source` is a call that gets the entries which are left out."""
        notice = partial(self.notice, texts.MORE, source)
        return Listing(name, label, entries, lambda count: notice(count=count), priority, rest_priority, first)


Contributor = Callable[[Briefing], Iterable[Part]]
"""A built-in source of parts. It runs in a thread, so it may block."""
