"""Ends the requests that no consumer will: flags that nobody takes, and claims whose claimant died."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dsh_hooks.archive import Archive
from dsh_hooks.archive.homes import find_session
from dsh_hooks.config import RolloverConfig
from dsh_hooks.rollover import texts
from dsh_hooks.rollover.compactions import Compactions
from dsh_hooks.rollover.outcomes import Outcome, Outcomes, done, outcome
from dsh_hooks.rollover.requests import is_persons
from dsh_hooks.transcripts import Follower
from dsh_realms import Claim, Context, Flag, Flags, HostError, Refusal, Session, Sessions

_COMPLAINTS_KEPT = 100


class Watchdog:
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
        self._ctx, self._config, self._flags, self._outcomes = ctx, config, flags, outcomes
        self._has_consumer, self._sessions, self._archive = has_consumer, ctx.service(Sessions), ctx.service(Archive)
        self._first_seen: dict[Path, float] = {}
        self._complaints: dict[str, None] = {}

    async def patrol(self) -> None:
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

    async def before_step(self, session: Session) -> None:
        """So that the model hears at this step, and not at the one after the next patrol."""
        with self._contained():
            for session_id, path in self._flags.claimed():
                if session_id == session.id:
                    await self._adopt(session_id, path, at_step=True)

    async def retire(self, session_id: str, flag: Flag, result: Outcome) -> None:
        """Unless a consumer was quicker, or a newer request has joined it."""
        session = self._ctx.session(session_id)
        seq = session.seq if session else -1
        if claim := await self._ctx.offload(self._flags.claim, session_id, seq, lambda found: found == flag):
            with claim:
                await self._outcomes.settle(claim, result)

    async def _judge(self, session_id: str) -> None:
        if (flag := self._flags.peek(session_id)) is None:
            return
        config, settings, age = self._config, self._ctx.settings, self._ctx.clock.now() - flag["ts"] / 1000
        session = await self._sessions.get(session_id) if age >= config.stale_after_seconds else None
        if session and (not self._has_consumer(session) or self.passed_over.get(session_id) == flag):
            await self.retire(session_id, flag, outcome("stale", settings, seconds=config.stale_after_seconds))
        elif age >= config.expire_after_seconds and not is_persons(flag):
            await self.retire(session_id, flag, outcome("expired", settings, seconds=config.expire_after_seconds))

    async def _adopt(self, session_id: str, path: Path, *, at_step: bool) -> None:
        """Another host's session is left to that host for a while: its transcript may lag behind it."""
        session = await self._sessions.get(session_id)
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
        """None while a compaction is still open. It is never run again: it may have been paid for."""
        settings = self._ctx.settings

        def verdict(digest: Compactions) -> Outcome | None:
            since = [each for each in digest.windows if each.last_seq > claim.seq >= 0]
            if since:
                return done(since[0].shadowed, settings)
            if digest.compacting and may_wait and session:
                return None
            return outcome("failed", settings, cause=texts.INTERRUPTED(settings.language))

        def from_disk() -> Outcome | None:
            stored = find_session(self._ctx.home / "sessions", claim.session_id)
            return verdict(Follower(stored.path, Compactions).read() if stored else Compactions())

        try:
            if session:
                return await self._archive.consult(session, Compactions, lambda _, digest: verdict(digest))
            return await self._ctx.offload(from_disk)
        except Refusal as error:
            return outcome("failed", settings, cause=f"{texts.INTERRUPTED(settings.language)} {error}")

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """One bad flag must not hide the others, nor a full disk fill the log at every patrol."""
        try:
            yield
        except (Refusal, HostError, OSError) as error:
            if str(error) not in self._complaints:
                self._ctx.log(f"a request for a new window could not be settled yet: {error}")
                self._complaints = dict.fromkeys([*self._complaints, str(error)][-_COMPLAINTS_KEPT:])
