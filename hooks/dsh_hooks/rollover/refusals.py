"""Remembers the sizes at which a provider has refused a session's requests, so that the session stays below them."""

from dsh_hooks.measure import Usage
from dsh_hooks.meter import Meter
from dsh_hooks.notebook import Note
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import texts
from dsh_realms import Context, Refusal, Session

TAG = "refused"

_MARGIN = 0.95
"""The summariser's request is a little longer than the last step's, and must fit too."""
_LEAST_ROOM = 4_000
"""Tokens beside the system prompt and the tools. A refusal that would leave less says nothing of use about length."""


def ceiling_after(refused: int, usage: Usage) -> int:
    """Return a size to stay below. The true limit lies between the last size that was answered and the refused one.

    Where those are far apart, as after one huge message, half of the refused size is tried.
    """
    return int(min(max(usage.accepted, refused // 2), refused) * _MARGIN)


class Refusals:
    """Keeps each refusal as a note, and gives the meter a session's ceiling for each model."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._meter = ctx.service(Meter)
        self._notes = ctx.service(Notes)

    async def recall(self, session: Session) -> dict[str, int]:
        """Return the session's ceilings by model. They are read from its notes if the meter does not have them yet."""
        if session.id not in self._meter.ceilings:
            try:
                notes = (await self._notes.read(session.id)).notes
            except (Refusal, OSError) as error:
                self._ctx.log(f"the sizes that were refused could not be read: {error}")
                notes = []
            self._meter.ceilings[session.id] = {
                note.model: note.ceiling for note in notes if note.model and note.ceiling
            }
        return self._meter.ceilings[session.id]

    async def remember(self, session: Session) -> None:
        """Note that the session's latest request was refused, unless its known limits explain that."""
        ceilings = await self.recall(session)
        usage = await self._meter.usage(session)
        limit = self._meter.threshold(session).limit
        ceiling = ceiling_after(usage.used, usage)
        if not session.model or (limit and usage.used > limit) or ceiling < usage.fixed + _LEAST_ROOM:
            return
        model = f"{session.model.provider}/{session.model.name}"
        ceilings[model] = ceiling
        note = Note(
            ts=self._ctx.clock.millis(),
            source="auto",
            tag=TAG,
            text=texts.REFUSED(self._ctx.language(session), model=model, tokens=usage.used, ceiling=ceiling),
            position=session.seq,
            tokens_before=usage.used,
            model=model,
            ceiling=ceiling,
        )
        try:
            await self._ctx.offload(self._notes.notebook.append, session.id, note)
        except (Refusal, OSError) as error:
            self._ctx.log(f"the size that was refused will be forgotten at the next restart: {error}")
