"""The ways in which a request for a new window can end, and the note that records one."""

from typing import Literal, NamedTuple

from dsh_hooks.flags import asker_of
from dsh_hooks.notebook import Note
from dsh_hooks.rollover import texts
from dsh_realms import Claim, Language, translate

TAG = "new-window"

Name = Literal["done", "nothing-to-compact", "no-engine", "failed", "stale", "expired"]


class Outcome(NamedTuple):
    """How an attempt to open a new window ended. The texts can be phrases in both languages."""

    name: Name
    text: str
    """What the model reads."""
    cause: str = ""
    """What went wrong, if anything did."""

    def as_note(self, claim: Claim, ts: int, language: Language) -> Note:
        """Return the note that settles a claim with this outcome."""
        return Note(
            ts=ts,
            source="auto",
            tag=TAG,
            text=translate(self.text, language),
            outcome=self.name,
            claim=claim.id,
            why=asker_of(claim.flag),
            cause=translate(self.cause, language) or None,
        )


def failed(cause: str, name: Name = "failed") -> Outcome:
    """Return the outcome of a request that opened no window."""
    return Outcome(name, texts.FAILED.fill(cause=cause), cause)


def expired(seconds: float) -> Outcome:
    """Return the outcome of a request after which no step came for so long."""
    return failed(texts.EXPIRED.fill(seconds=seconds), "expired")
