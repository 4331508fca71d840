"""How a request for a new window ended. Each request gets one such note, and the model is told it once."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import anyio

from dsh_hooks.meter.usage import Usage
from dsh_hooks.notes import Note, Notebook
from dsh_hooks.rollover import texts
from dsh_realms import Claim, Compacted, Context, Settings, Text

TAG = "new-window"

Name = Literal["done", "nothing-to-compact", "no-engine", "failed", "stale", "expired"]
_TEXTS: dict[Name, Text] = {
    "done": texts.DONE,
    "nothing-to-compact": texts.NOTHING,
    "no-engine": texts.NO_ENGINE,
    "failed": texts.FAILED,
    "stale": texts.STALE,
    "expired": texts.EXPIRED,
}
_MOST_TOLD = 5


class Outcome(NamedTuple):
    name: Name
    text: str


def outcome(name: Name, settings: Settings, remark: str = "", **values: object) -> Outcome:
    return Outcome(name, _TEXTS[name](settings.language, prefix=settings.tool_prefix, **values) + remark)


def done(shadowed: Compacted, settings: Settings, remark: str = "") -> Outcome:
    return outcome("done", settings, remark, first=shadowed.first, last=shadowed.last, tokens=shadowed.tokens)


@dataclass
class _Cursor:
    """How far a session has been told. `sent` moves up to `told` once that message is in the log."""

    newer_than: int
    told: int = 0
    sent: int = 0
    sent_after: int = -1


class Outcomes:
    """They are told from the notes file, so it makes no difference which process settled a request."""

    def __init__(self, ctx: Context, notebook: Notebook) -> None:
        self._ctx, self._notebook = ctx, notebook
        self._cursors: dict[str, _Cursor] = {}

    async def settle(self, claim: Claim, result: Outcome, compactions: int | None = None) -> None:
        """The note comes first: a crash in between leaves a claim that is known to be settled."""
        note = Note(
            ts=self._ctx.clock.millis(),
            source="auto",
            tag=TAG,
            text=result.text,
            compactions=compactions,
            outcome=result.name,
            claim=claim.id,
        )
        with anyio.CancelScope(shield=True):
            await self._ctx.offload(self._notebook.append, claim.session_id, note)
            claim.finish()

    async def is_settled(self, claim: Claim) -> bool:
        pages = await self._ctx.offload(self._notebook.read, claim.session_id)
        return any(note.claim == claim.id for note in pages.notes)

    async def untold(self, session_id: str, usage: Usage) -> str:
        """Costs one `stat` unless the notes have changed. After a restart, what predates our last message was told."""
        cursor = self._cursors.setdefault(session_id, _Cursor(usage.spoke_at))
        if cursor.sent > cursor.told and usage.said.get(TAG, -1) > cursor.sent_after:
            cursor.told, cursor.newer_than = cursor.sent, -1
        if self._notebook.size(session_id) == cursor.told:
            cursor.newer_than = -1
            return ""
        pages = await self._ctx.offload(self._notebook.read, session_id, cursor.told)
        new = [note for note in pages.notes if note.outcome and note.ts > cursor.newer_than]
        cursor.sent, cursor.sent_after = pages.end, usage.seq
        if not new:
            cursor.told, cursor.newer_than = pages.end, -1
        language = self._ctx.settings.language
        return "\n".join(texts.TOLD(language, outcome=note.outcome, text=note.text) for note in new[-_MOST_TOLD:])

    def forget(self, session_id: str) -> None:
        self._cursors.pop(session_id, None)
