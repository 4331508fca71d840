"""Runs hooks' code so that nothing they do can reach the turn: a fault is named, and a repeated one set aside."""

import asyncio
import errno
import inspect
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from dsh_base.config.plan import Plan
from dsh_base.config.settings import configured_path
from dsh_base.errors import HostError, Refusal
from dsh_base.i18n import phrase_of
from dsh_realms.core import texts
from dsh_realms.core.clock import Clock
from dsh_realms.core.deadline import Deadline
from dsh_realms.core.realm import Hook
from dsh_realms.core.trace import Span, Trace

STRIKES = 3
"""Faults in a row, in one handler, after which its hook is set aside."""
REST_SECONDS = 300
"""How long a hook stays set aside before it gets another try."""
_DISK_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO}

running: ContextVar[Hook | None] = ContextVar("running hook", default=None)
"""The hook whose code is running in this task."""

Outcome = Literal["ok", "refused", "error", "timeout", "cancelled"]
Check = Callable[[Any], str]
"""Says what is wrong with a handler's result, if anything."""


class Result(NamedTuple):
    """How a call of a handler ended. `value` is what it returned, or the error that it raised."""

    outcome: Outcome
    value: Any = None
    cause: str = ""


@dataclass(eq=False)
class Handler:
    """A function that a hook registered, and how many times in a row it has failed."""

    hook: Hook
    function: Callable[..., Any]
    order: int = 0
    strikes: int = 0
    idle: "Handler | None" = None
    """For a handler of steps, the function that says whether it has nothing to do."""


class Supervisor:
    """Calls handlers, catches whatever they raise, and sets aside a hook that keeps failing."""

    def __init__(self, plan: Plan, clock: Clock, log: Callable[[str], object], changed: Callable[[], object]) -> None:
        self.log = log
        self.changed = changed
        self._clock = clock
        self.configure(plan)

    def configure(self, plan: Plan) -> None:
        """Take over a plan's top-level settings, such as the time limit of a handler and the trace."""
        self.settings = plan.settings
        path = plan.settings.trace
        self.trace = Trace(configured_path(plan.home, path), self.log) if path else None

    async def run(
        self, handler: Handler, what: str, *arguments: object, seconds: float = 0, check: Check | None = None
    ) -> Result:
        """Call a handler, plain or async, within `seconds` or the configured limit. Only cancellation is raised."""
        seconds = seconds or self.settings.hook_timeout_seconds
        result = Result("cancelled")
        token = running.set(handler.hook)
        began = self._clock.monotonic()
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
        """Call a handler that must not be async, such as `apply`."""
        token = running.set(handler.hook)
        began = self._clock.monotonic()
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
        """Return whether the handler succeeded. A failure is logged, and counts as a strike unless it is a refusal."""
        if result.outcome == "ok":
            handler.strikes = 0
            return True
        hook = handler.hook
        self.log(f"{hook.label} failed in {what}: {result.cause}")
        handler.strikes += result.outcome != "refused"
        if handler.strikes >= STRIKES and hook.state == "active":
            hook.state = "set aside"
            hook.reason = texts.STRIKES.fill(count=handler.strikes, what=what, cause=result.cause)
            self.log(f"{hook.label} is set aside for {REST_SECONDS} s: it {hook.reason}")
            hook.undos.append(self._clock.call_later(REST_SECONDS, lambda: self._reinstate(hook)))
            self.changed()
        return False

    def _reinstate(self, hook: Hook) -> None:
        hook.state = "active"
        hook.reason = ""
        self.changed()

    def _record(self, hook: Hook, what: str, began: float, outcome: Outcome) -> None:
        if self.trace:
            ms = round((self._clock.monotonic() - began) * 1000, 3)
            self.trace(Span(self._clock.millis(), what, hook.realm.label, hook.name, ms, outcome))


def _failure(error: BaseException) -> Result:
    """Classify an error. A full or failing disk, or an error of the host, is not the hook's bug and earns no strike."""
    if isinstance(error, Refusal | HostError) or (isinstance(error, OSError) and error.errno in _DISK_FAULTS):
        return Result("refused", error, phrase_of(error))
    frames = traceback.extract_tb(error.__traceback__)
    place = frames[min(1, len(frames) - 1)]  # the handler's own line: a deeper one is often in a library
    return Result("error", error, f"{type(error).__name__}: {error} ({place.filename}:{place.lineno})")
