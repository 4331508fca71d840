"""After every compaction, give the model a brief: its task, its checkpoint and lists of what it has done."""

from collections.abc import Callable, Container
from dataclasses import replace
from typing import ClassVar, TypeVar

from dsh_hooks.archive import Archive
from dsh_hooks.brief import texts
from dsh_hooks.brief.compose import RUNNING_ROOM_FACTOR, TOOLS, Brief, gather
from dsh_hooks.brief.digest import Digest
from dsh_hooks.config import RolloverConfig, or_default
from dsh_hooks.meter import Meter, section_name
from dsh_hooks.notes import Access
from dsh_realms import Context, HookConfig, HostError, Next, Opening, Refusal, Session, Step

inject = ("archive", "meter")
provides = ("briefs",)

T = TypeVar("T")


class Briefs:
    """Composes the brief of a live session."""

    service_name: ClassVar[str] = "briefs"

    def __init__(self, ctx: Context) -> None:
        self.room = or_default(ctx.config_of("rollover"), RolloverConfig).brief_max_chars
        self._ctx = ctx
        self._archive = ctx.service(Archive)
        self._notebook = Access(ctx).notebook

    async def use(self, session: Session, work: Callable[[Brief], T]) -> T:
        """Run `work` in a thread, on the brief of the session as it is now."""
        settings = self._ctx.settings
        lacks = {name for name in TOOLS if not self._ctx.has_tool(settings.tool_prefix + name, session)}
        return await self._archive.consult(
            session, Digest, lambda stored, digest: work(gather(stored, digest, self._notebook, settings, lacks))
        )

    async def compose(self, session: Session, in_view: Container[int], closing_at: int | None = None) -> str:
        """Write the brief. Raises `Refusal` or `OSError` if the transcript or the notes cannot be read."""
        return await self.use(session, lambda each: self._render(replace(each, in_view=in_view, closing_at=closing_at)))

    async def without_transcript(self, session: Session, cause: Exception) -> str:
        """Write a brief that holds only the checkpoint, and says why the rest is missing."""
        settings = self._ctx.settings
        pages = await self._ctx.offload(self._notebook.read, session.id)
        warning = texts.UNREADABLE(settings.language, cause=str(cause)[:300])
        brief = Brief(session.id, Digest(), pages, {}, settings.language, settings.tool_prefix, TOOLS)
        return f"{brief.render(self.room - len(warning) - 1, 0)}\n{warning}"

    def _render(self, brief: Brief) -> str:
        return brief.render(self.room, self.room * RUNNING_ROOM_FACTOR)


def apply(ctx: Context, config: HookConfig) -> None:
    """Provide `Briefs`, and add a brief to a step whose window has none."""
    briefs = ctx.provide(Briefs, Briefs(ctx))
    meter = ctx.service(Meter)

    @ctx.on(Opening, order=-200)
    async def add_brief(event: Opening, next: Next[Step]) -> Step:
        step = await next()
        usage = await meter.usage(event.session)
        if not step.proceeds or not usage.compactions or usage.has_said("brief"):
            return step
        try:
            text = await briefs.compose(event.session, {node.seq for node in usage.nodes})
        except (Refusal, HostError, OSError) as error:
            ctx.log(f"the brief lacks what the transcript holds: {error}")
            text = await briefs.without_transcript(event.session, error)
        return step.add(section_name("brief"), text)
