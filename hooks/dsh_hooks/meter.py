"""Keeps count of each live session, and offers the figures to the other hooks."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar

import anyio

from dsh_hooks.measure.threshold import HOST_CHARS_PER_TOKEN, Reading, Threshold, fit_to_model, threshold_of
from dsh_hooks.measure.tokens import estimate
from dsh_hooks.measure.tokens.vocabulary import load
from dsh_hooks.measure.usage import Usage
from dsh_hooks.measure.view import FRAMING
from dsh_hooks.transcripts import LogReader
from dsh_realms import (
    Context,
    HookConfig,
    HostError,
    Limit,
    Limits,
    Refusal,
    Session,
    SessionClosed,
    SessionEvent,
    Sessions,
    configured_path,
    uncharged,
)

inject = ("sessions",)
provides = ("meter",)

_COUNTED_AT_ONCE = 16
"""A snapshot with more messages than this is counted in a thread."""


class Meter:
    """The service that says how full a session's window is.

    A session is counted when it is first asked about, so a resumed session and a restarted child need nothing special.
    """

    service_name: ClassVar[str] = "meter"

    def __init__(self, ctx: Context) -> None:
        self.ceilings: dict[str, dict[str, int]] = {}
        """Sizes to stay under since a provider has refused a request, by session id and then by "provider/name"."""
        self._ctx = ctx
        self._usages: dict[str, Usage] = {}
        self._arrivals: dict[Usage, list[SessionEvent]] = {}
        """For each count that is being loaded, the events that have come meanwhile."""
        self._guards: list[Callable[[Session], bool]] = []
        self._count: Callable[[str], int] | None = None if ctx.settings.tokenizer.strip() else estimate
        self._loading_vocabulary = anyio.Lock()

    async def usage(self, session: Session) -> Usage:
        """Return the messages in the session's window with their sizes. The result stays up to date."""
        if usage := self._usages.get(session.id):
            return usage
        # Two callers may both load it. With a lock they would deadlock: the first waits for the snapshot's reply, which
        # is handled only after the events that came with it, and a handler of one of those can be the second.
        usage = Usage(self._count or await self._vocabulary())
        arrived = self._arrivals[usage] = []
        try:
            await self._load(usage, session)
        finally:
            del self._arrivals[usage]
        for event in arrived:
            if event.session_id == session.id:
                usage.hear(event)
        return self._usages.setdefault(session.id, usage) if self._ctx.session(session.id) else usage

    async def read(self, session: Session, incoming: Iterable[str] = (), preamble: str = "") -> Reading:
        """Return the figures for the next request. `incoming` and `preamble` are its texts that are not logged yet."""
        usage = await self.usage(session)
        texts = list(incoming)
        fixed = usage.count(preamble) if preamble else 0
        return Reading(
            used=usage.used + fixed + sum(usage.count(text) + FRAMING for text in texts),
            estimated=usage.estimated,
            threshold=self.threshold(session, usage.fixed + fixed),
            compactions=usage.compactions,
            fixed=usage.fixed + fixed,
            host_count=usage.host_count + sum(map(len, [preamble, *texts])) // HOST_CHARS_PER_TOKEN,
        )

    def threshold(self, session: Session, fixed: int = 0) -> Threshold:
        """Return the session's limits. `fixed` is the size of its system prompt and tools, where that is known."""
        limits = self._ctx.find(Limits)
        limit = limits.held.get(session.id) if limits else None
        model, ceiling = session.model, self._ceiling(session)
        guarded = self._is_guarded(session)
        return threshold_of(model, session.engine, limit, fixed=fixed, guarded=guarded, ceiling=ceiling)

    def fit(self, session: Session, limit: Limit, lower_cap: int) -> Limit:
        """Return a limit as `fit_to_model` changes it for this session."""
        fixed = usage.fixed if (usage := self._usages.get(session.id)) else 0
        guarded = self._is_guarded(session)
        model, engine, was_refused = session.model, session.engine, bool(self._ceiling(session))
        return fit_to_model(
            limit, model, engine, lower_cap=lower_cap, fixed=fixed, guarded=guarded, was_refused=was_refused
        )

    def guarded_by(self, serves: Callable[[Session], bool]) -> Callable[[], None]:
        """Register a hook that compacts these sessions where the host does not. Returns a function that removes it."""
        self._guards.append(serves)
        return lambda: self._guards.remove(serves)

    def _ceiling(self, session: Session) -> int | None:
        model = session.model
        return self.ceilings.get(session.id, {}).get(f"{model.provider}/{model.name}") if model else None

    def _is_guarded(self, session: Session) -> bool:
        return any(serves(session) for serves in self._guards)

    def _hear(self, event: SessionEvent) -> None:
        if usage := self._usages.get(event.session_id):
            usage.hear(event)
        for arrived in self._arrivals.values():
            arrived.append(event)

    def _forget(self, event: SessionClosed) -> None:
        self._usages.pop(event.session_id, None)
        self.ceilings.pop(event.session_id, None)

    async def _load(self, usage: Usage, session: Session) -> None:
        """Count the session so far from the host's snapshot or, if it has none, from the transcript."""
        sessions = self._ctx.service(Sessions)
        try:
            snapshot = await sessions.snapshot(session.id)
        except HostError:
            if session.transcript is None:
                raise
            await sessions.flush(session.id)
            return await self._ctx.offload(_count_transcript, usage, Path(session.transcript))
        if len(snapshot.events) > _COUNTED_AT_ONCE:
            return await self._ctx.offload(usage.load, snapshot)
        return usage.load(snapshot)

    async def _vocabulary(self) -> Callable[[str], int]:
        """Load the configured tokenizer, once for all sessions."""
        with uncharged():
            await self._loading_vocabulary.acquire()
        try:
            if self._count is None:
                path = configured_path(self._ctx.home, self._ctx.settings.tokenizer)
                self._count = await self._ctx.offload(load, path)
        except Refusal as error:
            self._ctx.log(f"{error} Tokens are estimated instead.")
            self._count = estimate
        finally:
            self._loading_vocabulary.release()
        return self._count


def _count_transcript(usage: Usage, path: Path) -> None:
    for item in LogReader(path).read_items(Usage.TYPES) if path.exists() else ():
        usage.add(item)


def apply(ctx: Context, config: HookConfig) -> None:
    """Provide the `Meter`, which hears each event before any other hook does."""
    meter = ctx.provide(Meter, Meter(ctx))
    ctx.on(SessionEvent, types=Usage.TYPES, order=-1000)(meter._hear)
    ctx.on(SessionClosed)(meter._forget)
