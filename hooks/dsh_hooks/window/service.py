"""Keeps each session's choice of window, and takes the flags by which other processes ask for one."""

from pathlib import Path
from typing import ClassVar

import anyio
import msgspec

from dsh_hooks.measure import fit_to_model, threshold_of
from dsh_hooks.meter import Meter
from dsh_hooks.notes import Notes
from dsh_hooks.window import texts
from dsh_hooks.window.choices import FULL, Choices, WindowConfig, limit_for, means_default, means_full, window_flags
from dsh_hooks.window.status import WindowStatus
from dsh_realms import (
    Context,
    Flag,
    Limit,
    Limits,
    Refusal,
    Session,
    SessionClosed,
    escape_id,
    remove_file,
    session_file,
    state_dir,
    translate,
    write_atomically,
)

MAX_OVERRIDES = 10_000
"""How many sessions may have a window of their own. A route may name any id, so nothing else bounds them."""


class _Stored(msgspec.Struct):
    window: int | str


class SavedChoices:
    """The folder of remembered choices. A session at the default has no file.

    It is kept true while `remember` is off too, so that turning that on neither loses a choice nor revives an old one.
    """

    def __init__(self, home: Path) -> None:
        self.folder = state_dir(home) / "window" / "remembered"

    def path(self, session_id: str) -> Path:
        """Return the file of a session's choice."""
        return Path(session_file(self.folder, session_id, ".json"))

    def read(self, session_id: str, config: WindowConfig) -> int | None:
        """Return a session's choice, raised to the present minimum. Raises `Refusal` if its file is damaged."""
        try:
            window = msgspec.json.decode(self.path(session_id).read_text("utf-8-sig"), type=_Stored).window
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise Refusal(str(error)) from None
        if means_default(window):
            return None
        size = FULL if means_full(window) else Choices(config, None).parse(window)
        return size if config.allows(size) else config.minimum_window

    def write(self, session_id: str, override: int | None) -> None:
        """Save a session's choice, or with None remove it."""
        if override is None:
            remove_file(self.path(session_id))
        else:
            stored = _Stored("full" if override == FULL else override)
            write_atomically(self.path(session_id), msgspec.json.encode(stored))


class Windows:
    """The service that sets a session's window. There is one for all realms, and a realm can only turn it off.

    The host holds the limits and applies them, so they outlast this process and cost a step no round trip.
    """

    service_name: ClassVar[str] = "windows"

    def __init__(self, ctx: Context, config: WindowConfig) -> None:
        self._ctx = ctx
        self._config = config
        self._limits = ctx.service(Limits)
        self._flags = window_flags(ctx.home)
        self._refused: dict[str, str] = {}
        """Why a session's latest flag was refused, until its next choice."""
        self._taken: dict[str, Flag] = {}
        """Flags that have had their effect and are still on disk."""
        self._remembered = SavedChoices(ctx.home)
        self._saving = anyio.Lock()
        """Keeps two quick choices in their order on disk."""
        self._given: dict[str, Limit | None] = {}
        """The limit that we last gave each open session, from its first step on."""
        for session_id in list(self._limits.held):  # the settings may have changed meanwhile
            self._hold(Session(session_id), self._override(session_id))

    def status(self, session: Session) -> WindowStatus:
        """Return the session's window as it holds for its next request, whether the session is open or not."""
        is_open = session.id in self._given
        override = self._override(session.id) if is_open else self._recall(session.id)
        choices = Choices(self._config, session.model.window if session.model else None, override)
        meter = self._ctx.find(Meter, session)
        if meter and is_open:
            threshold = meter.threshold(session)
        else:
            threshold = threshold_of(session.model, session.engine, self._limit(session, override), guarded=bool(meter))
        return WindowStatus(session, choices, threshold, self._refused.get(session.id))

    def is_up_to_date(self, session: Session) -> bool:
        """Return whether `update` has nothing to do."""
        return session.id in self._given and not self._is_outdated(session) and not self._flags.is_raised(session.id)

    async def update(self, session: Session) -> None:
        """Bring an open session's limit up to date: from memory or the default, for its model, and from its flag."""
        if session.id not in self._given:
            self._given[session.id] = None
            self._hold(session, override := self._recall(session.id))
            if not (self._config.remember or override):
                await self._save(session.id, None)
        elif self._is_outdated(session):
            self._hold(session, self._override(session.id))
        await self._take_flag(session)

    def forget(self, event: SessionClosed) -> None:
        """Let go of a closed session's default. A choice stays, since the session may be opened again."""
        self._given.pop(event.session_id, None)
        if event.session_id in self._limits.held and not self._override(event.session_id):
            self._limits.set(event.session_id, None)

    async def choose(self, session: Session, typed: object) -> None:
        """Set the window to a size as it was typed, or raise `Refusal`. A waiting flag is older, so it is dropped."""
        await self._set(session, typed)
        if flag := self._flags.is_raised(session.id) and self._flags.peek(session.id):
            await self._remove(session.id, flag)

    async def _take_flag(self, session: Session) -> None:
        """Carry out the session's flag, if it has one. It is removed last, so a crash repeats it and never loses it."""
        flag = self._flags.is_raised(session.id) and self._flags.peek(session.id)
        if not flag or flag == self._taken.get(session.id):
            return
        self._taken[session.id] = flag
        try:
            if "window" not in flag:
                raise Refusal(texts.UNREADABLE_FLAG.fill(name=f"window/{escape_id(session.id)}.json"))
            await self._set(session, flag["window"])
        except Refusal as error:
            await self._report(session.id, texts.FLAG_REFUSED.fill(cause=error))
        await self._remove(session.id, flag)

    async def _set(self, session: Session, typed: object) -> None:
        override = self.status(session).choices.choose(typed)
        if override and session.id not in self._limits.held and len(self._limits.held) >= MAX_OVERRIDES:
            raise Refusal(texts.TOO_MANY.fill(most=MAX_OVERRIDES))
        self._hold(session, override)
        self._refused.pop(session.id, None)
        await self._save(session.id, override)

    async def _save(self, session_id: str, override: int | None) -> None:
        try:
            async with self._saving:
                await self._ctx.offload(self._remembered.write, session_id, override)
        except OSError as error:
            if self._config.remember:
                await self._report(session_id, texts.NOT_REMEMBERED.fill(cause=error))

    def _override(self, session_id: str) -> int | None:
        """Return the choice that the host holds for a session."""
        limit = self._limits.held.get(session_id)
        return limit.window if limit and limit.chosen else None

    def _recall(self, session_id: str) -> int | None:
        """Return the choice that the host holds for a session, or else the remembered one."""
        if (override := self._override(session_id)) or not self._config.remember:
            return override
        try:
            return self._remembered.read(session_id, self._config)
        except (Refusal, OSError) as error:
            problem = texts.NOT_RECALLED.fill(path=self._remembered.path(session_id), cause=error)
            if self._refused.get(session_id) != problem:
                self._ctx.log(problem)
            self._refused[session_id] = problem
            return None

    def _limit(self, session: Session, override: int | None) -> Limit | None:
        """Return the limit for a choice or the default, fitted to the session's model. None if it changes nothing."""
        window = override or self._config.default
        limit = fitted = limit_for(window or FULL, self._config, chosen=bool(override))
        if session.model and session.model.window:
            lower_cap = limit_for(session.model.window, self._config).max_tokens
            if meter := self._ctx.find(Meter, session):
                fitted = meter.fit(session, limit, lower_cap)
            else:
                fitted = fit_to_model(limit, session.model, session.engine, lower_cap=lower_cap, guarded=False)
        return fitted if window or fitted != limit else None

    def _is_outdated(self, session: Session) -> bool:
        """Return whether our limit no longer fits the session, as after a change of model. Another hook's is kept."""
        held = self._limits.held.get(session.id)
        return held == self._given[session.id] and held != self._limit(session, self._override(session.id))

    def _hold(self, session: Session, override: int | None) -> None:
        """Give the host the limit for a choice, or for the default if there is none."""
        if (limit := self._limit(session, override)) or session.id in self._limits.held:
            self._limits.set(session.id, limit)
        if session.id in self._given:
            self._given[session.id] = limit

    async def _report(self, session_id: str, problem: str) -> None:
        """Put a problem in the picker, the log and the notes, since whoever wrote a flag waits for no answer."""
        self._refused[session_id] = problem
        text = translate(problem, self._ctx.page_language(session_id))
        self._ctx.log(f"session {session_id!r}: {text}")
        if notes := self._ctx.find(Notes):
            try:
                await notes.append(session_id, text, tag="window", source="auto")
            except (Refusal, OSError) as error:
                self._ctx.log(f"that could not be noted: {error}")

    async def _remove(self, session_id: str, flag: Flag) -> None:
        """Delete a flag from disk, unless a newer one has taken its place."""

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
