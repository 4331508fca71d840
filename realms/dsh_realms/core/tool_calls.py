"""Put a tool call, and then its result, before the hooks that listen to that tool."""

from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from dsh_realms.core import texts
from dsh_realms.core.bus import Bus, Names
from dsh_realms.core.languages import language_of
from dsh_realms.core.realm import Hook, Realm
from dsh_realms.core.supervisor import Handler, Result, Supervisor
from dsh_realms.core.tree import RealmTree
from dsh_realms.errors import Refusal
from dsh_realms.events import AfterTool, BeforeTool, Next, ToolEvent, ToolOutput, Verdict, well_formed
from dsh_realms.i18n import translate

R = TypeVar("R")

_STRICTNESS = ("allow", "ask", "deny")


class Guard(NamedTuple):
    """A hook with `required = true`: the tools whose calls fail without it, and why it does not work, if so."""

    name: str
    tools: Names
    trouble: str


class ToolCalls:
    """Dispatches `BeforeTool` and `AfterTool`. A `Refusal` fails the call, and so does any fault of a required hook."""

    def __init__(self, bus: Bus, supervisor: Supervisor, tree: RealmTree) -> None:
        self._bus = bus
        self._supervisor = supervisor
        self._tree = tree

    async def before(self, event: BeforeTool) -> Verdict:
        """Return the strictest verdict of the hooks. None of them can overrule another's refusal, or skip another."""

        async def allow() -> Verdict:
            return Verdict()

        async def strictest(verdict: Verdict, rest: Next[Verdict]) -> Verdict:
            if verdict.kind == "deny":
                return verdict
            return max(verdict, await rest(), key=lambda each: _STRICTNESS.index(each.kind))

        return await self._dispatch(event, allow, Verdict.deny, strictest)

    async def after(self, event: AfterTool, result: ToolOutput) -> ToolOutput:
        """Return the result as the hooks have rewritten it. None of them can drop another's masks."""

        async def original() -> ToolOutput:
            return result

        async def with_inner_masks(output: ToolOutput, rest: Next[ToolOutput]) -> ToolOutput:
            dropped = [mask for mask in (await rest()).masks if mask not in output.masks]
            return replace(output, masks=(*dropped, *output.masks)) if dropped else output

        return await self._dispatch(event, original, lambda reason: ToolOutput(reason, error=True), with_inner_masks)

    def guards(self, realm: Realm) -> Iterator[Guard]:
        """Yield the required hooks of a realm. What one that is not loaded would listen to is unknown, so it is all."""
        plan = self._tree.plan
        if plan.problem and plan.asks_for_guards:
            yield Guard("config.toml", None, plan.problem)
        for name in plan.specs:
            hook = realm.hook(name)
            if hook and hook.config.required and hook.state != "off":
                yield self._guard(hook)

    def _guard(self, hook: Hook) -> Guard:
        tools = self._bus.wanted((BeforeTool, AfterTool), lambda each: each is hook) if hook.loaded else None
        return Guard(hook.name, tools, "" if hook.state == "active" else hook.reason or hook.state)

    async def _dispatch(
        self,
        event: ToolEvent[R],
        last: Next[R],
        refuse: Callable[[str], R],
        accept: Callable[[R, Next[R]], Awaitable[R]],
    ) -> R:
        language = language_of(self._supervisor.settings, self._tree.realm(event.session.realm), event.session_id)

        def without(guard: str, cause: str) -> R:
            return refuse(well_formed(texts.GUARD_DOWN(language, hook=guard, cause=cause)))

        async def conclude(handler: Handler, result: Result, rest: Next[R]) -> R:
            if isinstance(result.value, Refusal):
                handler.strikes = 0
                reason = translate(result.value, language).strip()
                return refuse(well_formed(reason or texts.REFUSED(language, hook=handler.hook.name)))
            if self._supervisor.judge(handler, event.topic(), result):
                value: R = result.value
                return await accept(value, rest)
            return without(handler.hook.name, result.cause) if handler.hook.config.required else await rest()

        for guard in self.guards(self._tree.realm(event.session.realm)):
            if guard.trouble and (guard.tools is None or event.name.lower() in guard.tools):
                return without(guard.name, guard.trouble)
        return await self._bus.waterfall(event, last, conclude)
