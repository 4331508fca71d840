"""Give each session its own context window, chosen in the picker, by `/window`, by a route or by a flag.

The host holds the choices and applies them, so they outlast this process and cost a step no round trip.
`window_guard` compacts a narrowed window that is full.
"""

from typing import Any, ClassVar

import msgspec

from dsh_hooks import __version__
from dsh_hooks.meter.threshold import threshold_of
from dsh_hooks.notes import Notes
from dsh_hooks.window import texts
from dsh_hooks.window.choices import Choices, WindowConfig, limit_for, window_flags
from dsh_realms import (
    Context,
    Engine,
    Flag,
    Limits,
    Models,
    Next,
    NoArguments,
    PreStep,
    Refusal,
    Session,
    Sessions,
    Step,
    escape_id,
)

inject = ("sessions", "models", "limits")
provides = ("windows",)
Config = WindowConfig

MAX_OVERRIDES = 10_000
"""A route may name a session that does not exist yet, so nothing else bounds them."""


class Asked(msgspec.Struct, rename="camel"):
    """`provider` and `model` name a model that the session has not used yet."""

    session_id: str
    provider: str = ""
    model: str = ""


class Chosen(Asked):
    window: int | str | None = None


class Windows:
    """One for all realms, as the host's limits are. A realm can only turn it off."""

    service_name: ClassVar[str] = "windows"

    def __init__(self, ctx: Context, config: Config) -> None:
        self._ctx, self._config, self._language = ctx, config, ctx.settings.language
        self._limits, self._flags = ctx.service(Limits), window_flags(ctx.home)
        self._refused: dict[str, str] = {}
        """Why a session's latest flag was refused, until its next choice."""
        self._taken: dict[str, Flag] = {}
        """Flags that have had their effect and are still on disk."""
        for session_id, limit in list(self._limits.held.items()):  # the settings may have changed meanwhile
            self._limits.set(session_id, limit_for(limit.window, config))

    async def find(self, asked: Asked) -> Session:
        """A session that is not open gets what a new one would: the default model, and DSH's default rule."""
        escape_id(asked.session_id)  # refuses an empty or endless id
        live, models = await self._ctx.service(Sessions).get(asked.session_id), self._ctx.service(Models)
        if live and not self._ctx.serves(live):
            raise Refusal(texts.OFF(self._language))
        session = live or Session(asked.session_id, model=await models.describe(), engine=Engine())
        model, named = session.model, (asked.provider, asked.model)
        if all(named) and not (model and (model.provider, model.name) == named):
            session = msgspec.structs.replace(session, model=await models.describe(*named))
        if live:  # otherwise the flag may be meant for another DSH on the same home
            await self.take_flag(live)
        return session

    async def choose(self, session: Session, typed: object) -> None:
        """A flag that is still waiting is an older wish, and must not undo this one at the next step."""
        self._set(session, typed)
        if self._flags.is_raised(session.id) and (flag := self._flags.peek(session.id)):
            await self._remove(session.id, flag)

    async def take_flag(self, session: Session) -> None:
        """Applied first and removed afterwards: a crash in between repeats the request, and never loses it."""
        if not self._flags.is_raised(session.id):
            return
        flag = self._flags.peek(session.id)
        if flag is None or flag == self._taken.get(session.id):
            return
        self._taken[session.id] = flag
        try:
            if "window" not in flag:
                raise Refusal(texts.UNREADABLE_FLAG(self._language, name=f"window/{escape_id(session.id)}.json"))
            self._set(session, flag["window"])
        except Refusal as error:
            await self._report(session.id, texts.FLAG_REFUSED(self._language, cause=error))
        await self._remove(session.id, flag)

    def state(self, session: Session) -> dict[str, Any]:
        choices = self._choices(session)
        allowed = threshold_of(session.model, session.engine, self._limits.held.get(session.id))
        ours, engine = allowed.compacts and allowed.cause != "host", session.engine or Engine()
        return {
            "sessionId": session.id,
            "base": allowed.base,
            "override": choices.override,
            "effective": allowed.window,
            "presets": choices.presets,
            "compaction": {
                "mode": "window" if ours else "official",
                "ratio": 1 if ours else engine.threshold_ratio,
                "headroom": 0 if ours else engine.headroom_tokens,
                "reserved": allowed.max_tokens,
                "threshold": allowed.point if allowed.compacts else None,
            },
            "labels": {str(size): choices.label(size) for size in choices.shown},
            "refused": self._refused.get(session.id),
        }

    def describe(self, session: Session, *, changed: bool) -> str:
        """DSH shows the first line and folds the rest away."""
        choices, language = self._choices(session), self._language
        allowed = threshold_of(session.model, session.engine, self._limits.held.get(session.id))
        if allowed.base is None:
            return texts.UNKNOWN(language)
        text = texts.NARROWED if allowed.narrowed else texts.OUTSIZED if choices.override else texts.DEFAULT
        chosen = choices.spell(choices.override or allowed.base)
        lines = [text(language, base=choices.spell(allowed.base), window=chosen, override=chosen)]
        lines.append(texts.point(allowed, language))
        if allowed.max_tokens:
            lines.append(texts.REPLIES(language, tokens=allowed.max_tokens))
        commands = ", ".join(f"/window {size}" for size in [*map(choices.label, choices.presets), "default"])
        lines.append(texts.FROM_NEXT(language) if changed else texts.USAGE(language, commands=commands))
        if refused := self._refused.get(session.id):
            lines.append(refused)
        return "\n".join(lines)

    def _choices(self, session: Session) -> Choices:
        limit = self._limits.held.get(session.id)
        return Choices(self._config, session.model.window if session.model else None, limit.window if limit else None)

    def _set(self, session: Session, typed: object) -> None:
        window, held = self._choices(session).choose(typed, self._language), self._limits.held
        if window and session.id not in held and len(held) >= MAX_OVERRIDES:
            raise Refusal(texts.TOO_MANY(self._language, most=MAX_OVERRIDES))
        self._limits.set(session.id, limit_for(window, self._config) if window else None)
        self._refused.pop(session.id, None)

    async def _report(self, session_id: str, text: str) -> None:
        """Whoever wrote the flag is not waiting for an answer, so leave it wherever they may look."""
        self._refused[session_id] = text
        self._ctx.log(f"session {session_id!r}: {text}")
        if notes := self._ctx.find(Notes):
            try:
                await notes.append(session_id, text, tag="window", source="auto")
            except (Refusal, OSError) as error:
                self._ctx.log(f"that could not be noted: {error}")

    async def _remove(self, session_id: str, flag: Flag) -> None:
        def remove() -> None:
            if claim := self._flags.claim(session_id, only_if=lambda waiting: waiting == flag):
                with claim:
                    claim.finish()

        self._taken[session_id] = flag
        try:
            await self._ctx.offload(remove)
        except OSError as error:
            self._ctx.log(f"{self._flags.path(session_id)} was read but could not be removed: {error}")
        else:
            if self._taken.get(session_id) is flag:
                del self._taken[session_id]


def apply(ctx: Context, config: Config) -> None:
    windows, limits, language = ctx.provide(Windows, Windows(ctx, config)), ctx.service(Limits), ctx.settings.language

    @ctx.on(PreStep, order=-400)
    async def take_flag(event: PreStep, next: Next[Step]) -> Step:
        await windows.take_flag(event.session)
        return await next()

    @ctx.command("window", texts.COMMAND(language), "[300K | default]")
    async def command(text: str, session: Session) -> str:
        if text.strip():
            await windows.choose(session, text)
        else:
            await windows.take_flag(session)
        return windows.describe(session, changed=bool(text.strip()))

    @ctx.route("GET", "/dsh-window/api/state", local=True)
    async def state(args: Asked) -> dict[str, Any]:
        return windows.state(await windows.find(args))

    @ctx.route("POST", "/dsh-window/api/set", local=True)
    async def choose(args: Chosen) -> dict[str, Any]:
        session = await windows.find(args)
        await windows.choose(session, args.window)
        return windows.state(session)

    @ctx.route("GET", "/dsh-window/api/health", local=True)
    async def health(args: NoArguments) -> dict[str, Any]:
        return {
            "plugin": "dsh-hooks",
            "version": __version__,
            "sessions": len(limits.held),
            "diagnostics": await limits.patches(),
            "settings": msgspec.to_builtins(config),
        }
