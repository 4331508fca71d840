"""The `memory` hook: it tells a session of its project's entries and earlier sessions, and offers the commands."""

from copy import copy
from typing import Annotated

from msgspec import Meta

from dsh_hooks.archive_hook import Archive
from dsh_hooks.brief import Brief, Briefing, Briefs, Priority
from dsh_hooks.formatting import quote
from dsh_hooks.memory import texts
from dsh_hooks.memory.news import Told, brief_parts, earlier_line, entry_news, spell_entry
from dsh_hooks.memory.routes import offer_routes
from dsh_hooks.memory.service import Memories, folder_of
from dsh_hooks.memory.store import Memory, number_in
from dsh_hooks.notebook import CONTINUE_SECTION
from dsh_hooks.transcripts import section_name
from dsh_realms import (
    CompactionEnd,
    Context,
    HookConfig,
    HostError,
    Next,
    Opening,
    Refusal,
    Section,
    Session,
    SessionClosed,
    Step,
)

inject = ("archive", "sessions")
provides = ("memory",)


class MemoryConfig(HookConfig):
    """`[hooks.memory]`: how many of the project's earlier sessions a new one is told of."""

    earlier_sessions: Annotated[int, Meta(ge=0, le=10)] = 3


Config = MemoryConfig


class _Teller:
    """Adds to a step what its model has not been told. Until a file changes, a step costs two looks at the disk."""

    def __init__(self, ctx: Context, memories: Memories, earlier_sessions: int) -> None:
        self._ctx = ctx
        self._memories = memories
        self._earlier_sessions = earlier_sessions
        self._archive = ctx.service(Archive)
        self._memory_of: dict[str, Memory | None] = {}
        self._settled: dict[str, object] = {}

    def is_settled(self, session: Session) -> bool:
        return self._settled.get(session.id) == self._state(session)

    def look_again(self, event: CompactionEnd | SessionClosed) -> None:
        self._settled.pop(event.session_id, None)
        self._memory_of.pop(event.session_id, None)

    async def tell(self, event: Opening, next: Next[Step]) -> Step:
        step = await next()
        session = event.session
        if not step.proceeds or self.is_settled(session):
            return step
        state = self._state(session)
        sections = await self._untold(event)
        if not sections:  # only then, because a step can still be cancelled before it is logged
            self._settled[session.id] = state
        for section in sections:
            step = step.add(section.name, section.text)
        return step

    def _memory(self, session: Session) -> Memory | None:
        if session.id not in self._memory_of:
            self._memory_of[session.id] = self._memories.of(session) if folder_of(session) else None
        return self._memory_of[session.id]

    def _state(self, session: Session) -> object:
        memory = self._memory(session)
        return memory and memory.stamp(), self._archive.notebook.size(session.id)

    async def _untold(self, event: Opening) -> list[Section]:
        ctx, session = self._ctx, event.session
        memory = self._memory(session)
        notes = (await ctx.offload(self._archive.notebook.read, session.id)).notes
        asked = [(note.ts, note.continues) for note in notes if note.continues][-1:]  # a later request corrects one
        may_be_new = bool(event.messages) and session.parent is None and self._earlier_sessions > 0
        if not (asked or may_be_new or (memory and memory.stamp())):
            return []
        try:
            told = await self._archive.consult(session, Told, lambda _, fold: copy(fold), masks=False)
        except Refusal:
            if event.step > 1:
                raise
            told = Told()  # a new session has no transcript before its first request
        sections = await self._entries(session, memory, told) if memory else []
        sections += [await self._handoff(session, ts, each) for ts, each in asked if ts not in told.continued]
        is_new = may_be_new and not (told.has_prompt or asked)
        if is_new and (earlier := await self._memories.earlier(session, self._earlier_sessions)):
            tool = f"{ctx.settings.tool_prefix}history_search"
            sections.append(earlier_line(earlier, tool if ctx.has_tool(tool, session) else None, ctx.language(session)))
        return sections

    async def _entries(self, session: Session, memory: Memory, told: Told) -> list[Section]:
        """A new window has the entries in its brief. If there are no briefs, they are all told again."""
        is_lost = told.has_compacted and not self._ctx.find(Briefs, session)
        try:
            entries = await self._ctx.offload(memory.entries)
        except Refusal as error:
            self._ctx.log(str(error))
            text = texts.MISSING(self._ctx.language(session), cause=error)
            return [] if told.knows_of_damage else [Section(section_name("memory-missing"), text)]
        news = entry_news(entries, {} if is_lost else told.entries, self._ctx.language(session))
        return [news] if news else []

    async def _handoff(self, session: Session, asked: int, earlier_id: str) -> Section:
        try:
            text = await self._memories.take_over(session, earlier_id)
        except (Refusal, HostError, OSError) as error:
            text = texts.NOT_CONTINUED(self._ctx.language(session), id=quote(earlier_id), cause=error)
            self._ctx.log(f"session {session.id!r} could not continue {earlier_id!r}: {error}")
        return Section(section_name(CONTINUE_SECTION, asked=asked), text)


def apply(ctx: Context, config: MemoryConfig) -> None:
    """Provide `Memories`, tell each session what it lacks, add the entries to briefs, and offer the commands."""
    memories = ctx.provide(Memories, Memories(ctx, ctx.service(Archive)))
    teller = _Teller(ctx, memories, config.earlier_sessions)
    # Inside the news of pins, so that those which are taken over reach the same request.
    ctx.on(Opening, order=-140, idle=teller.is_settled)(teller.tell)
    ctx.on(CompactionEnd)(teller.look_again)
    ctx.on(SessionClosed)(teller.look_again)
    _offer_commands(ctx, memories)
    offer_routes(ctx, memories)

    @ctx.on(Briefing, order=50)
    async def add_entries(event: Briefing, next: Next[Brief]) -> Brief:
        brief = await next()
        if event.for_successor or not folder_of(event.session):  # a successor may be in another project
            return brief
        try:
            entries = await ctx.offload(lambda: memories.of(event.session).entries())
        except Refusal as error:
            label = event.say(texts.MISSING, cause=error)
            return brief.add_parts([event.passage("warning", label, "", priority=Priority.ESSENTIAL)])
        return brief.add_parts(brief_parts(event, entries))


def _offer_commands(ctx: Context, memories: Memories) -> None:
    @ctx.command("remember", texts.REMEMBER_COMMAND.fill(), texts.REMEMBER_HINT.fill())
    async def remember(text: str, session: Session) -> str:
        language = ctx.page_language(session)
        if text.strip().startswith(("#", "＃")) and (pin := number_in(text)):
            return texts.REMEMBERED(language, number=(await memories.keep_pin(session, pin)).number)
        if text.strip():
            return texts.REMEMBERED(language, number=(await memories.write(session, text, "user")).number)
        listed = [spell_entry(each, language) for each in await ctx.offload(memories.of(session).entries)]
        return "\n".join(listed) or texts.NOTHING(language)

    @ctx.command("continue", texts.CONTINUE_COMMAND.fill(), texts.CONTINUE_HINT.fill())
    async def continue_earlier(text: str, session: Session) -> str:
        language = ctx.page_language(session)
        return texts.WILL_CONTINUE(language, session=(await memories.ask_to_continue(session, text)).spell(language))
