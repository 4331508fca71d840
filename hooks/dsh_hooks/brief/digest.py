"""What a brief is made from, folded out of a transcript as it grows. Its size does not grow with the transcript."""

from collections import deque
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from dsh_hooks.brief.activity import Activity
from dsh_hooks.notes import Mention, split_handoffs
from dsh_hooks.transcripts import (
    CompactionBegan,
    CompactionEnded,
    Item,
    Reopened,
    Summary,
    TurnBegan,
    TurnEnded,
    UserMessage,
    types_of,
)
from dsh_realms import Compacted

_RELAYED = ("goal", "agent-message")
"""These can be what a turn was started to do, but no person wrote them."""

MAX_EARLIER = 200
_KEPT_OF_A_REQUEST, _KEPT_OF_HISTORY = 400_000, 12_000


@dataclass(eq=False)
class Said:
    """A message to the model. `text` is its start, if `length` is greater."""

    seq: int
    text: str
    length: int
    relayed_by: str = ""
    turn: Literal["running", "finished", "interrupted"] = "running"
    mentions: tuple[Mention, ...] = ()
    own_words: str = ""
    """What stands beside the handoffs that it mentions."""


class Closed(NamedTuple):
    """A window, and the compaction that ended it."""

    first_seq: int
    last_seq: int
    shadowed: Compacted


class Digest:
    TYPES: ClassVar[frozenset[str]] = Activity.TYPES | types_of(
        UserMessage, TurnBegan, TurnEnded, Reopened, CompactionBegan, Summary, CompactionEnded
    )

    def __init__(self) -> None:
        self.first: Said | None = None
        self.running: list[Said] = []
        self.earlier: deque[Said] = deque(maxlen=MAX_EARLIER)
        """The user's latest messages in turns that are over, without `first`."""
        self.earlier_count = 0
        self.mentions: dict[Mention, None] = {}
        self.activity = Activity()
        self.windows: list[Closed] = []
        self.compacting = False
        self._shadowed = Compacted(0, 0, 0)

    @property
    def window_start(self) -> int:
        return self.windows[-1].last_seq + 1 if self.windows else 0

    def add(self, item: Item) -> None:
        self.activity.add(item)
        match item:
            case UserMessage():
                self._hear(item)
            case TurnBegan() | Reopened():
                self._end_turn(completed=False)
            case TurnEnded():
                self._end_turn(completed=item.reason == "completed")
            case CompactionBegan():
                self.compacting = True
            case Summary():
                self._shadowed = item.replaced
            case CompactionEnded():
                self.compacting = False
                if not item.error:
                    self.windows.append(Closed(self.window_start, item.seq, self._shadowed))

    def _hear(self, message: UserMessage) -> None:
        relayed = message.source in _RELAYED
        if not (relayed or message.author in ("user", "parent")) or message.replaces or not (text := message.text):
            return
        said = Said(message.seq, text[:_KEPT_OF_A_REQUEST], len(text), message.source if relayed else "")
        said.mentions, own_words = split_handoffs(text)
        if said.mentions:
            said.own_words = own_words[:_KEPT_OF_A_REQUEST]
            self.mentions |= dict.fromkeys(said.mentions)
        if self.first is None and not said.relayed_by:
            self.first = said
        self.running.append(said)

    def _end_turn(self, *, completed: bool) -> None:
        for said in self.running:
            said.turn = "finished" if completed else "interrupted"
            if said is not self.first and not said.relayed_by:
                said.text, said.own_words = said.text[:_KEPT_OF_HISTORY], said.own_words[:_KEPT_OF_HISTORY]
                self.earlier.append(said)
                self.earlier_count += 1
        self.running, self.compacting = [], False
