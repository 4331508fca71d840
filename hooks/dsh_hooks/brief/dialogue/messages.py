"""A message as a brief holds it."""

from collections.abc import Iterable
from typing import Literal, Self

from msgspec import Struct

from dsh_hooks.brief.dialogue.pieces import Piece
from dsh_hooks.notebook import Mention

Speaker = Literal["user", "reply", "parent", "handoff", "task", "wake-up", "model", "remark", "calls"]
"""Only "user" and "reply" (to `ask_user_question`) are a person. A "handoff" whose note is found becomes a "task".

The "model" answers, and makes a "remark" between its "calls", each of which is a line of the outline of its work.
"""


class Message(Struct, frozen=True):
    """What somebody said. Its pieces can have gaps between them."""

    seq: int
    time: int
    """Epoch milliseconds, or 0 if it is not known."""
    speaker: Speaker
    pieces: tuple[Piece, ...]
    length: int
    about: str = ""
    """The question of a reply, the source of a wake-up, or the session that handed over a task."""
    cut_off: bool = False
    """Whether its turn was stopped, or failed, before the model had answered."""
    is_added: bool = False
    """Whether the user sent it while the model was at work on a request."""
    rank: int | None = None
    """That of a line of the outline, which brings its own."""
    mention: Mention | None = None
    """The handoff that it is."""
    session_id: str | None = None
    """The earlier session in which it was said, if it was handed over."""

    @property
    def is_request(self) -> bool:
        """Whether it can set the model a task."""
        return self.speaker in ("user", "parent", "handoff", "task")

    @property
    def directs(self) -> bool:
        """Whether it is a request or the user's reply, and not something that the model said or was told of."""
        return self.speaker in ("user", "reply", "parent", "handoff", "task")

    def __deepcopy__(self, memo: object) -> Self:
        return self


def joined(pieces: Iterable[Piece]) -> str:
    """Join pieces that are in their order, with an ellipsis in each gap."""
    texts: list[str] = []
    position = 0
    for piece in pieces:
        texts += ["\n…\n", piece.text] if texts and piece.start > position else [piece.text]
        position = piece.end
    return "".join(texts)
