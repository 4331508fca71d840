"""Ends the requests that no consumer will: flags that nobody takes, and claims whose claimant died."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import ClassVar

from dsh_hooks.archive import find_session
from dsh_hooks.archive_hook import Archive
from dsh_hooks.config import RolloverConfig
from dsh_hooks.flags import asker_of, has_expired
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.outcomes import Outcome, Outcomes, expired, failed
from dsh_hooks.transcripts import (
    CompactionBegan,
    CompactionEnded,
    Follower,
    Item,
    Reopened,
    TurnBegan,
    TurnEnded,
    WindowLog,
    types_of,
)
from dsh_realms import Claim, Context, Flag, Flags, HostError, Next, PreStep, Refusal, Session, Sessions, Step

_COMPLAINTS_KEPT = 100


class _Compactions:
    """What a transcript shows of its compactions: the windows that they opened, and whether one is under way."""

    TYPES: ClassVar[frozenset[str]] = types_of(CompactionBegan, CompactionEnded, TurnBegan, TurnEnded, Reopened)

    def __init__(self) -> None:
        self.window_log = WindowLog()
        self.is_open = False

    def add(self, item: Item) -> None:
        self.is_open = isinstance(item, CompactionBegan)
        self.window_log.add(item)


class Watchdog:
    """Sees to it that every request gets an outcome, by a patrol each second and by a look at each step."""

    def __init__(
        self,
        ctx: Context,
        config: RolloverConfig,
        flags: Flags,
        outcomes: Outcomes,
        has_consumer: Callable[[Session], bool],
    ) -> None:
        self.passed_over: dict[str, Flag] = {}
        """Flags that were there from the start to the end of a healthy pre-step."""
        self._ctx = ctx
        self._config = config
        self._flags = flags
        self._outcomes = outcomes
        self._has_consumer = has_consumer
        self._first_seen: dict[Path, float] = {}
        self._complaints: dict[str, None] = {}

    async def patrol(self) -> None:
        """Look at every waiting request and every claim."""
        waiting, claimed = [], []
        with self._contained():
            waiting, claimed = self._flags.waiting(), self._flags.claimed()
        self._first_seen = {path: self._first_seen.get(path, self._ctx.clock.now()) for _, path in claimed}
        for session_id in waiting:
            with self._contained():
                await self._judge(session_id)
        for session_id, path in claimed:
            with self._contained():
                await self._adopt(session_id, path, at_step=False)

    def has_no_request(self, session: Session) -> bool:
        """Return whether a session has neither a waiting request nor a claimed one."""
        with self._contained():
            return not self._flags.is_raised(session.id) and session.id not in dict(self._flags.claimed())
        return False

    async def watch_step(self, event: PreStep, next: Next[Step]) -> Step:
        """Settle what can be settled now, so that the model hears of it at this step. Note a flag that stays."""
        session = event.session
        with self._contained():
            for session_id, path in self._flags.claimed():
                if session_id == session.id:
                    await self._adopt(session_id, path, at_step=True)
        if not self._flags.is_raised(session.id) or (flag := self._flags.peek(session.id)) is None:
            return await next()
        if session.engine is None and not self._has_consumer(session):
            await self._retire(session.id, flag, failed(texts.NO_ENGINE.fill(), "no-engine"))
        step = await next()
        if self._flags.peek(session.id) == flag:
            self.passed_over[session.id] = flag
        return step

    async def _retire(self, session_id: str, flag: Flag, result: Outcome) -> None:
        """End a request with this outcome, unless a consumer was quicker or a newer request has joined it."""
        session = self._ctx.session(session_id)
        seq = session.seq if session else -1
        if claim := await self._ctx.offload(self._flags.claim, session_id, seq, lambda found: found == flag):
            with claim:
                await self._outcomes.settle(claim, result)

    async def _judge(self, session_id: str) -> None:
        """End a request that has gone stale or expired."""
        if (flag := self._flags.peek(session_id)) is None:
            return
        stale_after = self._config.stale_after_seconds
        expire_after = self._config.expire_after_seconds
        age = self._ctx.clock.now() - flag["ts"] / 1000
        session = await self._ctx.service(Sessions).get(session_id) if age >= stale_after else None
        if session and (not self._has_consumer(session) or self.passed_over.get(session_id) == flag):
            await self._retire(session_id, flag, failed(texts.STALE.fill(seconds=stale_after), "stale"))
        elif has_expired(asker_of(flag), age, expire_after):
            await self._retire(session_id, flag, expired(expire_after))

    async def _adopt(self, session_id: str, path: Path, *, at_step: bool) -> None:
        """Settle a claim whose claimant has died. Another host's session is left a while, as its transcript may lag."""
        session = await self._ctx.service(Sessions).get(session_id)
        waited = self._ctx.clock.now() - self._first_seen.get(path, self._ctx.clock.now())
        if session is None and waited < self._config.expire_after_seconds:
            return
        if (claim := self._flags.adopt(path)) is None:
            return
        with claim:
            if await self._outcomes.is_settled(claim):
                claim.finish()
            elif result := await self._what_came_of(claim, session, may_wait=not at_step):
                await self._outcomes.settle(claim, result)

    async def _what_came_of(self, claim: Claim, session: Session | None, *, may_wait: bool) -> Outcome | None:
        """Read from the transcript how a claim ended, or return None while its compaction is still open.

        The compaction is never run again, since it may have been paid for.
        """
        try:
            if session:
                seen = await self._ctx.service(Archive).consult(
                    session, _Compactions, lambda _, fold: deepcopy(fold), masks=False
                )
            else:
                seen = await self._ctx.offload(self._read_stored, claim.session_id)
        except Refusal as error:
            return failed(texts.INTERRUPTED_UNREAD.fill(cause=error))
        if seen.window_log.windows[-1].first_seq - 1 > claim.seq >= 0:
            return Outcome("done", texts.DONE_UNSEEN.fill())
        return None if seen.is_open and may_wait and session else failed(texts.INTERRUPTED.fill())

    def _read_stored(self, session_id: str) -> _Compactions:
        stored = find_session(self._ctx.home / "sessions", session_id)
        return Follower(stored.path, _Compactions).read() if stored else _Compactions()

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Log an error once and go on, so that a bad flag hides no other and a full disk does not flood the log."""
        try:
            yield
        except (Refusal, HostError, OSError) as error:
            if str(error) not in self._complaints:
                self._ctx.log(f"a request for a new window could not be settled yet: {error}")
                self._complaints = dict.fromkeys([*self._complaints, str(error)][-_COMPLAINTS_KEPT:])
