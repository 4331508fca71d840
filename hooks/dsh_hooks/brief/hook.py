"""The `brief` hook, which has contributors put a brief together and gives it to the model after every compaction."""

from collections.abc import Awaitable, Callable, Container, Iterable
from copy import deepcopy
from typing import ClassVar

from msgspec.structs import replace

from dsh_hooks.archive import StoredSession, redaction_of
from dsh_hooks.archive_hook import Archive
from dsh_hooks.brief import notes, texts
from dsh_hooks.brief.briefing import Brief, Briefing, Contributor
from dsh_hooks.brief.dialogue.contributors import earlier_messages, request_in_hand
from dsh_hooks.brief.digest import Digest
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.room import render, room_for
from dsh_hooks.brief.windows import about_masks, today, windows
from dsh_hooks.brief.work import attachments, in_hand
from dsh_hooks.brief.work import contributors as work
from dsh_hooks.config import RolloverConfig, or_default
from dsh_hooks.formatting import excerpt, quote
from dsh_hooks.measure import estimate
from dsh_hooks.meter import Meter
from dsh_hooks.notebook import Mention, Pages, Received, blank_pages, verify
from dsh_hooks.redaction import Redaction
from dsh_hooks.transcripts import section_name
from dsh_realms import (
    ROOT,
    Context,
    HookConfig,
    HostError,
    Language,
    Languages,
    Next,
    Opening,
    Refusal,
    Session,
    Step,
    Text,
    translate,
)

inject = ("archive", "meter")
provides = ("briefs",)

FIRST_CONTRIBUTORS = (today, notes.pins, earlier_messages, notes.handed_over, notes.checkpoint, *work.CONTRIBUTORS)
LAST_CONTRIBUTORS = (windows, request_in_hand)
"""The built-in contributors in the order of their parts. Those of other hooks come between the two."""

_SHARE_OF_REPLACED = 0.8
"""The text in hand keeps a brief within this share of the window that it replaces. DSH takes only a smaller one."""


class Briefs:
    """The service that composes briefs. Its methods raise `Refusal` or `OSError` if the transcript cannot be read."""

    service_name: ClassVar[str] = "briefs"

    def __init__(self, ctx: Context, max_chars: int | None) -> None:
        self.notebook = ctx.service(Archive).notebook
        self.max_chars = max_chars
        self.masks = True
        """Whether credentials are masked. Only `--unmasked` turns it off, in a process of its own."""
        self._ctx = ctx
        self._archive = ctx.service(Archive)
        self._meter = ctx.service(Meter)

    async def compose(self, session: Session, in_view: Container[int], *, replaces_window: bool = False) -> str:
        """Write the brief of a live session. With `replaces_window`, it is to take the present window's place."""
        briefing = await self.prepare(session, await self._archive.own(session))
        return await self._write(replace(briefing, in_view=in_view, replaces_window=replaces_window))

    async def without_transcript(self, session: Session, cause: Exception) -> str:
        """Write a brief that holds only the notes, and says why the rest is missing."""
        briefing = await self.prepare(session, None)
        pages = _with_warning(briefing.pages, texts.UNREADABLE, cause, briefing.language)
        return await self._write(replace(briefing, pages=pages))

    async def preview(self, stored: StoredSession) -> str:
        """Write what a new window would hold now. The session need not be open."""
        session = self._ctx.session(stored.id) or session_of(stored)
        await self._archive.flush_if_live(stored.id)
        return await self._write(replace(await self.prepare(session, stored), replaces_window=True))

    async def prepare(self, session: Session, stored: StoredSession | None) -> Briefing:
        """Read all that contributors need."""
        ctx = self._ctx
        if not ctx.serves(session):
            raise Refusal(texts.IS_OFF.fill())
        if languages := ctx.find(Languages, session):  # a session that is not open has had no step to learn it in
            await languages.learn(session)
        digest = await ctx.offload(self._digest, stored)
        pages, received = await ctx.offload(self._read_notes, session, stored, digest.conversation.mentions)
        prefix = ctx.settings.tool_prefix
        tools = {name for name in ("history_read", "history_search", "notes") if ctx.has_tool(prefix + name, session)}
        return Briefing(
            session_id=session.id,
            session=session,
            stored=stored,
            digest=digest,
            pages=pages,
            received=received,
            language=ctx.language(session),
            now=ctx.clock.millis(),
            tool_prefix=prefix,
            tools=tools if stored else tools & {"notes"},
        )

    async def collect(self, briefing: Briefing) -> Brief:
        """Ask every contributor for its parts."""

        async def empty() -> Brief:
            return Brief(briefing.language)

        brief = await self._ctx.bus.waterfall(briefing, empty)
        return brief.add_parts(await self._ctx.offload(lambda: list(about_masks(briefing, brief))))

    def _digest(self, stored: StoredSession | None) -> Digest:
        return self._archive.ask(stored, Digest, deepcopy, masks=self.masks) if stored else Digest()

    def _read_notes(
        self, session: Session, stored: StoredSession | None, mentions: Iterable[Mention]
    ) -> tuple[Pages, dict[Mention, Received]]:
        """Read the session's notes and those of its handoffs. A file that cannot be read costs only what it holds."""
        language = self._ctx.language(session)
        try:
            pages = self.notebook.read_with_inherited(stored) if stored else self.notebook.read(session.id)
        except (Refusal, OSError) as error:
            pages = _with_warning(Pages([], []), texts.NOTES_UNREADABLE, error, language)
        received: dict[Mention, Received] = {}
        for mention in mentions:
            try:
                received |= verify([mention], self.notebook)
            except (Refusal, OSError) as error:
                pages = _with_warning(pages, texts.HANDOFF_UNREADABLE, error, language)
        return blank_pages(pages, Redaction(masks=self.masks)), received

    async def blank(self, stored: StoredSession | None, text: str) -> str:
        """Redact a text that is not from a session's log, such as git's or a hook's."""
        redaction = (
            redaction_of(self._ctx.home, stored.path, masks=self.masks) if stored else Redaction(masks=self.masks)
        )
        return await self._ctx.offload(redaction.blank, text)

    async def _write(self, briefing: Briefing) -> str:
        return await self.blank(briefing.stored, await self._fit(briefing))

    async def _fit(self, briefing: Briefing) -> str:
        brief = await self.collect(briefing)
        if briefing.session.model is None:
            return await self._ctx.offload(
                render, brief, room_for(briefing.digest.window_log.threshold, 0, self.max_chars, estimate)
            )
        usage = await self._meter.usage(briefing.session)
        reading = await self._meter.read(briefing.session)
        leaving = [node for node in usage.nodes if node.seq not in briefing.in_view and node.kind != "system"]
        staying = reading.used - round(sum(node.tokens for node in leaving))
        room = room_for(reading.threshold.tokens, staying, self.max_chars, usage.count)
        text = await self._ctx.offload(render, brief, room)
        limit = round(_SHARE_OF_REPLACED * sum(node.tokens for node in leaving if not node.is_put_back))
        if briefing.replaces_window and usage.count(text) > limit:
            rest = await self._ctx.offload(render, in_hand.within(brief, 0), room)
            return await self._ctx.offload(render, in_hand.within(brief, limit - usage.count(rest)), room)
        return text


def _with_warning(pages: Pages, text: Text, cause: Exception, language: Language) -> Pages:
    """Put a warning before the others, since a brief shows only the first few."""
    warning = text(language, cause=excerpt(translate(cause, language), 300))
    return pages._replace(warnings=[warning, *pages.warnings])


def session_of(stored: StoredSession) -> Session:
    """Describe a session that is not open, as far as its transcript's header does."""
    header = stored.header
    return Session(stored.id, header.preset or ROOT, header.cwd, header.parent, str(stored.path))


def apply(ctx: Context, config: HookConfig) -> None:
    """Provide `Briefs`, put the built-in contributors on `Briefing`, and add a brief to a window that has none."""
    max_chars = or_default(ctx.config_of("rollover"), RolloverConfig).brief_max_chars
    briefs = ctx.provide(Briefs, Briefs(ctx, max_chars))
    meter = ctx.service(Meter)
    # In a waterfall the handler with the highest order is the first to add its parts.
    for order, contributors in ((100, FIRST_CONTRIBUTORS), (-100, LAST_CONTRIBUTORS)):
        for contributor in reversed(contributors):
            ctx.on(Briefing, order=order)(_handler(ctx, contributor))

    attachments.keep_in_view(ctx)

    async def needs_no_brief(session: Session) -> bool:
        usage = await meter.usage(session)
        return not usage.compactions or usage.has_said("brief")

    @ctx.on(Opening, order=-200, idle=needs_no_brief)
    async def add_brief(event: Opening, next: Next[Step]) -> Step:
        step = await next()
        if (event.turn, event.step) == (2, 1):
            await _check_the_log(ctx, event.session)
        if not step.proceeds or await needs_no_brief(event.session):
            return step
        usage = await meter.usage(event.session)
        try:
            text = await briefs.compose(event.session, {node.seq for node in usage.nodes})
        except (Refusal, HostError, OSError) as error:
            _warn_of_unreadable_log(ctx, event.session, error)
            text = await briefs.without_transcript(event.session, error)
        return step.add(section_name("brief"), text)


async def _check_the_log(ctx: Context, session: Session) -> None:
    """Tell the person if a session's log cannot be read, before that costs them a window."""
    try:
        await ctx.service(Archive).own(session)
    except (Refusal, HostError, OSError) as error:
        _warn_of_unreadable_log(ctx, session, error)


def _warn_of_unreadable_log(ctx: Context, session: Session, cause: Exception) -> None:
    ctx.warn(texts.LOG_UNREADABLE.fill(id=quote(session.id), cause=cause), texts.CHECK_THE_VERSION.fill())


def _handler(ctx: Context, contributor: Contributor) -> Callable[[Briefing, Next[Brief]], Awaitable[Brief]]:
    """Make a handler of a contributor. If it fails the model is told, or it would take the brief to be complete."""

    async def add_parts(event: Briefing, next: Next[Brief]) -> Brief:
        brief = await next()
        try:
            return await ctx.offload(lambda: brief.add_parts(contributor(event)))
        except Exception as error:
            notice = texts.PART_FAILED.fill(name=quote(contributor.__name__), cause=excerpt(repr(error)))
            ctx.log(notice)
            label = translate(notice, event.language)
            return brief.add_parts([event.passage("warning", label, "", priority=Rank.ESSENTIAL)])

    return add_parts
