"""Put a tool call, and then its result, before the hooks that listen to that tool."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec.structs import replace

from dsh_base.errors import Refusal
from dsh_base.events import AfterTool, BeforeTool, Next, ToolEvent, ToolOutput, Verdict, well_formed
from dsh_base.i18n import translate
from dsh_realms.core import texts
from dsh_realms.core.bus import Bus
from dsh_realms.core.guards import Guards
from dsh_realms.core.realm import language_of
from dsh_realms.core.supervisor import Handler, Result, Supervisor
from dsh_realms.core.tree import RealmTree

R = TypeVar("R")

_STRICTNESS = ("allow", "ask", "deny")
_MAX_MESSAGE = 500


class ToolCalls:
    """Dispatches `BeforeTool` and `AfterTool`. A `Refusal` fails the call, and so does any fault of a required hook."""

    def __init__(self, bus: Bus, supervisor: Supervisor, tree: RealmTree, guards: Guards) -> None:
        self._bus = bus
        self._supervisor = supervisor
        self._tree = tree
        self._guards = guards
        self._last_logged = ""

    async def before(self, event: BeforeTool) -> Verdict:
        """Return the strictest verdict of the hooks. None of them can overrule another's refusal, or skip another."""

        async def allow() -> Verdict:
            return Verdict()

        async def strictest(verdict: Verdict, rest: Next[Verdict]) -> Verdict:
            if verdict.kind == "deny":
                return verdict
            return max(verdict, await rest(), key=lambda each: _STRICTNESS.index(each.kind))

        return await self._dispatch(event, allow, Verdict.deny, strictest, "")

    async def after(self, event: AfterTool, result: ToolOutput) -> ToolOutput:
        """Return the result as the hooks have rewritten it. None of them can drop another's masks."""

        async def original() -> ToolOutput:
            return result

        async def with_inner_masks(output: ToolOutput, rest: Next[ToolOutput]) -> ToolOutput:
            inner = await rest()
            dropped = [mask for mask in inner.masks if mask not in output.masks]
            return replace(output, masks=(*dropped, *output.masks), vetted=output.vetted or inner.vetted)

        def withhold(reason: str) -> ToolOutput:
            return ToolOutput(reason, error=True)

        return await self._dispatch(event, original, withhold, with_inner_masks, result.text)

    async def _dispatch(
        self,
        event: ToolEvent[R],
        last: Next[R],
        refuse: Callable[[str], R],
        accept: Callable[[R, Next[R]], Awaitable[R]],
        private: str,
    ) -> R:
        """Run the waterfall. No word of `private` gets into what is said about a hook's error."""
        realm = self._tree.realm(event.session.realm)
        language = language_of(self._supervisor.settings, realm, event.session_id)

        def without(guard: str, cause: str, way_out: str) -> R:
            reason = texts.GUARD_DOWN.fill(hook=guard, cause=cause, way_out=way_out)
            if reason != self._last_logged:
                self._last_logged = reason
                self._supervisor.log(f"a call of {event.name} failed without hook {guard}. {way_out}")
            return refuse(well_formed(translate(reason, language)))

        async def conclude(handler: Handler, result: Result, rest: Next[R]) -> R:
            if isinstance(result.value, Refusal):
                handler.strikes = 0
                reason = translate(result.value, language).strip()
                return refuse(well_formed(reason or texts.REFUSED(language, hook=handler.hook.name)))
            if private and isinstance(result.value, BaseException):
                result = result._replace(cause=_cause_without(private, result))
            if self._supervisor.judge(handler, event.topic(), result):
                value: R = result.value
                return await accept(value, rest)
            name = handler.hook.name
            if handler.hook.config.required:
                return without(name, result.cause, self._guards.way_out(name))
            return await rest()

        for guard in self._guards.of(realm):
            if guard.trouble and (guard.tools is None or event.name.lower() in guard.tools):
                return without(guard.name, guard.trouble, guard.way_out)
        return await self._bus.waterfall(event, last, conclude)


def _cause_without(private: str, failure: Result) -> str:
    """Return the cause of a failure, less each word of its message that is in `private`. Errors often quote input."""
    message = str(failure.value)
    folded = private.casefold()
    kept = re.sub(r"\\\w|\w+", lambda word: "…" if word[0].casefold() in folded else word[0], message[:_MAX_MESSAGE])
    return failure.cause.replace(message, kept)
