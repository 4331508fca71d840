"""What `run` returns, on either host."""

from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Turn:
    """What came of one prompt."""

    session_id: str
    text: str
    """The model's last words."""
    reason: str
    """Why the turn ended, in DSH's words: `completed`, `error`, `aborted` and so on."""
    events: list[dict[str, Any]] = field(repr=False)

    @classmethod
    def of(cls, session: str, events: list[dict[str, Any]]) -> Self:
        """Sum up the events that a turn logged."""
        last = {event["type"]: event["data"] for event in events}
        blocks = last["assistant/message"]["message"]["content"] if "assistant/message" in last else []
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return cls(session, text, last["turn/end"]["reason"]["kind"], events)
