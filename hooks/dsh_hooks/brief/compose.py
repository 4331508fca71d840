"""The brief: what the model needs in order to go on, put together with no model call."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from dsh_hooks.archive.homes import StoredSession
from dsh_hooks.brief import texts
from dsh_hooks.brief.activity import Item
from dsh_hooks.brief.digest import Digest, Said
from dsh_hooks.brief.fitting import Listing, Part, Passage, Series, fit
from dsh_hooks.formatting import quote, spell_call, unused_mark
from dsh_hooks.history.texts import WARNING
from dsh_hooks.notes import Note, Notebook, Pages, Quote
from dsh_hooks.notes.handoffs import Mention, Received, chain_of, verify
from dsh_realms import Language, Refusal, Settings, Text

RUNNING_ROOM_FACTOR = 4
"""The running turn's request may take this many times `briefMaxChars`, on top of the rest."""

TOOLS = ("history_read", "history_search", "notes")
"""The tools that a brief names."""

_WINDOWS_SHOWN = _SESSIONS_SHOWN = 5
_TAGS_SHOWN = 30


@dataclass
class Brief:
    """All that one brief is made from."""

    session_id: str
    digest: Digest
    pages: Pages
    received: Mapping[Mention, Received]
    language: Language
    tool_prefix: str
    lacks: Container[str] = ()
    """The tools that the session does not have."""
    in_view: Container[int] = field(default_factory=set)
    """The seqs that the reader still sees, and need not be told."""
    closing_at: int | None = None
    """The last seq of a window that this very brief is about to replace."""
    for_successor: bool = False
    """The reader is another session, so every call names this one."""

    def render(self, room: int, running_room: int) -> str:
        """Write the brief in `room` characters, and the running turn's request in `running_room` more."""
        first = self.digest.first
        activity = self.digest.activity
        opening = [] if first is None or first.turn == "running" else self._passages(first)
        running = [each for said in self.digest.running for each in self._passages(said)]
        earlier = [(said.seq, each) for said in self.digest.earlier for each in self._passages(said)]
        goal, checkpoint = self._inherited_goal(), self._checkpoint()
        listings = [
            (0.5, self._tags()),
            (2, self._listing(texts.TODOS, texts.TODO, activity.todos)),
            (1.5, self._listing(texts.FILES, texts.FILE, list(reversed(activity.files.values())))),
            (1.5, self._listing(texts.COMMANDS, None, list(reversed(activity.commands)))),
            (1, self._chain()),
        ]
        passages = [*goal, *opening, *(each for _, each in earlier), *checkpoint, *running]
        quoted = [each.label + each.text for each in passages] + [line for _, each in listings for line in each.lines]
        mark = unused_mark(quoted)
        head = self._say(texts.HANDED_OVER if self.for_successor else texts.OPENING, mark=mark) + "\n"
        foot, end = f"{mark} {self._windows()}\n", f"{mark} {self._say(texts.END)}"
        if self.pages.warnings:
            foot += f"{mark} {self._say(WARNING, text=' '.join(self.pages.warnings[0][:200].split()))}\n"
        parts: list[tuple[float, Part]] = [
            *((8, each) for each in [*goal, *opening]),
            (1, self._earlier(earlier)),
            *((10, each) for each in checkpoint),
            *listings,
        ]
        body = fit(parts, room - len(head + foot + end), mark)
        request = Series(running, lambda count: self._left_out(count, self.digest.running[0].seq, None))
        return "".join([head, *body, foot, request.render(running_room, mark), end])

    @property
    def goal(self) -> Quote | None:
        """The request that began the task, in this session or at the start of its chain."""
        if (first := self.digest.first) is None:
            return None
        inherited = (self.received[each].handoff.goal for each in first.mentions if each in self.received)
        return next(filter(None, inherited), Quote(self.session_id, first.seq, first.text, first.length))

    @property
    def checkpoint(self) -> Note | None:
        """The latest of its own, or else the one that it was handed."""
        if own := self.pages.latest_checkpoint():
            return own[1]
        return next((each.note for each in reversed(list(self.received.values()))), None)

    def _inherited_goal(self) -> list[Passage]:
        goal, first = self.goal, self.digest.first
        if goal is None or first is None or goal.session_id == self.session_id or first.seq in self.in_view:
            return []
        label = self._say(texts.GOAL, id=quote(goal.session_id), seq=goal.seq)
        return [self._quoting(label, goal)]

    def _passages(self, said: Said) -> list[Passage]:
        """A handoff's prompt stands for its task alone, which is why briefs do not nest."""
        if said.seq in self.in_view:
            return []
        state = self._say(
            texts.RUNNING_THEN if self.for_successor and said.turn == "running" else texts.TURN[said.turn]
        )
        who = texts.RELAYED if said.relayed_by else texts.FIRST if said is self.digest.first else texts.MESSAGE
        label = f"{self._say(who, seq=said.seq, kind=said.relayed_by)}{state}"
        if not said.mentions or any(each not in self.received for each in said.mentions):
            return [self._quoting(label, Quote(self.session_id, said.seq, said.text, said.length))]
        pieces = [(label, said.own_words)] if said.own_words else []
        for handed in map(self.received.__getitem__, said.mentions):
            pieces.append(
                (self._say(texts.TASK, id=quote(handed.session_id), seq=said.seq) + state, handed.handoff.task)
            )
        call = self._read(from_seq=said.seq, to_seq=said.seq)
        return [Passage(name, text, len(text), lambda _: self._say(texts.CUT, call=call)) for name, text in pieces]

    def _quoting(self, label: str, source: Quote) -> Passage:
        def rest(offset: int) -> str:
            call = self._read(source.session_id, from_seq=source.seq, to_seq=source.seq, offset=offset)
            return self._say(texts.CUT, call=call)

        return Passage(label, source.text, source.length, rest)

    def _earlier(self, earlier: list[tuple[int, Passage]]) -> Series:
        digest = self.digest
        missing = digest.earlier_count - len(digest.earlier)

        def rest(count: int) -> str:
            start = digest.first.seq + 1 if missing and digest.first else earlier[0][0]
            return self._left_out(count + missing, start, earlier[count - 1][0] if count else None)

        return Series([each for _, each in earlier], rest, missing)

    def _left_out(self, count: int, first: int, last: int | None) -> str:
        return self._say(texts.MESSAGES_LEFT_OUT, count=count, call=self._read(from_seq=first, to_seq=last))

    def _checkpoint(self) -> list[Passage]:
        if (note := self.checkpoint) is None:
            return []
        if own := self.pages.latest_checkpoint():
            seen = note.seq in self.in_view
            label = self._say(texts.USERS_CHECKPOINT if note.source == "user" else texts.CHECKPOINT, number=own[0])
            call = self._notes(tag=f"#{own[0]}")
        else:
            giver = list(self.received.values())[-1].session_id
            seen = self.digest.first is not None and self.digest.first.seq in self.in_view
            label, call = self._say(texts.HANDED_CHECKPOINT, id=quote(giver)), self._notes(giver, tag="handoff")
        return [] if seen else [Passage(label, note.text, len(note.text), lambda _: self._say(texts.CUT, call=call))]

    def _tags(self) -> Listing:
        latest = self.checkpoint
        others = [note for note in reversed(self.pages.notes) if note.is_checkpoint and note is not latest]
        tags = list(dict.fromkeys(note.tag or self._say(texts.UNTAGGED) for note in others))
        lines = [f"- {tag}" for tag in tags[:_TAGS_SHOWN]] + (["- …"] if len(tags) > _TAGS_SHOWN else [])
        return Listing(self._say(texts.TAGS, count=len(others), call=self._notes()), lines, lambda _: "…")

    def _listing(self, label: Text, line: Text | None, items: list[Item]) -> Listing:
        def spell(item: Item) -> str:
            return self._say(line or (texts.FAILED if item.state else texts.SUCCEEDED), **item._asdict())

        def rest(shown: int) -> str:
            call = self._read(from_seq=items[-1].seq, to_seq=items[shown].seq)
            if label is texts.TODOS:  # the list is in the call just before its own event
                call = self._read(to_seq=items[0].seq, limit=1)
            return self._say(texts.LINES_LEFT_OUT, count=len(items) - shown, call=call)

        return Listing(self._say(label), [spell(item) for item in items], rest)

    def _chain(self) -> Listing:
        chain = chain_of(self.received.values())
        lines = [f"- {each}" for each in reversed(chain[-_SESSIONS_SHOWN:])]
        return Listing(self._say(texts.CHAIN, count=len(chain)), lines, lambda _: "…")

    def _windows(self) -> str:
        spans = [(each.first_seq, each.last_seq) for each in self.digest.windows]
        if self.closing_at is not None:
            spans.append((self.digest.window_start, self.closing_at))
        shown = [f"#{number} {first}–{last}" for number, (first, last) in enumerate(spans, 1)][-_WINDOWS_SHOWN:]
        search = self.call("history_search", query="…")
        read = self._read(from_seq=spans[-1][0] if spans else 0)
        return self._say(texts.WINDOWS, windows=", ".join(shown) or "–", search=search, read=read)

    def _read(self, session_id: str | None = None, **arguments: object) -> str:
        return self.call("history_read", session_id, **arguments)

    def _notes(self, session_id: str | None = None, tag: str | None = None) -> str:
        return self.call("notes", session_id, action="read", tag=tag)

    def call(self, tool: str, session_id: str | None = None, **arguments: object) -> str:
        """Spell a call of one of our tools, or say that the session has no such tool."""
        if tool in self.lacks:
            return self._say(texts.NO_TOOL)
        named = session_id or self.session_id
        is_own = named == self.session_id and not self.for_successor
        return spell_call(self.tool_prefix + tool, **arguments, session_id=None if is_own else named)

    def _say(self, template: Text, /, **values: object) -> str:
        return template(self.language, **values)


def gather(
    stored: StoredSession, digest: Digest, notebook: Notebook, settings: Settings, lacks: Container[str] = ()
) -> Brief:
    """Read the notes and handoffs for a brief. Notes that cannot be read must not cost the model its task too."""
    try:
        pages, received = notebook.read_with_inherited(stored), verify(digest.mentions, notebook)
    except (Refusal, OSError) as error:
        pages, received = Pages([], [str(error)]), {}
    return Brief(stored.id, digest, pages, received, settings.language, settings.tool_prefix, lacks)
