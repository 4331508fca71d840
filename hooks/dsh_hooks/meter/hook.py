"""Keep a usage for each live session, and offer its reading to the other hooks."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar

import anyio

from dsh_hooks.meter.stored import snapshot_of
from dsh_hooks.meter.threshold import Reading, threshold_of
from dsh_hooks.meter.tokens import estimate
from dsh_hooks.meter.usage import FRAMING, LOGGED_TYPES, Usage
from dsh_realms import (
    Context,
    HookConfig,
    HostError,
    Limits,
    Refusal,
    Session,
    SessionClosed,
    SessionEvent,
    Sessions,
    Snapshot,
    configured_path,
    uncharged,
)

inject = ("sessions",)
provides = ("meter",)

_COUNTED_AT_ONCE = 16
"""Messages in a snapshot. More are counted in a thread."""


class Meter:
    """A usage is built when it is first asked for, so a resumed session and a restarted child need nothing special."""

    service_name: ClassVar[str] = "meter"

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._sessions = ctx, ctx.service(Sessions)
        self._usages: dict[str, Usage] = {}
        self._arrivals: dict[object, tuple[str, list[SessionEvent]]] = {}
        self._count: Callable[[str], int] | None = None if ctx.settings.tokenizer.strip() else estimate
        self._loading_vocabulary = anyio.Lock()

    async def usage(self, session: Session) -> Usage:
        """Two callers may both build it. A lock would deadlock: the first handles the events that the second is in."""
        if usage := self._usages.get(session.id):
            return usage
        usage, key = Usage(self._count or await self._vocabulary()), object()
        _, arrived = self._arrivals[key] = session.id, list[SessionEvent]()
        try:
            snapshot = await self._snapshot(session)
            if len(snapshot.events) > _COUNTED_AT_ONCE:
                await self._ctx.offload(usage.load, snapshot)
            else:
                usage.load(snapshot)
        finally:
            del self._arrivals[key]
        for event in arrived:
            usage.add(event)
        return self._usages.setdefault(session.id, usage) if self._ctx.session(session.id) else usage

    gauge = usage
    """Another name for `usage`, which released programs use."""

    async def read(self, session: Session, incoming: Iterable[str] = (), preamble: str = "") -> Reading:
        """`incoming` and `preamble` are texts of the next request that are not in the log yet."""
        usage, limits, texts = await self.usage(session), self._ctx.find(Limits), list(incoming)
        fixed = usage.count(preamble) if preamble else 0
        return Reading(
            used=usage.used + fixed + sum(usage.count(text) + FRAMING for text in texts),
            estimated=usage.estimated,
            threshold=threshold_of(session.model, session.engine, limits.held.get(session.id) if limits else None),
            compactions=usage.compactions,
            fixed=usage.fixed + fixed,
            host_count=usage.host_count + sum(map(len, [preamble, *texts])) // 4,
        )

    def _hear(self, event: SessionEvent) -> None:
        if usage := self._usages.get(event.session_id):
            usage.add(event)
        for session_id, arrived in self._arrivals.values():
            if session_id == event.session_id:
                arrived.append(event)

    def _forget(self, event: SessionClosed) -> None:
        self._usages.pop(event.session_id, None)

    async def _snapshot(self, session: Session) -> Snapshot:
        try:
            return await self._sessions.snapshot(session.id)
        except HostError:
            if session.transcript is None:
                raise
        await self._sessions.flush(session.id)
        path = Path(session.transcript)
        return await self._ctx.offload(snapshot_of, path) if path.exists() else Snapshot(-1)

    async def _vocabulary(self) -> Callable[[str], int]:
        from dsh_hooks.meter.tokens.vocabulary import load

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


def apply(ctx: Context, config: HookConfig) -> None:
    meter = ctx.provide(Meter, Meter(ctx))
    ctx.on(SessionEvent, types=LOGGED_TYPES, order=-1000)(meter._hear)
    ctx.on(SessionClosed)(meter._forget)
