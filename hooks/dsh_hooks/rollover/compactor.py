"""Replaces a session's window, by the brief alone where that is enough and by the summariser otherwise."""

from collections.abc import Awaitable, Callable, Sequence

from dsh_hooks.brief import Briefs
from dsh_hooks.config import RolloverConfig, or_default
from dsh_hooks.formatting import clip, spell_call
from dsh_hooks.measure import Node, Usage
from dsh_hooks.meter import Meter
from dsh_hooks.notebook import Note, Pages
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.outcomes import Outcome, failed
from dsh_hooks.rollover.regions import freed_by, region, whole_window
from dsh_realms import Compaction, Context, HostError, NotSmaller, Pressure, Refusal, Session, Summarising, translate

_FRAME_TOKENS = 110
"""What DSH writes round a summary."""
_NEAR = 0.9
"""From this share of its threshold on, DSH is asked whether it is about to compact."""
_SMALLER_BY_ENOUGH = 0.8
"""A request must shrink to this share of a size to have real room below it."""
_LEAST_BRIEF = 1_000
_LARGEST_PAGE = 8_000
"""Tokens. Unseen results of up to this size go only after a refusal, or the model could not even read them back."""
_CAUSE_CHARS = 400
_TROUBLE = (HostError, Refusal, OSError)
_NOTHING = Outcome("nothing-to-compact", texts.NOTHING.fill())
RECENT_STEPS = 3
"""A checkpoint is fresh, reminder or not, until the model has replied more often than this since."""


class Compactor:
    """Opens new windows for a hook that injects `compaction` and `meter`. In a pre-step, call it before `next`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._engine = ctx.service(Compaction)
        self._meter = ctx.service(Meter)
        self._tool = f"{ctx.settings.tool_prefix}new_window"
        self._read_tool = f"{ctx.settings.tool_prefix}history_read"

    async def on_request(self, session: Session, asker: str, *, with_checkpoint: bool) -> Outcome:
        """Open the window that the model, the user or a hook asked for."""
        return await self._open(session, asker, with_checkpoint, lambda: self._engine.compact_if_needed(session.id))

    async def when_full(self, session: Session, limit: int | None = None) -> Outcome | None:
        """Open a new window at a threshold that DSH does not know of. Returns None if pruning made enough room.

        `limit` is a size that the next request must not pass, even if results must go that the model has not seen.
        """
        usage = await self._meter.usage(session)
        if limit and await self._is_pruning_enough(session, usage, limit):
            return None
        is_outsized = limit and self._staying(usage) > max(limit, usage.fixed + _LARGEST_PAGE)
        if is_outsized and await self._replace_everything(session, usage, "window"):
            return _done(usage)
        return await self._open(session, "window", False, lambda: self._summarise(session, usage))

    async def after_overflow(self, session: Session, refused: int, limit: int | None, *, is_repeat: bool) -> None:
        """Make room after the provider has refused a request of `refused` tokens. `limit` is the one known till then.

        The latest messages stay if they may fit. If the request is refused again, they go too.
        """
        usage = await self._meter.usage(session)
        fitting = min(int(refused * _SMALLER_BY_ENOUGH), limit or refused)
        if await self._is_pruning_enough(session, usage, fitting):
            return
        is_outsized = self._staying(usage) > max(fitting, usage.fixed + (0 if is_repeat else _LARGEST_PAGE))
        if is_outsized and await self._replace_everything(session, usage, "overflow"):
            return

        async def summarise() -> object:
            size = usage.fixed + sum(node.tokens for node in region(usage.nodes, self._tool))
            if size > max(usage.accepted + 1, self._meter.threshold(session).limit or refused):
                raise HostError(texts.TOO_LONG_TO_SUMMARISE.fill())
            return await self._summarise(session, usage)

        outcome = await self._open(session, "overflow", False, summarise)
        if outcome.name == "done" or await self._replace_everything(session, usage, "overflow"):
            return
        if not (await self._meter.read(session)).is_too_small:  # the hook `window` tells the person of that, once
            self._ctx.log(f"session {session.id!r} was refused as too long. {self._explain(session, outcome.text)}")

    async def in_place_of_summariser(self, event: Summarising) -> str | None:
        """Return the brief for a compaction of DSH's own, if its summariser failed or `/compact` needs none."""
        session = event.session
        usage = await self._meter.usage(session)
        usage.expect_compaction()
        if not (event.failure or (event.by_command and await self._brief_is_enough(session, usage))):
            return None
        try:
            text = await self._compose(session, set(event.staying))
        except _TROUBLE as error:
            self._ctx.log(f"the brief could not stand in for the summariser: {error}")
            return None
        if event.failure:
            usage.expect_compaction(cause=self._explain(session, texts.SUMMARISER_FAILED.fill(cause=event.failure)))
        return text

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
                brief_trouble = self._explain(session, texts.BRIEF_UNAVAILABLE.fill(cause=error))
        try:
            with usage.compacting(why, brief_trouble):
                return _done(usage, brief_trouble) if await summarise() else _NOTHING
        except HostError as error:
            failure = error
        summariser_trouble = self._explain(session, texts.SUMMARISER_FAILED.fill(cause=failure))
        try:
            with usage.compacting(why, summariser_trouble):
                if not brief_trouble and await self._by_brief(session, usage):
                    return _done(usage, summariser_trouble)
        except _TROUBLE as error:
            self._ctx.log(f"the brief could not stand in for the summariser: {error}")
        return _NOTHING if isinstance(failure, NotSmaller) else failed(self._explain(session, failure))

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

    def _staying(self, usage: Usage) -> float:
        """Return the least that a new window would hold."""
        return usage.used - freed_by(region(usage.nodes, self._tool)) + _LEAST_BRIEF

    async def _is_pruning_enough(self, session: Session, usage: Usage, limit: int) -> bool:
        """Have long results pruned if a new window would not fit otherwise. Returns whether none is needed then."""
        if self._staying(usage) <= limit or not (pressure := self._ctx.find(Pressure)):
            return False
        before = usage.used
        await pressure.prune(session.id)
        threshold = self._meter.threshold(session).tokens or limit
        return usage.used < min(before, limit, threshold * _SMALLER_BY_ENOUGH)

    async def _summarise(self, session: Session, usage: Usage) -> object:
        # Left to choose, the engine keeps a share of the model's window, which can be all of a narrowed one.
        span = region(usage.nodes, self._tool)
        return span and await self._engine.compact_region(session.id, span[0].seq, span[-1].seq)

    async def _replace_everything(self, session: Session, usage: Usage, why: str) -> bool:
        """Put the brief in the place of the latest messages too, and tell the model where to read them."""
        reply = usage.last_reply
        notice = texts.LATEST_LEFT_OUT.fill()
        if reply and reply.calls and self._ctx.has_tool(self._read_tool, session):
            notice = texts.READ_THEM.fill(notice=notice, call=spell_call(self._read_tool, from_seq=reply.seq))
        ending = "\n" + translate(notice, self._ctx.language(session))
        try:
            with usage.compacting(why):
                return await self._by_brief(session, usage, whole_window(usage.nodes), ending)
        except _TROUBLE as error:
            self._ctx.log(f"the brief could not take the place of the latest messages: {error}")
            return False

    async def _compose(self, session: Session, staying: set[int]) -> str:
        if (briefs := self._ctx.find(Briefs, session)) is None:
            raise Refusal(texts.BRIEF_IS_OFF.fill())
        return await briefs.compose(session, staying, replaces_window=True)

    async def _by_brief(self, session: Session, usage: Usage, span: Sequence[Node] = (), ending: str = "") -> bool:
        """Put the brief in the place of the window, or of that span. Returns False if it would be no smaller."""
        if session.engine and not session.engine.takes_summary:
            raise Refusal(texts.HOST_TAKES_NO_SUMMARY.fill())
        if not (span := span or region(usage.nodes, self._tool)):
            return False
        staying = {node.seq for node in usage.nodes} - {node.seq for node in span}
        text = await self._compose(session, staying) + ending
        if usage.count(text) + _FRAME_TOKENS >= freed_by(span):
            return False
        try:
            await self._engine.compact_region(session.id, span[0].seq, span[-1].seq, text)
        except NotSmaller:
            return False
        return True

    def _explain(self, session: Session, trouble: str | Exception) -> str:
        return clip(translate(trouble, self._ctx.language(session)), _CAUSE_CHARS)


def _done(usage: Usage, trouble: str = "") -> Outcome:
    """Describe the window that has just opened, in the figures of the budget line."""
    freed = max((usage.change.tokens_before or 0) - usage.used, 0)
    text = texts.DONE.fill(closed=usage.compactions, opened=usage.compactions + 1, tokens=freed)
    return Outcome("done", texts.WITH_REMARK.fill(text=text, remark=trouble) if trouble else text, trouble)


def has_fresh_checkpoint(pages: Pages, usage: Usage) -> bool:
    """Return whether the latest checkpoint is fresh. A hook's note counts only if the hook tagged it as one."""
    written = (note for note in reversed(pages.notes) if note.is_checkpoint)
    latest = next((note for note in written if note.source != "hook" or note.tag == "checkpoint"), None)
    return latest is not None and _is_fresh(latest, usage)


def _is_fresh(checkpoint: Note, usage: Usage) -> bool:
    """Return whether a checkpoint was written since the reminder or in the last few steps.

    One from before the latest compaction or pruning never is.
    """
    written_at = checkpoint.position if checkpoint.seq is None else checkpoint.seq
    if written_at is None:  # the command line knows only the time
        return usage.reminder is not None and checkpoint.ts >= usage.reminder.time
    if usage.reminder and written_at >= usage.reminder.seq:
        return True
    later_replies = sum(node.kind == "assistant" and node.seq > written_at for node in usage.nodes)
    return written_at > usage.shrunk_at and later_replies <= RECENT_STEPS
