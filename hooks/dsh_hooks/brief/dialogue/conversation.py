"""Folds what has been said out of a transcript. Its size does not grow with the transcript."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Literal

from msgspec.structs import replace

from dsh_hooks.brief.dialogue.pieces import Speaker, Utterance, cut_answer, cut_evenly, cut_typed, find_handoffs
from dsh_hooks.brief.dialogue.queue import Standing, by_message, rank_all
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.notebook import Mention, continuing_prompt, split_handoffs
from dsh_hooks.transcripts import (
    AssistantMessage,
    Item,
    Reopened,
    ToolResult,
    TurnBegan,
    TurnEnded,
    UserAnswer,
    UserMessage,
    types_of,
)

MAX_EARLIER_PIECES = 8_000
"""At this many, the pieces that would go first are forgotten."""
_PIECES_KEPT = 3_000
"""These fill the largest room."""
MAX_MESSAGE_CHARS = 400_000
"""A longer message loses its middle."""
_STEPS_LOOKED_BACK = 12
"""For the model's last words, when its last steps were only tool calls."""
_NUDGE_BYTES = 30
"""A message this short after a turn that was cut off, such as "continue", leaves that turn's request in hand."""

_SEQ = attrgetter("seq")


class Conversation:
    """A fold of the user's messages, the model's answers and the wake-ups, in their order."""

    TYPES = types_of(UserMessage, AssistantMessage, ToolResult, TurnBegan, TurnEnded, Reopened)

    def __init__(self) -> None:
        self.messages: list[Utterance] = []
        self.forgotten = 0
        """How many more requests and replies there were."""
        self.in_hand_from = 0
        """The seq at which the turn of the latest request began."""
        self.state: Literal["running", "ended", "cut off"] = "ended"
        """That of its turn."""
        self.turn: Literal["over", "begun", "running"] = "over"
        """The state of the latest turn, whoever started it. It has only "begun" until its message is logged."""
        self.mentions: dict[Mention, int] = {}
        """The handoffs that were given, each with the seq of the first message that held it."""
        self.withdrawn: list[range] = []
        """The spans of seqs that the user has taken back, as with a rewind plugin."""
        self._turn_began = 0
        self._nudge = ""
        self._steps: deque[AssistantMessage] = deque(maxlen=_STEPS_LOOKED_BACK)
        self._last_step = -1
        self._owes_an_answer = False
        self._new_pieces = 0

    @property
    def in_hand(self) -> list[Utterance]:
        """The latest request, and what the user has added to it since."""
        return [message for message in self.messages[self._index_of(self.in_hand_from) :] if message.directs]

    def remarks(self) -> Iterator[Utterance]:
        """Yield what the model has said between its latest calls, in a turn that it has not finished."""
        return (message for step in self._steps if (message := _said_in(step, "remark")))

    def is_withdrawn(self, seq: int) -> bool:
        """Tell whether the user has taken an event back."""
        return any(seq in span for span in self.withdrawn)

    def add(self, item: Item) -> None:
        """Take in the next item."""
        match item:
            case AssistantMessage():
                self._steps.append(item)
                self._last_step = item.seq
                if self._owes_an_answer:
                    self._keep_answer()
            case ToolResult():
                if answers := item.answers:
                    self._take_replies(item, answers)
            case UserMessage() if span := item.withdraws:
                self._withdraw(span)
                if item.author == "user":  # the message was edited
                    self._keep(self._said_by_user(item, item.text))
            case UserMessage(replaces=None, author="user" | "parent" | "wake-up"):
                self._take_message(item)
                self.turn = "running"
            case UserMessage(replaces=None, author="hooks"):
                self._keep(*self._handoffs_in(item, continuing_prompt(item)))
            case TurnEnded():
                self._end_turn(completed=item.reason == "completed")
                self.turn = "over"
            case TurnBegan() | Reopened():
                self._end_turn(completed=False)
                self._turn_began = item.seq
                self.turn = "begun" if isinstance(item, TurnBegan) else "over"

    def _take_message(self, item: UserMessage) -> None:
        if item.answers:
            self._take_replies(item, item.answers)
            return
        text = item.text
        handoffs = list(self._handoffs_in(item, text))
        if item.author == "wake-up":
            self._take_wake_up(Utterance(item.seq, item.time, "wake-up", cut_answer(text), len(text), item.source))
            self._keep(*handoffs)
            return
        self._keep_answer()
        is_added = self.state == "running" and self._last_step > self._turn_began
        if self.state != "running":
            self._begin_request(text.strip().casefold())
        self._owes_an_answer = is_added
        self._keep(*handoffs, replace(self._said_by_user(item, text), is_added=is_added))

    def _said_by_user(self, item: UserMessage, text: str) -> Utterance:
        speaker: Speaker = "user" if item.author == "user" else "parent"
        half = MAX_MESSAGE_CHARS // 2
        pieces = tuple(piece for piece in cut_typed(text) if min(piece.start, len(text) - piece.end) < half)
        return Utterance(item.seq, item.time, speaker, pieces, len(text))

    def _begin_request(self, words: str) -> None:
        """Make a message the request in hand, unless it only nudges on one that was cut off, or does so again."""
        is_short = 0 < len(words.encode(errors="replace")) <= _NUDGE_BYTES
        self._nudge = words if is_short and (self.state == "cut off" or words == self._nudge) else ""
        if not self._nudge:
            self.in_hand_from = self._turn_began
        self.state = "running"

    def _handoffs_in(self, item: UserMessage, text: str) -> Iterable[Utterance]:
        for whole, start, end in find_handoffs(text):
            if mention := next(iter(split_handoffs(whole)[0]), None):
                self.mentions.setdefault(mention, item.seq)
            pieces = tuple(cut_evenly(text, start, min(end, start + MAX_MESSAGE_CHARS), "text"))
            yield Utterance(item.seq, item.time, "handoff", pieces, end, mention=mention)

    def _take_wake_up(self, wake_up: Utterance) -> None:
        if wake_up.about == "goal":  # each round repeats the one before
            self.messages[-2:] = [each for each in self.messages[-2:] if each.directs or each.about != "goal"]
        self._keep(wake_up)

    def _take_replies(self, item: Item, answers: list[UserAnswer]) -> None:
        for question, text in answers:
            self._keep_answer()
            pieces = tuple(cut_typed(text[:MAX_MESSAGE_CHARS]))
            self._keep(Utterance(item.seq, item.time, "reply", pieces, len(text), question))

    def _keep_answer(self) -> None:
        """Keep what the model said last: somebody replies to it, it answers an added message, or the turn is over."""
        while self._steps:
            if answer := _said_in(self._steps.pop(), "model"):
                self._steps.clear()
                self._owes_an_answer = False
                self._keep(answer)

    def _end_turn(self, *, completed: bool) -> None:
        self._keep_answer()
        self._owes_an_answer = False
        if self.state != "running":
            return
        self.state = "ended" if completed else "cut off"
        if not completed:
            start = self._index_of(self._turn_began)
            self.messages[start:] = [replace(each, cut_off=each.is_request) for each in self.messages[start:]]

    def _withdraw(self, span: range) -> None:
        """Drop what was said in a span. If the request in hand goes with it, the one before it is the latest again."""
        self.withdrawn.append(span)
        self.messages = [message for message in self.messages if message.seq not in span]
        self.mentions = {mention: seq for mention, seq in self.mentions.items() if seq not in span}
        self._steps = deque((step for step in self._steps if step.seq not in span), _STEPS_LOOKED_BACK)
        if not self.in_hand:
            latest = next((each for each in reversed(self.messages) if each.is_request and not each.is_added), None)
            self.in_hand_from = latest.seq if latest else span.start
            self.state = "cut off" if latest and latest.cut_off else "ended"

    def _keep(self, *messages: Utterance) -> None:
        """Add messages. When the pieces have grown too many, forget those that a brief would leave out first."""
        for message in messages:
            if message.pieces:
                is_latest = not self.messages or self.messages[-1].seq <= message.seq
                self.messages.insert(len(self.messages) if is_latest else self._index_of(message.seq + 1), message)
                self._new_pieces += len(message.pieces)
        if self._new_pieces > MAX_EARLIER_PIECES - _PIECES_KEPT:
            self._new_pieces = 0
            queue = rank_all(self.messages, Standing(self._index_of(self.in_hand_from)))
            on_top = sum(each.rank > Rank.ESSENTIAL for each in queue)
            kept = by_message(queue[: on_top + _PIECES_KEPT])
            self.forgotten += sum(each.directs and index not in kept for index, each in enumerate(self.messages))
            self.messages = [replace(self.messages[index], pieces=pieces) for index, pieces in kept.items()]

    def _index_of(self, seq: int) -> int:
        return bisect_left(self.messages, seq, key=_SEQ)


def _said_in(step: AssistantMessage, speaker: Speaker) -> Utterance | None:
    text = step.answer.rstrip()
    return Utterance(step.seq, step.time, speaker, cut_answer(text), len(text)) if text else None
