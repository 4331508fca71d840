"""How a request for a new window ends: the outcome, the one note that records it, and its way to the model."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import anyio
from msgspec.structs import replace

from dsh_hooks.flags import asker_of
from dsh_hooks.measure import Usage
from dsh_hooks.meter import Meter
from dsh_hooks.notebook import Note, Notebook
from dsh_hooks.rollover import texts
from dsh_realms import Claim, Context, Language, Session, translate

TAG = "new-window"

Name = Literal["done", "nothing-to-compact", "no-engine", "failed", "stale", "expired"]
_MOST_SENT = 5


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


def spell_outcome(ctx: Context, session: Session, name: str, text: str) -> str:
    """Put an outcome's text in the model's language. After a failure it names `handoff`, if the session has that."""
    language = ctx.language(session)
    handoff = f"{ctx.settings.tool_prefix}handoff"
    if name in ("no-engine", "failed", "stale") and ctx.has_tool(handoff, session):
        return texts.OR_HANDOFF(language, text=text, handoff=handoff)
    return translate(text, language)


@dataclass
class _Cursor:
    """How many of a session's notes the model has had the outcomes of. Bytes would not do: forgetting moves them."""

    newer_than: int
    """After a restart the count is unknown, and only notes that are later than our last message count."""
    count: int = 0
    offered: int = 0
    """What `count` becomes once the message is in the log. Its step may yet be cancelled."""
    offered_after: int = -1
    """The session's seq when that message was offered."""
    size: int = 0
    """The size of the notes file when it last held nothing to send."""


class Outcomes:
    """Writes outcomes to the notes file and reads them back, so it does not matter which process settled a request."""

    def __init__(self, ctx: Context, notebook: Notebook) -> None:
        self._ctx = ctx
        self._notebook = notebook
        self._cursors: dict[str, _Cursor] = {}

    async def settle(self, claim: Claim, result: Outcome) -> None:
        """Record the outcome and end the claim. A crash in between leaves a claim that is known to be settled."""
        session = self._ctx.session(claim.session_id)
        meter = self._ctx.find(Meter, session)
        with anyio.CancelScope(shield=True):
            usage = await meter.usage(session) if meter and session else None
            note = replace(
                result.as_note(claim, self._ctx.clock.millis(), self._ctx.language(claim.session_id)),
                compactions=usage.compactions if usage else None,
                position=session.seq if session else None,
                tokens_before=usage.used if usage and result.name != "done" else None,
            )
            await self._ctx.offload(self._notebook.append, claim.session_id, note)
            claim.finish()

    async def is_settled(self, claim: Claim) -> bool:
        """Return whether the claim's outcome has been recorded."""
        pages = await self._ctx.offload(self._notebook.read, claim.session_id)
        return any(note.claim == claim.id for note in pages.notes)

    async def unsent(self, session: Session, usage: Usage) -> str:
        """Return the outcomes that the model has not had yet. This costs one `stat` unless the notes have changed."""
        cursor = self._cursors.get(session.id) or self._cursors.setdefault(session.id, _Cursor(usage.spoke_at))
        if cursor.offered > cursor.count and usage.said.get(TAG, -1) > cursor.offered_after:
            cursor = self._cursors[session.id] = _Cursor(-1, cursor.offered)
        if self._notebook.size(session.id) == cursor.size:
            cursor.newer_than = -1
            return ""
        pages = await self._ctx.offload(self._notebook.read, session.id)
        count = len(pages.notes)
        new = [
            (note.outcome, note.text)
            for note in pages.notes[cursor.count :]
            if note.outcome and note.ts > cursor.newer_than
        ]
        self._cursors[session.id] = (
            _Cursor(cursor.newer_than, cursor.count, count, usage.seq) if new else _Cursor(-1, count, size=pages.end)
        )
        return "\n".join(
            texts.NOTICE(self._ctx.language(session), outcome=name, text=spell_outcome(self._ctx, session, name, text))
            for name, text in new[-_MOST_SENT:]
        )

    def forget(self, session_id: str) -> None:
        """Drop what is held for a session that has closed."""
        self._cursors.pop(session_id, None)
