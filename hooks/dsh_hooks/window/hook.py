"""The `window` hook, which lets a session's window be chosen in the picker, by `/window`, by a route or by a flag."""

from typing import Any

import msgspec
from msgspec.structs import replace

from dsh_hooks import __version__
from dsh_hooks.measure import LIMIT_NOTICES, Reading
from dsh_hooks.meter import Meter
from dsh_hooks.notebook import Note
from dsh_hooks.notes import Notes
from dsh_hooks.window import texts
from dsh_hooks.window.choices import WindowConfig
from dsh_hooks.window.service import Windows
from dsh_hooks.window.status import WindowStatus
from dsh_realms import (
    Context,
    Engine,
    Language,
    Limits,
    Models,
    Next,
    NoArguments,
    PreStep,
    Refusal,
    Session,
    SessionClosed,
    Sessions,
    Step,
    escape_id,
)

__all__ = ["Windows"]

inject = ("sessions", "models", "limits")
provides = ("windows",)
Config = WindowConfig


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


class WindowAsked(msgspec.Struct, rename="camel"):
    """The arguments of the `state` route. `provider` and `model` name a model that the session has not used yet."""

    session_id: str
    provider: str = ""
    model: str = ""
    language: Language | None = None
    """The page's language. The picker gives it, and gets its `menu` in return."""


class Chosen(WindowAsked):
    """The body of the `set` route."""

    window: int | str | None = None


def apply(ctx: Context, config: Config) -> None:
    """Provide `Windows`, bring a session's window up to date before each step, and offer the command and the routes."""
    windows = ctx.provide(Windows, Windows(ctx, config))
    limits = ctx.service(Limits)
    models = ctx.service(Models)
    notices = LimitNotices(ctx)
    ctx.on(SessionClosed)(windows.forget)
    ctx.on(SessionClosed)(notices.forget)

    async def find(asked: WindowAsked) -> Session:
        """Describe the session. One that is not open gets what a new one would: the default model and DSH's rule."""
        escape_id(asked.session_id)  # refuses an empty or endless id
        live = await ctx.service(Sessions).get(asked.session_id)
        if live and not ctx.serves(live):
            raise Refusal(texts.OFF.fill())
        if live:  # otherwise the flag may be meant for another DSH on the same home
            await windows.update(live)
        session = live or Session(asked.session_id, model=await models.describe(), engine=Engine())
        named = (asked.provider, asked.model)
        if all(named) and not (session.model and (session.model.provider, session.model.name) == named):
            return msgspec.structs.replace(session, model=await models.describe(*named))
        return session

    async def status_of(session: Session) -> WindowStatus:
        """Describe the session's window beside what it holds."""
        meter = ctx.session(session.id) and ctx.find(Meter, session)
        return replace(windows.status(session), used=(await meter.read(session)).used if meter else 0)

    @ctx.on(PreStep, order=-400, idle=windows.is_up_to_date)
    async def update(event: PreStep, next: Next[Step]) -> Step:
        await windows.update(event.session)
        step = await next()
        if meter := ctx.find(Meter, event.session):
            await notices.check(event.session, await meter.read(event.session, preamble=event.preamble))
        return step

    @ctx.command("window", texts.COMMAND.fill(), "[300K | default | full]")
    async def command(text: str, session: Session) -> str:
        await windows.update(session)
        if text.strip():
            await windows.choose(session, text)
        return (await status_of(session)).describe(ctx.page_language(session), changed=bool(text.strip()))

    @ctx.route("GET", "/dsh-window/api/state", local=True)
    async def state(args: WindowAsked) -> dict[str, Any]:
        status = await status_of(await find(args))
        answer = status.state(args.language or ctx.page_language(status.session))
        return answer | ({"menu": status.menu(args.language)} if args.language else {})

    @ctx.route("POST", "/dsh-window/api/set", local=True)
    async def choose(args: Chosen) -> dict[str, Any]:
        session = await find(args)
        await windows.choose(session, args.window)
        return windows.status(session).state(args.language or ctx.page_language(session))

    @ctx.route("GET", "/dsh-window/api/health", local=True)
    async def health(args: NoArguments) -> dict[str, Any]:
        return {
            "plugin": "dsh-hooks",
            "version": __version__,
            "sessions": sum(limit.chosen for limit in limits.held.values()),
            "diagnostics": await limits.patches(),
            "settings": msgspec.to_builtins(config),
        }
