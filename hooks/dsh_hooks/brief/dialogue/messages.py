"""A message as a brief holds it, and the order in which the pieces of earlier messages give way."""

from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple, Self

from msgspec import Struct

from dsh_hooks.brief.dialogue.pieces import TYPED, Piece
from dsh_hooks.brief.parts import Priority
from dsh_hooks.notes import Mention

Speaker = Literal["user", "reply", "parent", "handoff", "task", "wake-up", "model"]
"""Only "user" and "reply" (to the model's question) are a person. A "handoff" whose note is found becomes a "task"."""

_BY_KIND = {
    "rule": Priority.HIGH,
    "statement": Priority.HIGH - 10,
    "doubtful": Priority.LOW + 15,
    "one-off": Priority.LOW + 10,
    "text": Priority.LOW,
    "glimpse": Priority.LOW - 30,
    "bulk": Priority.LOW - 35,
}
_RECENT = Priority.NORMAL + 5
_REPEAT = Priority.LOW - 20

_RECENT_MESSAGES = 3
_SHORT_CHARS = 2_000
"""People seldom type more than this. The middle of a longer text is likely a document that they pasted."""


class Message(Struct, frozen=True):
    """What somebody said. Its pieces can have gaps between them."""

    seq: int
    speaker: Speaker
    pieces: tuple[Piece, ...]
    length: int
    about: str = ""
    """The question of a reply, the source of a wake-up, or the session that handed over a task."""
    cut_off: bool = False
    """Whether its turn was stopped, or failed, before the model had answered."""
    mention: Mention | None = None
    """The handoff that it is."""
    session_id: str | None = None
    """The earlier session in which it was said, if it was handed over."""

    @property
    def is_request(self) -> bool:
        """Whether it can set the model a task."""
        return self.speaker in ("user", "parent", "handoff", "task")

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Ranked(NamedTuple):
    """A piece with its place in the queue for room. The greatest is served first."""

    priority: int
    shallowness: int
    """Among equals, every message gets its first pieces before a long one gets more."""
    message: int
    """The message's index, so that the later of two comes first."""
    order: int
    piece: Piece


def rank_earlier(messages: Sequence[Message], still_open: Container[int] = ()) -> list[Ranked]:
    """Queue the pieces of earlier messages: rules, statements, one-off requests, repeats, and last of all pastes.

    The start of the first request, of a handed-over task and of a request that is `still_open` counts as a rule.
    """
    first = next((message for message in messages if message.is_request), None)
    said_later: set[tuple[str, str]] = set()
    recent = _RECENT_MESSAGES
    queue = []
    for index, message in reversed(list(enumerate(messages))):
        is_open = message.seq in still_open and not message.session_id
        is_central = message is first or message.speaker in ("handoff", "task") or is_open
        is_news = False
        for order, (piece, depth) in enumerate(_with_depth(message.pieces)):
            priority = _BY_KIND[piece.kind]
            if piece.kind in TYPED:
                if (key := (message.about, piece.text.strip().casefold())) in said_later:
                    priority = _REPEAT
                elif depth > _SHORT_CHARS:
                    priority -= 25
                elif message.speaker == "reply" or recent > 0:
                    priority = max(priority, _BY_KIND["rule"] if message.speaker == "reply" else _RECENT)
                is_news |= key not in said_later
                said_later.add(key)
            if is_central and piece.kind in (*TYPED, "text"):
                priority = max(priority, _central_priority(order, depth))
            queue.append(Ranked(priority, -(depth // 500), index, -order, piece))
        recent -= is_news
    return sorted(queue, reverse=True)


def _central_priority(order: int, depth: int) -> int:
    return Priority.ESSENTIAL if not order else Priority.HIGH if depth <= _SHORT_CHARS else Priority.NORMAL


def _with_depth(pieces: Sequence[Piece]) -> Iterator[tuple[Piece, int]]:
    """Yield each piece with its distance from the start of the words, or from their end if it is typed and near it."""
    total = sum(len(piece.text) for piece in pieces if piece.kind in TYPED)
    before = 0
    for piece in pieces:
        yield piece, min(before, 4 * (total - before - len(piece.text))) if piece.kind in TYPED else before
        before += len(piece.text) if piece.kind in (*TYPED, "text") else 0


def by_message(kept: Sequence[Ranked]) -> dict[int, tuple[Piece, ...]]:
    """Return the pieces that are kept, in their order, by the index of their message."""
    found: dict[int, list[Piece]] = {}
    for each in kept:
        found.setdefault(each.message, []).append(each.piece)
    return {index: tuple(sorted(found[index])) for index in sorted(found)}
