"""Shows messages in a brief, in their order, each under a label that says who said it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.dialogue import texts
from dsh_hooks.brief.dialogue.pieces import TYPED, Piece, Utterance
from dsh_hooks.brief.dialogue.queue import Ranked, by_message
from dsh_hooks.brief.parts import Growth, Label
from dsh_hooks.formatting import excerpt, quote
from dsh_realms import Text

_QUESTION_CHARS = 300
_WORTH_A_NOTICE = 600
"""When only typed words are shown and fewer are missing, the label just says "in part". A notice costs two rules."""


@dataclass(frozen=True)
class Exchange:
    """A part made of messages. It grows by one piece at a time, in the order of `queue`."""

    name: str
    heading: str
    briefing: Briefing
    messages: Sequence[Utterance]
    queue: Sequence[Ranked]
    still_open: Container[int] = ()
    forgotten: int = 0
    _shown: dict[tuple[int, int], tuple[str, list[str]]] = field(default_factory=dict)
    """The day and the lines of a message with so many pieces, which sharing out the room asks for again and again."""

    def growth(self) -> list[Growth]:
        """Grow by the next piece in the queue."""
        return [Growth(each.rank, len(each.piece.text)) for each in self.queue]

    def lines(self, steps: int) -> Iterator[str]:
        """Yield the heading, the messages that have a piece among the first of the queue, and what was left out."""
        kept = by_message(self.queue[:steps])
        yield Label(self.heading)
        session_id, day, speaker = None, self._day_known, ""
        for index, pieces in kept.items():
            message = self.messages[index]
            if message.session_id != session_id:
                session_id = message.session_id
                yield Label(self._heading_of(session_id))
            if (index, len(pieces)) not in self._shown:
                lines = _show(self.briefing, message, pieces, self.still_open)
                self._shown[index, len(pieces)] = self.briefing.day(message.time), lines
            said_on, lines = self._shown[index, len(pieces)]
            if said_on and said_on != day:
                day = said_on
                yield Label(self.briefing.say(texts.ON_THE_DAY, day=day))
            yield from lines[1:] if message.speaker == speaker == "calls" else lines
            speaker = message.speaker
        if steps < len(self.queue) or self.forgotten:
            yield Label(self._left_out(kept))

    @cached_property
    def _day_known(self) -> str:
        """Today, which needs no label if the session began on it. Otherwise each part starts with a date."""
        first = next(iter(self.briefing.digest.conversation.messages), None)
        today = self.briefing.day(self.briefing.now)
        return today if first and self.briefing.day(first.time) == today else ""

    def _heading_of(self, session_id: str | None) -> str:
        """Say in which session the next messages were said. An id in each label would cost more than most messages."""
        if session_id:
            return self.briefing.say(texts.IN_SESSION, id=quote(session_id))
        return self.briefing.say(texts.IN_THAT_SESSION if self.briefing.for_successor else texts.IN_THIS_SESSION)

    @cached_property
    def _requests(self) -> list[int]:
        """The indices of the requests and replies that this part would show if it had the room."""
        return sorted({each.message for each in self.queue if self.messages[each.message].directs})

    def _left_out(self, shown: Container[int]) -> str:
        say = self.briefing.say
        absent = sum(index not in shown for index in self._requests)
        sentences = [say(texts.ROOM_WAS_SHORT)]
        if count := absent + self.forgotten:
            sentences.append(say(texts.NOT_SHOWN, count=count))
        if search := self.briefing.call("history_search", query="…", types="user"):
            first = self.messages[(self._requests or [self.queue[0].message])[0]]
            read = self.briefing.read_call(first.seq, session_id=first.session_id)
            sentences.append(say(texts.HOW_TO_FIND, search=search, read=read))
        return "".join(sentences)


def _show(
    briefing: Briefing, message: Utterance, pieces: Sequence[Piece], still_open: Container[int] = ()
) -> list[str]:
    """Return a message's label and some of its pieces, with a notice in each gap that is worth one."""
    lines: list[str] = []
    is_partial = False
    position = message.pieces[0].start if message.speaker == "handoff" else 0
    only_typed = all(piece.kind in TYPED for piece in pieces)
    for run in [*_unbroken_runs(pieces), Piece(message.length, "", "text")]:
        gap = run.start - position
        if gap and only_typed and _typed_between(message, position, run.start) < _WORTH_A_NOTICE:
            is_partial = True
        elif gap and message.speaker in ("model", "remark"):
            lines.append(Label(briefing.say(texts.GAP, count=gap)))
        elif gap:
            lines.append(Label(briefing.notice(texts.GAP, _read_on(briefing, message, position), count=gap)))
        words = run.text.lstrip("\r\n") if gap else run.text
        if words.strip():
            lines.append(words if run.end == message.length else words.rstrip())
        position = run.end
    is_open = message.seq in still_open and not message.session_id
    return [Label(label_of(briefing, message, is_partial=is_partial, is_open=is_open)), *lines]


def _read_on(briefing: Briefing, message: Utterance, offset: int) -> str:
    """Name the call that reads on. An offset holds only where the pieces were cut from the event's whole text."""
    has_offsets = message.speaker not in ("reply", "task") and not message.session_id
    return briefing.read_call(message.seq, offset if has_offsets else 0, message.session_id)


def label_of(briefing: Briefing, message: Utterance, *, is_partial: bool = False, is_open: bool = False) -> str:
    """Say who said a message, and where it stands in the log."""
    say = briefing.say
    remarks = [
        say(texts.IN_PART) if is_partial else "",
        say(texts.ADDED) if message.is_added else "",
        say(texts.CUT_OFF) if message.cut_off else "",
        say(texts.STILL_OPEN) if is_open else "",
    ]
    about = quote(excerpt(message.about, _QUESTION_CHARS)) if message.about else ""
    return say(_speaker(message), about=about, where=f"seq {message.seq}{''.join(remarks)}")


def _speaker(message: Utterance) -> Text:
    if message.speaker == "wake-up" and message.about in texts.WAKE_UPS:
        return texts.WAKE_UPS[message.about]
    return texts.ON_A_PLAN if message.speaker == "reply" and not message.about else texts.SPEAKERS[message.speaker]


def _typed_between(message: Utterance, start: int, end: int) -> int:
    return sum(len(piece.text) for piece in message.pieces if piece.kind in TYPED and start <= piece.start < end)


def _unbroken_runs(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Join the pieces that follow one another with no gap."""
    run = pieces[0]
    for piece in pieces[1:]:
        if piece.start == run.end:
            run = Piece(run.start, run.text + piece.text, run.kind)
        else:
            yield run
            run = piece
    yield run
