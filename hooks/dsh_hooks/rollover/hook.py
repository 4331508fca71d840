"""Takes requests for a new window, tells the model how each ended, and watches over those that nobody takes.

The compacting is done by `rollover_consumer`, in the realm that has the session's engine.
"""

from collections.abc import Callable
from typing import ClassVar

from msgspec import Struct

from dsh_hooks.config import RolloverConfig
from dsh_hooks.flags import Asker, post_request, rollover_flags
from dsh_hooks.meter import Meter
from dsh_hooks.notes import Notes
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.outcomes import TAG, Outcomes
from dsh_hooks.rollover.refusals import Refusals
from dsh_hooks.rollover.watchdog import Watchdog
from dsh_hooks.transcripts import section_name
from dsh_realms import Claim, Context, Next, Opening, PreStep, Refusal, Session, SessionClosed, Step

inject = ("sessions", "archive", "meter", "notes")
provides = ("rollover",)
Config = RolloverConfig

_PATROL_SECONDS = 1


class Rollover:
    """The service by which hooks ask for a new window, and by which consumers take those requests."""

    service_name: ClassVar[str] = "rollover"

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._notes = ctx.service(Notes)
        self.flags = rollover_flags(ctx.home)
        self.outcomes = Outcomes(ctx, self._notes.notebook)
        self.refusals = Refusals(ctx)
        self._consumers: list[Callable[[Session], bool]] = []

    async def request(self, session: Session, *, source: Asker = "hook", checkpoint: str = "") -> None:
        """Ask for a new window at the session's next step. `source` is who asks, and who wrote the checkpoint.

        If the checkpoint cannot be saved this raises `Refusal`, and nothing is requested.
        """
        saved = bool(checkpoint.strip())
        try:
            if saved and source == "model":
                tool = f"{self._ctx.settings.tool_prefix}new_window"
                await self._notes.save_checkpoint(session, checkpoint, tool=tool, tag="checkpoint")
            elif saved:
                await self._notes.append(session.id, checkpoint, tag="checkpoint", source=source)
            now = self._ctx.clock.millis()
            await self._ctx.offload(post_request, self.flags, session.id, ts=now, source=source, checkpoint=saved)
        except OSError as error:
            raise Refusal(texts.NOT_REQUESTED.fill(cause=error)) from error

    async def cancel(self, session: Session) -> bool:
        """Take back the session's request. Returns False if none is waiting any more."""
        if claim := await self.claim(session):
            with claim:
                await self._ctx.offload(claim.finish)
        return claim is not None

    async def claim(self, session: Session) -> Claim | None:
        """Take the session's request, if one is waiting. Of all the consumers that try, only one gets it."""
        if not self.flags.is_raised(session.id):
            return None
        return await self._ctx.offload(self.flags.claim, session.id, session.seq)

    def attend(self, serves: Callable[[Session], bool]) -> Callable[[], None]:
        """Register a consumer for the sessions that `serves` accepts. Returns a function that removes it."""
        self._consumers.append(serves)
        return lambda: self._consumers.remove(serves)

    def has_consumer(self, session: Session) -> bool:
        """Return whether anything would take a request from this session."""
        return any(serves(session) for serves in self._consumers)


class NewWindowArguments(Struct):
    """The arguments of the `new_window` tool."""

    checkpoint: str = ""


def apply(ctx: Context, config: RolloverConfig) -> None:
    """Provide the `Rollover` service and the `new_window` tool, and start the watchdog."""
    rollover = ctx.provide(Rollover, Rollover(ctx))
    meter = ctx.service(Meter)
    language = ctx.language()
    watchdog = Watchdog(ctx, config, rollover.flags, rollover.outcomes, rollover.has_consumer)
    ctx.every(_PATROL_SECONDS)(watchdog.patrol)
    ctx.on(PreStep, order=-90, idle=watchdog.has_no_request)(watchdog.watch_step)

    @ctx.tool(f"{ctx.settings.tool_prefix}new_window", texts.TOOL(language), {"checkpoint": texts.CHECKPOINT(language)})
    async def new_window(args: NewWindowArguments, session: Session) -> str:
        await rollover.request(session, source="model", checkpoint=args.checkpoint)
        return (texts.SAVED_AND_REQUESTED if args.checkpoint.strip() else texts.REQUESTED)(ctx.language(session))

    @ctx.on(PreStep, order=-500, idle=lambda session: session.id in meter.ceilings)
    async def recall_refusals(event: PreStep, next: Next[Step]) -> Step:
        await rollover.refusals.recall(event.session)
        return await next()

    async def has_no_outcome(session: Session) -> bool:
        return not await rollover.outcomes.unsent(session, await meter.usage(session))

    @ctx.on(Opening, order=-100, idle=has_no_outcome)
    async def send_outcomes(event: Opening, next: Next[Step]) -> Step:
        step = await next()
        text = step.proceeds and await rollover.outcomes.unsent(event.session, await meter.usage(event.session))
        return step.add(section_name(TAG), text) if text else step

    @ctx.on(SessionClosed)
    def forget(event: SessionClosed) -> None:
        rollover.outcomes.forget(event.session_id)
        watchdog.passed_over.pop(event.session_id, None)
