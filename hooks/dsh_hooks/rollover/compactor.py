"""Replaces a session's window, by the brief alone where that is enough and by the summariser otherwise."""

from collections.abc import Awaitable, Callable

from dsh_hooks.brief import Briefs
from dsh_hooks.config import RolloverConfig, or_default
from dsh_hooks.meter import Meter
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.outcomes import Outcome, done, outcome
from dsh_hooks.rollover.regions import freed_by, region
from dsh_realms import Compacted, Compaction, Context, HostError, NotSmaller, Refusal, Session

_FRAME_TOKENS = 110
"""What DSH writes round a summary."""
_CAUSE_CHARS = 400
_TROUBLE = (HostError, Refusal, OSError)


class Compactor:
    """For a hook that injects `compaction` and `meter`. Call it in a pre-step, before `next`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._engine, self._meter = ctx, ctx.service(Compaction), ctx.service(Meter)
        self._mode = or_default(ctx.config_of("rollover"), RolloverConfig).mode
        self._tool = f"{ctx.settings.tool_prefix}new_window"

    async def on_request(self, session: Session, *, with_checkpoint: bool) -> Outcome:
        return await self._reset(session, with_checkpoint, lambda: self._engine.compact_if_needed(session.id))

    async def when_full(self, session: Session) -> Outcome:
        """The engine would keep a share of the model's window, which can be all of a narrowed one. So name the span."""

        async def summarise() -> Compacted | None:
            span = region((await self._meter.usage(session)).nodes, self._tool)
            return await self._engine.compact_region(session.id, span[0].seq, span[-1].seq) if span else None

        return await self._reset(session, False, summarise)

    async def _reset(
        self, session: Session, with_checkpoint: bool, summarise: Callable[[], Awaitable[Compacted | None]]
    ) -> Outcome:
        settings, remark = self._ctx.settings, ""
        usage = await self._meter.usage(session)
        sizes = {node.seq: node.tokens for node in usage.nodes}

        def ended(shadowed: Compacted | None, remark: str = "") -> Outcome:
            """By our count, which agrees with the budget line. The host's goes by characters."""
            if shadowed is None:
                return outcome("nothing-to-compact", settings)
            tokens = sum(sizes[seq] for seq in sizes.keys() - {node.seq for node in usage.nodes})
            return done(Compacted(shadowed.first, shadowed.last, round(tokens) or shadowed.tokens), settings, remark)

        if self._mode == "notes" or (self._mode == "auto" and (with_checkpoint or await self._is_prepared(session))):
            try:
                return ended(await self._by_brief(session))
            except _TROUBLE as error:
                remark = texts.BRIEF_UNAVAILABLE(settings.language, cause=_cause(error))
        try:
            return ended(await summarise(), remark)
        except HostError as error:
            failure = error
        try:
            if not remark and (shadowed := await self._by_brief(session)):
                return ended(shadowed, texts.SUMMARISER_FAILED(settings.language, cause=_cause(failure)))
        except _TROUBLE as error:
            self._ctx.log(f"the brief could not stand in for the summariser: {error}")
        return ended(None) if isinstance(failure, NotSmaller) else outcome("failed", settings, cause=_cause(failure))

    async def _by_brief(self, session: Session) -> Compacted | None:
        """None if the brief would be no smaller than what it replaces."""
        language, briefs = self._ctx.settings.language, self._ctx.find(Briefs)
        if briefs is None:
            raise Refusal(texts.BRIEF_IS_OFF(language))
        if session.engine and not session.engine.takes_summary:
            raise Refusal(texts.HOST_TAKES_NO_SUMMARY(language))
        usage = await self._meter.usage(session)
        if not (span := region(usage.nodes, self._tool)):
            return None
        staying = {node.seq for node in usage.nodes} - {node.seq for node in span}
        text = await briefs.compose(session, staying, closing_at=session.seq)
        if usage.count(text) + _FRAME_TOKENS >= freed_by(span):
            return None
        try:
            return await self._engine.compact_region(session.id, span[0].seq, span[-1].seq, text)
        except NotSmaller:
            return None

    async def _is_prepared(self, session: Session) -> bool:
        """Whether a checkpoint was written since this window's reminder."""
        usage = await self._meter.usage(session)
        if not usage.reminder or not (notes := self._ctx.find(Notes)):
            return False
        try:
            latest = (await notes.read(session.id)).latest_checkpoint()
        except (Refusal, OSError) as error:
            self._ctx.log(f"the notes could not be read: {error}")
            return False
        if latest is None:
            return False
        note = latest[1]
        return note.ts >= usage.reminder.time if note.seq is None else note.seq > usage.reminder.seq


def _cause(error: Exception) -> str:
    return str(error)[:_CAUSE_CHARS]
