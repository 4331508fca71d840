"""Tells the person, once, that a model's reply cap was lowered or that its window is too small."""

from msgspec.structs import replace

from dsh_hooks.measure import LIMIT_NOTICES, Reading
from dsh_hooks.notebook import Note
from dsh_hooks.notes import Notes
from dsh_realms import Context, Refusal, Session, SessionClosed


class LimitNotices:
    """Puts each notice in DSH's log once while we run, and in each session's notes once. The web UI marks that note."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._logged: set[tuple[str, int]] = set()
        self._noted: dict[str, set[tuple[str, int]]] = {}

    async def check(self, session: Session, reading: Reading) -> None:
        """Give the notice that the figures of a session's next request call for, if any."""
        threshold = reading.threshold
        if not (session.model and threshold.window):
            return
        if reading.is_too_small:
            # Where a provider takes far less than the listed window, the listed size would make no sense to the reader.
            is_misstated = threshold.cause == "refused" and threshold.tokens and threshold.tokens < threshold.window / 2
            size = threshold.tokens if is_misstated else None
            await self._tell(session, "too-small", reading.fixed, size or threshold.window)
        elif not threshold.narrowed and threshold.max_tokens < session.model.max_tokens:
            await self._tell(session, "reply-cap", session.model.max_tokens, threshold.max_tokens)

    def forget(self, event: SessionClosed) -> None:
        """Let go of a closed session. Its notes say what it has been told."""
        self._noted.pop(event.session_id, None)

    async def _tell(self, session: Session, why: str, before: int, after: int) -> None:
        notice = (why, after)
        noted = self._noted.setdefault(session.id, set())
        if notice in noted:
            return
        noted.add(notice)
        language = self._ctx.page_language(session)
        title, detail = (each(language, before=before, after=after) for each in LIMIT_NOTICES[why])
        text = f"{title}\n{detail}"
        notes = self._ctx.find(Notes, session)
        try:
            if notes:
                earlier = (await notes.read(session.id)).notes
                if any((note.why, note.tokens_after) == notice for note in earlier):
                    return
                note = Note(ts=self._ctx.clock.millis(), source="auto", tag="limits", text=text)
                note = replace(note, why=why, tokens_before=before, tokens_after=after)
                await self._ctx.offload(notes.notebook.append, session.id, note)
        except (Refusal, OSError) as error:
            self._ctx.log(f"a notice could not be noted: {error}")
        if notice not in self._logged:
            self._logged.add(notice)
            self._ctx.log(f"session {session.id!r}: {title}. {detail}")
