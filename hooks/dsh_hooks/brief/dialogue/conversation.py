"""Folds what has been said out of a transcript. Its size does not grow with the transcript."""

from collections import deque
from collections.abc import Iterable
from typing import Literal

from msgspec.structs import replace

from dsh_hooks.brief.dialogue.messages import Message, Speaker, by_message, rank_earlier
from dsh_hooks.brief.dialogue.pieces import Piece, cut_evenly, cut_plain, cut_typed, find_handoffs
from dsh_hooks.notes import Mention, split_handoffs
from dsh_hooks.transcripts import (
    Answer,
    AssistantMessage,
    Item,
    Reopened,
    ToolResult,
    TurnBegan,
    TurnEnded,
    UserMessage,
    types_of,
)

MAX_EARLIER_PIECES = 8_000
"""Half of this fills the largest room. Past it, the pieces that would go first are forgotten."""
MAX_MESSAGE_CHARS = 400_000
"""A longer message loses its middle."""
MAX_REPORT_CHARS = 16_000
"""Of an answer or a wake-up."""
MAX_ANSWERS = 4
MAX_WAKE_UPS = 20
_MAX_IN_HAND = 50
_STEPS_LOOKED_BACK = 3
"""For the model's last words, when its last steps were only tool calls."""


class Conversation:
    """A fold of the user's messages, the model's latest answers and the latest wake-ups."""

    TYPES = types_of(UserMessage, AssistantMessage, ToolResult, TurnBegan, TurnEnded, Reopened)

    def __init__(self) -> None:
        self.earlier: list[Message] = []
        """The requests and replies before the latest request, without the middles of their pastes."""
        self.forgotten = 0
        """How many more there were."""
        self.in_hand: list[Message] = []
        """The latest request, and what the user has added to it since."""
        self.in_hand_from = 0
        """The seq at which its turn began."""
        self.state: Literal["running", "ended", "cut off"] = "ended"
        """That of its turn."""
        self.turn: Literal["over", "begun", "running"] = "over"
        """The state of the latest turn, whoever started it. It has only "begun" until its message is logged."""
        self.replied_to: Message | None = None
        """The model's last answer before it."""
        self.answers: deque[Message] = deque(maxlen=MAX_ANSWERS)
        self.wake_ups: deque[Message] = deque(maxlen=MAX_WAKE_UPS)
        self.mentions: dict[Mention, None] = {}
        self._turn_began = 0
        self._spoken: deque[AssistantMessage] = deque(maxlen=_STEPS_LOOKED_BACK)
        self._earlier_pieces = 0

    def add(self, item: Item) -> None:
        """Take in the next item."""
        match item:
            case AssistantMessage():
                self._spoken.append(item)
            case ToolResult():
                self._take_replies(item.seq, item.answers)
            case UserMessage(replaces=None, author="user" | "parent" | "wake-up"):
                self._take_message(item)
                self.turn = "running"
            case TurnEnded():
                self._end_turn(completed=item.reason == "completed")
                self.turn = "over"
            case TurnBegan() | Reopened():
                self._end_turn(completed=False)
                self._turn_began = item.seq
                self.turn = "begun" if isinstance(item, TurnBegan) else "over"

    def _take_message(self, item: UserMessage) -> None:
        if item.answers:
            self._take_replies(item.seq, item.answers)
            return
        text = item.text
        handoffs = list(self._handoffs_in(item.seq, text))
        if item.author == "wake-up":
            self._take_wake_up(Message(item.seq, "wake-up", _start_of(text), len(text), item.source), handoffs)
            return
        self._keep_answer()
        if self.state != "running":
            self._retire(len(self.in_hand))
            self.in_hand_from, self.state = self._turn_began, "running"
            self.replied_to = self.answers[-1] if self.answers else None
        speaker: Speaker = "user" if item.author == "user" else "parent"
        pieces = tuple(
            piece for piece in cut_typed(text) if min(piece.start, len(text) - piece.end) < MAX_MESSAGE_CHARS // 2
        )
        self._hold([*handoffs, Message(item.seq, speaker, pieces, len(text))])

    def _handoffs_in(self, seq: int, text: str) -> Iterable[Message]:
        for whole, start, end in find_handoffs(text):
            mentions = split_handoffs(whole)[0]
            self.mentions |= dict.fromkeys(mentions[:1])
            pieces = tuple(cut_evenly(text, start, min(end, start + MAX_MESSAGE_CHARS), "text"))
            yield Message(seq, "handoff", pieces, end, mention=next(iter(mentions), None))

    def _take_wake_up(self, wake_up: Message, handoffs: list[Message]) -> None:
        if self.wake_ups and self.wake_ups[-1].about == wake_up.about == "goal":  # each round repeats the one before
            self.wake_ups.pop()
        self.wake_ups.append(wake_up)
        self._hold(handoffs)

    def _take_replies(self, seq: int, answers: list[Answer]) -> None:
        for question, text in answers:
            self._keep_answer()
            self._hold([Message(seq, "reply", tuple(cut_typed(text[:MAX_MESSAGE_CHARS])), len(text), question)])

    def _hold(self, messages: list[Message]) -> None:
        self.in_hand += [message for message in messages if message.pieces]
        if len(self.in_hand) > _MAX_IN_HAND:
            self._retire(1)

    def _keep_answer(self) -> None:
        """Keep what the model said last, now that somebody replies to it or the turn is over."""
        while self._spoken:
            step = self._spoken.pop()
            if (text := step.answer).strip():
                self.answers.append(Message(step.seq, "model", _start_of(text), len(text)))
                self._spoken.clear()

    def _end_turn(self, *, completed: bool) -> None:
        self._keep_answer()
        if self.state == "running":
            self.state = "ended" if completed else "cut off"

    def _retire(self, count: int) -> None:
        """Move the first messages in hand to the earlier ones."""
        for message in self.in_hand[:count]:
            pieces = tuple(piece for piece in message.pieces if piece.kind != "bulk")
            self.earlier.append(replace(message, pieces=pieces, cut_off=self.state == "cut off" and message.is_request))
            self._earlier_pieces += len(pieces)
        del self.in_hand[:count]
        if self._earlier_pieces > MAX_EARLIER_PIECES:
            self._earlier_pieces = MAX_EARLIER_PIECES // 2
            kept = by_message(rank_earlier(self.earlier)[: self._earlier_pieces])
            self.forgotten += len(self.earlier) - len(kept)
            self.earlier = [replace(self.earlier[index], pieces=pieces) for index, pieces in kept.items()]


def _start_of(text: str) -> tuple[Piece, ...]:
    return tuple(piece for piece in cut_plain(text) if piece.start < MAX_REPORT_CHARS)
