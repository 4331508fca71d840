"""Runs hooks' code so that nothing they do can reach the turn: a fault is named, and a repeated one set aside."""

import asyncio
import inspect
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from dsh_realms.core.clock import Clock
from dsh_realms.core.deadline import Deadline
from dsh_realms.core.realm import Hook
from dsh_realms.errors import HostError, Refusal
from dsh_realms.i18n import phrase_of

STRIKES = 3
"""Faults in a row, in one handler, after which its hook is set aside."""
REST_SECONDS = 300
"""Then it gets another try, since the cause may have been a full disk."""

running: ContextVar[Hook | None] = ContextVar("running hook", default=None)

Outcome = Literal["ok", "refused", "error", "timeout", "cancelled"]
Check = Callable[[Any], str]
"""Says what is wrong with a handler's result, if anything."""


class Span(NamedTuple):
    """One line of the trace. It holds nothing that a user or a model wrote."""

    ts: int
    event: str
    realm: str
    hook: str
    ms: float
    outcome: Outcome


class Result(NamedTuple):
    outcome: Outcome
    value: Any = None
    cause: str = ""


@dataclass(eq=False)
class Handler:
    """A function that a hook registered, and how it has been doing."""

    hook: Hook
    function: Callable[..., Any]
    order: int = 0
    strikes: int = 0


class Supervisor:
    def __init__(self, clock: Clock, log: Callable[[str], object], changed: Callable[[], object]) -> None:
        self.trace: Callable[[Span], object] | None = None
        self._clock, self._log, self._changed = clock, log, changed

    async def run(
        self, handler: Handler, what: str, seconds: float, *arguments: object, check: Check | None = None
    ) -> Result:
        """Call a handler, plain or async. Only cancellation from outside gets past this."""
        result = Result("cancelled")
        token, began = running.set(handler.hook), self._clock.monotonic()
        try:
            value = handler.function(*arguments)
            if inspect.isawaitable(value):
                with Deadline(self._clock, seconds) as deadline:
                    value = await value
                if deadline.expired:
                    result = Result("timeout", cause=f"it took longer than its {seconds:g} s")
                    return result
            fault = check(value) if check else ""
            result = Result("error", cause=fault) if fault else Result("ok", value)
        except (Exception, SystemExit) as error:
            result = _failure(error)
        except asyncio.CancelledError as error:
            # Awaiting a task that was cancelled raises this too, and it would end every task of the runtime.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            result = _failure(error)
        finally:
            running.reset(token)
            self._record(handler.hook, what, began, result.outcome)
        return result

    def run_now(self, handler: Handler, what: str, *arguments: object) -> Result:
        """The same for code that may not wait."""
        token, began = running.set(handler.hook), self._clock.monotonic()
        try:
            value = handler.function(*arguments)
            if inspect.iscoroutine(value):
                value.close()
                raise TypeError("an async function cannot be used here")
            result = Result("ok", value)
        except (Exception, SystemExit) as error:
            result = _failure(error)
        finally:
            running.reset(token)
        self._record(handler.hook, what, began, result.outcome)
        return result

    def judge(self, handler: Handler, what: str, result: Result) -> bool:
        """Whether the handler succeeded. If not, say so, and count it unless it was a refusal."""
        if result.outcome == "ok":
            handler.strikes = 0
            return True
        hook = handler.hook
        self._log(f"{hook.label} failed in {what}: {result.cause}")
        handler.strikes += result.outcome != "refused"
        if handler.strikes >= STRIKES and hook.state == "active":
            hook.state, hook.reason = "set aside", f"failed {handler.strikes} times in a row in {what}: {result.cause}"
            self._log(f"{hook.label} is set aside for {REST_SECONDS} s: it {hook.reason}")
            hook.undos.append(self._clock.call_later(REST_SECONDS, lambda: self._reinstate(hook)))
            self._changed()
        return False

    def _reinstate(self, hook: Hook) -> None:
        hook.state, hook.reason = "active", ""
        self._changed()

    def _record(self, hook: Hook, what: str, began: float, outcome: Outcome) -> None:
        if self.trace:
            ms = round((self._clock.monotonic() - began) * 1000, 3)
            self.trace(Span(self._clock.millis(), what, hook.realm.label, hook.name, ms, outcome))


def _failure(error: BaseException) -> Result:
    """A full disk or a host's error is no bug of the hook's, and setting the hook aside would mend neither."""
    if isinstance(error, Refusal | HostError | OSError):
        return Result("refused", error, phrase_of(error))
    frames = traceback.extract_tb(error.__traceback__)
    place = frames[min(1, len(frames) - 1)]  # the handler's own line: a deeper one is often in a library
    return Result("error", error, f"{type(error).__name__}: {error} ({place.filename}:{place.lineno})")
