"""Replaces a session's window, by the brief alone where that is enough and by the summariser otherwise."""

from collections.abc import Awaitable, Callable

from dsh_hooks.brief import Briefs
from dsh_hooks.config import RolloverConfig, or_default
from dsh_hooks.formatting import clip
from dsh_hooks.meter import Meter, Usage
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.checkpoints import has_fresh_checkpoint
from dsh_hooks.rollover.outcomes import Outcome, failed
from dsh_hooks.rollover.regions import freed_by, region
from dsh_realms import Compaction, Context, HostError, NotSmaller, Pressure, Refusal, Session, translate

_FRAME_TOKENS = 110
"""What DSH writes round a summary."""
_NEAR = 0.9
"""From this share of its threshold on, DSH is asked whether it is about to compact."""
_CAUSE_CHARS = 400
_TROUBLE = (HostError, Refusal, OSError)
_NOTHING = Outcome("nothing-to-compact", texts.NOTHING.fill())


class Compactor:
    """Opens new windows for a hook that injects `compaction` and `meter`. Call it in a pre-step, before `next`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._engine = ctx.service(Compaction)
        self._meter = ctx.service(Meter)
        self._tool = f"{ctx.settings.tool_prefix}new_window"

    async def on_request(self, session: Session, asker: str, *, with_checkpoint: bool) -> Outcome:
        """Open the window that the model, the user or a hook asked for."""
        return await self._open(session, asker, with_checkpoint, lambda: self._engine.compact_if_needed(session.id))

    async def when_full(self, session: Session) -> Outcome:
        """Open a new window at a threshold that DSH does not know of."""

        async def summarise() -> object:
            # Left to choose, the engine keeps a share of the model's window, which can be all of a narrowed one.
            span = region((await self._meter.usage(session)).nodes, self._tool)
            return span and await self._engine.compact_region(session.id, span[0].seq, span[-1].seq)

        return await self._open(session, "window", False, summarise)

    async def is_host_near_compacting(self, session: Session) -> bool:
        """Return whether the session is close to the threshold at which DSH compacts it."""
        usage = await self._meter.usage(session)
        threshold = self._meter.threshold(session).host_point
        return bool(threshold and max(usage.used, usage.host_total) >= threshold * _NEAR)

    async def before_host_compacts(self, session: Session) -> None:
        """Open a new window with the brief alone, if DSH is about to call its summariser and `mode` needs none."""
        usage = await self._meter.usage(session)
        threshold = self._meter.threshold(session).host_point
        if not (threshold and await self.is_host_near_compacting(session)):
            return
        if not await self._brief_is_enough(session, usage):
            return
        pressure = self._ctx.find(Pressure)
        try:
            if await pressure.relieve(session.id) if pressure else usage.used >= threshold:
                with usage.compacting("threshold"):
                    await self._by_brief(session, usage)
        except _TROUBLE as error:
            self._ctx.log(f"session {session.id!r} is left to DSH's summariser: {error}")

    async def _open(
        self, session: Session, why: str, with_checkpoint: bool, summarise: Callable[[], Awaitable[object]]
    ) -> Outcome:
        """Use the brief or the summariser, as `mode` says. If that one fails, the other stands in."""
        usage = await self._meter.usage(session)
        brief_trouble = ""
        if await self._brief_is_enough(session, usage, with_checkpoint):
            try:
                with usage.compacting(why):
                    return _done(usage) if await self._by_brief(session, usage) else _NOTHING
            except _TROUBLE as error:
                brief_trouble = self._explain(texts.BRIEF_UNAVAILABLE.fill(cause=error))
        try:
            with usage.compacting(why, brief_trouble):
                return _done(usage, brief_trouble) if await summarise() else _NOTHING
        except HostError as error:
            failure = error
        summariser_trouble = self._explain(texts.SUMMARISER_FAILED.fill(cause=failure))
        try:
            with usage.compacting(why, summariser_trouble):
                if not brief_trouble and await self._by_brief(session, usage):
                    return _done(usage, summariser_trouble)
        except _TROUBLE as error:
            self._ctx.log(f"the brief could not stand in for the summariser: {error}")
        return _NOTHING if isinstance(failure, NotSmaller) else failed(self._explain(failure))

    async def _brief_is_enough(self, session: Session, usage: Usage, with_checkpoint: bool = False) -> bool:
        mode = or_default(self._ctx.config_of("rollover"), RolloverConfig).mode
        if mode != "auto":
            return mode == "notes"
        if with_checkpoint or not (notes := self._ctx.find(Notes, session)):
            return with_checkpoint
        try:
            return has_fresh_checkpoint(await notes.read(session.id), usage)
        except (Refusal, OSError) as error:
            self._ctx.log(f"the notes could not be read: {error}")
            return False

    async def _by_brief(self, session: Session, usage: Usage) -> bool:
        """Put the brief in the place of the window. Returns False if it would be no smaller."""
        if (briefs := self._ctx.find(Briefs, session)) is None:
            raise Refusal(texts.BRIEF_IS_OFF.fill())
        if session.engine and not session.engine.takes_summary:
            raise Refusal(texts.HOST_TAKES_NO_SUMMARY.fill())
        if not (span := region(usage.nodes, self._tool)):
            return False
        staying = {node.seq for node in usage.nodes} - {node.seq for node in span}
        text = await briefs.compose(session, staying, closing_at=session.seq)
        if usage.count(text) + _FRAME_TOKENS >= freed_by(span):
            return False
        try:
            await self._engine.compact_region(session.id, span[0].seq, span[-1].seq, text)
        except NotSmaller:
            return False
        return True

    def _explain(self, trouble: str | Exception) -> str:
        return clip(translate(trouble, self._ctx.settings.language), _CAUSE_CHARS)


def _done(usage: Usage, trouble: str = "") -> Outcome:
    """Describe the window that has just opened, in the figures of the budget line."""
    freed = max((usage.change.tokens_before or 0) - usage.used, 0)
    text = texts.DONE.fill(closed=usage.compactions, opened=usage.compactions + 1, tokens=freed)
    return Outcome("done", texts.WITH_REMARK.fill(text=text, remark=trouble) if trouble else text, trouble)
