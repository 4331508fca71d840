"""What a brief is made from, folded out of a transcript as it grows. Its size does not grow with the transcript."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from dsh_hooks.brief import activity as activity
from dsh_hooks.notes import handoffs
from dsh_hooks.notes.handoffs import Mention
from dsh_hooks.transcripts.log import Event, LogReader, event_text
from dsh_hooks.transcripts.text import source_of
from dsh_realms import Compacted

_TYPES = frozenset(
    [*activity.TYPES, "user/message", "turn/start", "turn/end", "session/end-seed"]
    + [f"compaction/{name}" for name in ("start", "summary", "end")]
)
_PERSON = ("user", "user-question-reply")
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
    def __init__(self) -> None:
        self.first: Said | None = None
        self.running: list[Said] = []
        self.earlier: deque[Said] = deque(maxlen=MAX_EARLIER)
        """The user's latest messages in turns that are over, without `first`."""
        self.earlier_count = 0
        self.mentions: dict[Mention, None] = {}
        self.activity = activity.Activity()
        self.windows: list[Closed] = []
        self.compacting = False
        self._shadowed = Compacted(0, 0, 0)

    @property
    def window_start(self) -> int:
        return self.windows[-1].last_seq + 1 if self.windows else 0

    def add(self, event: Event) -> None:
        data = event.data
        match event.type:
            case "user/message":
                self._hear(event)
            case "turn/start" | "session/end-seed":
                self._end_turn(completed=False)
            case "turn/end":
                reason = data.get("reason")
                self._end_turn(completed=(reason.get("kind") if isinstance(reason, dict) else reason) == "completed")
            case "compaction/start":
                self.compacting = True
            case "compaction/summary":
                span = found if isinstance(found := data.get("shadowedRange"), dict) else {}
                figures = span.get("start"), span.get("end"), data.get("shadowedTokenCount")
                self._shadowed = Compacted(*(each if type(each) is int else 0 for each in figures))
            case "compaction/end":
                self.compacting = False
                if not data.get("error"):
                    self.windows.append(Closed(self.window_start, event.seq, self._shadowed))
            case _:
                self.activity.add(event)

    def _hear(self, event: Event) -> None:
        source = source_of(event)
        kind = source.get("plugin") or source.get("kind") or "user"
        if kind not in (*_PERSON, *_RELAYED) or event.replaces or not (text := event_text(event)):
            return
        said = Said(event.seq, text[:_KEPT_OF_A_REQUEST], len(text), kind if kind in _RELAYED else "")
        said.mentions, own_words = handoffs.split(text)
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


class Follower:
    """Keeps one transcript's digest up to date. One thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reader, self._digest = LogReader(path), Digest()

    @property
    def warnings(self) -> list[str]:
        return self._reader.warnings

    def read(self) -> Digest:
        if self._reader.rewound():
            self._digest = Digest()
        for event in self._reader.read_new(_TYPES):
            self._digest.add(event)
        return self._digest
