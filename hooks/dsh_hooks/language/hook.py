"""The `language` hook, which tells the runtime what each session's user types in, for `language = "auto"`."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path

from dsh_hooks.archive import ancestry, open_session
from dsh_hooks.archive_hook import Archive
from dsh_hooks.language.typed import TypedLanguage
from dsh_realms import (
    Context,
    HookConfig,
    HostError,
    Language,
    Languages,
    Message,
    Next,
    Opening,
    Refusal,
    Session,
    SessionClosed,
    SessionEvent,
    Step,
)

inject = ("archive",)
provides = ("languages",)


class SessionLanguages:
    """Reads each session's language from its log, so that it is the same after a restart and in a fork.

    A session whose user has not shown one, such as a subagent, has that of its parent.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._archive = ctx.service(Archive)
        self._known: dict[str, Language] = {}

    def of(self, session_id: str) -> Language | None:
        """Return a session's language, or None if it has not been learnt."""
        return self._known.get(session_id)

    async def learn(self, session: Session, incoming: Sequence[Message] = ()) -> None:
        """Read a session's language from its log, if it is not known yet or messages are on their way into the log."""
        if self._ctx.settings.language != "auto" or (session.id in self._known and not incoming):
            return
        typed, inherited = TypedLanguage(), self.of(session.parent or "")
        typed.language, typed.awaits_parent = self.of(session.id), session.parent is not None
        with suppress(Refusal, HostError, OSError):  # a new session has no transcript yet, and others report damage
            await self._archive.flush_if_live(session.id)
            if session.transcript:
                typed, inherited = await self._ctx.offload(self._read, Path(session.transcript))
        for message in incoming:
            if message.kind == "user" and not typed.awaits_parent:
                typed.hear(message.text)
        self._known[session.id] = typed.language or inherited or "en"

    def _read(self, transcript: Path) -> tuple[TypedLanguage, Language | None]:
        """Return a copy of the session's fold, and the first language that it or an ancestor has."""
        folds = (
            self._archive.ask(each, TypedLanguage, copy, masks=False) for each in ancestry(open_session(transcript))
        )
        own = next(folds)
        return own, own.language or next((each.language for each in folds if each.language), None)

    def _forget(self, event: SessionClosed) -> None:
        self._known.pop(event.session_id, None)


def apply(ctx: Context, config: HookConfig) -> None:
    """Provide `Languages`, and learn a session's language before any other hook writes to it."""
    languages = ctx.provide(Languages, SessionLanguages(ctx))
    if ctx.settings.language != "auto":
        return
    ctx.on(SessionClosed)(languages._forget)

    @ctx.on(Opening, order=-1000, idle=lambda session: languages.of(session.id) is not None)
    async def follow(event: Opening, next: Next[Step]) -> Step:
        await languages.learn(event.session, event.messages)
        return await next()

    @ctx.on(SessionEvent, types=("assistant/message", "command/run"), order=-900)
    async def catch_up(event: SessionEvent) -> None:
        """After a restart, a tool call or a command can come before any step."""
        if session := ctx.session(event.session_id):
            await languages.learn(session)
