"""Shows messages in a brief, in their order, each under a label that says who said it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.dialogue import texts
from dsh_hooks.brief.dialogue.messages import Message, Ranked, by_message
from dsh_hooks.brief.dialogue.pieces import Piece
from dsh_hooks.brief.parts import Growth, Label
from dsh_hooks.formatting import excerpt, quote

_QUESTION_CHARS = 300
_WORTH_A_NOTICE = 600
"""A shorter gap beside typed words is only marked in the label, since a notice would cost as much as it saved."""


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
        absent = [each for index, each in enumerate(self.messages) if index not in kept and each.speaker != "model"]
        if count := len(absent) + self.forgotten:
            call = self.briefing.call("history_search", query="…", types="user")
            yield Label(self.briefing.notice(texts.MESSAGES_LEFT_OUT, call, count=count))

    def _show(self, message: Message, pieces: Sequence[Piece]) -> Iterator[str]:
        lines: list[str] = []
        is_partial = False
        position = message.pieces[0].start if message.speaker == "handoff" else 0
        for run in [*_unbroken_runs(pieces), Piece(message.length, "", "text")]:
            gap = run.start - position
            if gap >= _WORTH_A_NOTICE or (gap and pieces[0].kind == "text"):
                lines.append(Label(self.briefing.notice(texts.GAP, self._call(message, position), count=gap)))
            elif gap:
                is_partial = True
            if run.text.strip():
                lines.append(run.text if run.end == message.length else run.text.rstrip())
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
