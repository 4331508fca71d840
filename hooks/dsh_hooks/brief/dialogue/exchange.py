"""Shows messages in a brief, in their order, each under a label that says who said it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.dialogue import texts
from dsh_hooks.brief.dialogue.messages import Message, Ranked, by_message
from dsh_hooks.brief.dialogue.pieces import TYPED, Piece
from dsh_hooks.brief.parts import Growth, Label
from dsh_hooks.formatting import excerpt, quote

_QUESTION_CHARS = 300
_WORTH_A_NOTICE = 600
"""When only typed words are shown and fewer are missing, the label just says "in part". A notice costs two rules."""


@dataclass(frozen=True)
class Exchange:
    """A part made of messages. It grows by one piece at a time, in the order of `queue`."""

    name: str
    heading: str
    briefing: Briefing
    messages: Sequence[Message]
    queue: Sequence[Ranked]
    still_open: Container[int] = ()
    forgotten: int = 0
    on_top: bool = False

    def growth(self) -> list[Growth]:
        """Grow by the next piece in the queue."""
        return [Growth(each.priority, len(each.piece.text)) for each in self.queue]

    def lines(self, steps: int) -> Iterator[str]:
        """Yield the heading, the messages that have a piece among the first of the queue, and what was left out."""
        kept = by_message(self.queue[:steps])
        yield Label(self.heading)
        for index, pieces in kept.items():
            yield from self._show(self.messages[index], pieces)
        if steps < len(self.queue) or self.forgotten:
            yield Label(self._left_out(kept))

    def _left_out(self, shown: Container[int]) -> str:
        say = self.briefing.say
        absent = sum(index not in shown and each.speaker != "model" for index, each in enumerate(self.messages))
        search = self.briefing.call("history_search", query="…", types="user")
        read = self.briefing.call("history_read", from_seq=self.messages[0].seq if self.messages else 0, limit=1)
        how = say(texts.HOW_TO_FIND, search=search, read=read) if search else ""
        return say(texts.LEFT_OUT, count=absent + self.forgotten, how=how)

    def _show(self, message: Message, pieces: Sequence[Piece]) -> Iterator[str]:
        lines: list[str] = []
        is_partial = False
        position = message.pieces[0].start if message.speaker == "handoff" else 0
        only_typed = all(piece.kind in TYPED for piece in pieces)
        for run in [*_unbroken_runs(pieces), Piece(message.length, "", "text")]:
            if gap := run.start - position:
                if only_typed and _typed_between(message, position, run.start) < _WORTH_A_NOTICE:
                    is_partial = True
                else:
                    lines.append(Label(self.briefing.notice(texts.GAP, self._call(message, position), count=gap)))
            words = run.text.lstrip("\r\n") if gap else run.text
            if words.strip():
                lines.append(words if run.end == message.length else words.rstrip())
            position = run.end
        yield Label(self._label(message, is_partial=is_partial))
        yield from lines

    def _call(self, message: Message, offset: int) -> str:
        """Name the call that reads on. An offset holds only where the pieces were cut from the event's whole text."""
        has_offsets = message.speaker not in ("model", "reply", "task") and not message.session_id
        return self.briefing.read_call(message.seq, offset if has_offsets else 0, message.session_id)

    def _label(self, message: Message, *, is_partial: bool) -> str:
        say = self.briefing.say
        about = quote(excerpt(message.about, _QUESTION_CHARS))
        speaker = (
            texts.ON_A_PLAN if message.speaker == "reply" and not message.about else texts.SPEAKERS[message.speaker]
        )
        remarks = [
            say(texts.IN_SESSION, id=quote(message.session_id)) if message.session_id else "",
            say(texts.IN_PART) if is_partial else "",
            say(texts.CUT_OFF) if message.cut_off else "",
            say(texts.STILL_OPEN) if message.seq in self.still_open and not message.session_id else "",
        ]
        return say(speaker, about=about, where=f"seq {message.seq}{''.join(remarks)}")


def _typed_between(message: Message, start: int, end: int) -> int:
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
