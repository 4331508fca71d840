"""Take requests for a new window, tell the model how each ended, and watch over those that nobody takes.

The compacting is done by `rollover_consumer`, in the realm that has the session's engine.
"""

from collections.abc import Callable
from typing import ClassVar

from msgspec import Struct

from dsh_hooks.config import RolloverConfig
from dsh_hooks.meter import Meter, section_name
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.outcomes import TAG, Outcomes, outcome
from dsh_hooks.rollover.requests import Asker, post_request, rollover_flags
from dsh_hooks.rollover.watchdog import Watchdog
from dsh_realms import Claim, Context, Next, Opening, PreStep, Refusal, Session, SessionClosed, Step

inject = ("sessions", "archive", "meter", "notes")
provides = ("rollover",)
Config = RolloverConfig

_PATROL_SECONDS = 1


class Rollover:
    service_name: ClassVar[str] = "rollover"

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._notes = ctx, ctx.service(Notes)
        self.flags = rollover_flags(ctx.home)
        self.outcomes = Outcomes(ctx, self._notes.notebook)
        self._raised: set[str] = set()
        self._consumers: list[Callable[[Session], bool]] = []

    async def request(self, session: Session, *, source: Asker = "user", checkpoint: str = "") -> None:
        """If the checkpoint cannot be saved this raises `Refusal`, and nothing is requested."""
        settings, saved = self._ctx.settings, bool(checkpoint.strip())
        try:
            if saved and source == "model":
                tool = f"{settings.tool_prefix}new_window"
                await self._notes.save_checkpoint(session, checkpoint, tool=tool, tag="checkpoint")
            elif saved:
                await self._notes.append(session.id, checkpoint, tag="checkpoint", source=source)
            now = self._ctx.clock.millis()
            await self._ctx.offload(post_request, self.flags, session.id, ts=now, source=source, checkpoint=saved)
        except OSError as error:
            raise Refusal(texts.NOT_REQUESTED(settings.language, cause=error)) from error
        self._raised.add(session.id)

    async def claim(self, session: Session) -> Claim | None:
        """The request in memory is only a hint. Whoever renames the file has the request."""
        if session.id not in self._raised and not self.flags.is_raised(session.id):
            return None
        self._raised.discard(session.id)
        return await self._ctx.offload(self.flags.claim, session.id, session.seq)

    def attend(self, serves: Callable[[Session], bool]) -> Callable[[], None]:
        """A consumer says which sessions it will take requests from. Returns the undo."""
        self._consumers.append(serves)
        return lambda: self._consumers.remove(serves)

    def has_consumer(self, session: Session) -> bool:
        return any(serves(session) for serves in self._consumers)


class Arguments(Struct):
    checkpoint: str = ""


def apply(ctx: Context, config: RolloverConfig) -> None:
    rollover, meter, language = ctx.provide(Rollover, Rollover(ctx)), ctx.service(Meter), ctx.settings.language
    flags, outcomes = rollover.flags, rollover.outcomes
    watchdog = Watchdog(ctx, config, flags, outcomes, rollover.has_consumer)
    ctx.every(_PATROL_SECONDS)(watchdog.patrol)

    @ctx.tool(f"{ctx.settings.tool_prefix}new_window", texts.TOOL(language), {"checkpoint": texts.CHECKPOINT(language)})
    async def new_window(args: Arguments, session: Session) -> str:
        await rollover.request(session, source="model", checkpoint=args.checkpoint)
        return (texts.SAVED_AND_REQUESTED if args.checkpoint.strip() else texts.REQUESTED)(language)

    @ctx.on(PreStep, order=-90)
    async def oversee(event: PreStep, next: Next[Step]) -> Step:
        session = event.session
        await watchdog.before_step(session)
        if not flags.is_raised(session.id) or (flag := flags.peek(session.id)) is None:
            return await next()
        if session.engine is None and not rollover.has_consumer(session):
            await watchdog.retire(session.id, flag, outcome("no-engine", ctx.settings))
        step = await next()
        if flags.peek(session.id) == flag:
            watchdog.passed_over[session.id] = flag
        return step

    @ctx.on(Opening, order=-100)
    async def tell(event: Opening, next: Next[Step]) -> Step:
        step = await next()
        text = step.proceeds and await outcomes.untold(event.session_id, await meter.usage(event.session))
        return step.add(section_name(TAG), text) if text else step

    @ctx.on(SessionClosed)
    def forget(event: SessionClosed) -> None:
        outcomes.forget(event.session_id)
        watchdog.passed_over.pop(event.session_id, None)
        rollover._raised.discard(event.session_id)
