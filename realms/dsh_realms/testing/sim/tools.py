"""Runs the tool calls of one reply, each between the hooks that guard it and those that rewrite its result."""

import inspect
import json
from typing import TYPE_CHECKING

from dsh_base.events import ToolOutput, Verdict
from dsh_realms.core.texts import GUARD_DOWN, NOBODY_TO_ASK
from dsh_realms.testing.sim.messages import Json, result_message

if TYPE_CHECKING:
    from dsh_realms.testing.sim.agent import Agent

_EXITED = "Python exited"


async def use_tools(agent: "Agent", calls: list[Json]) -> None:
    """Log each call and its result, one after another. If the turn is cancelled, the rest get an error."""
    log = agent.log
    try:
        while calls:
            call = calls[0]
            described = {"callId": call["id"], "name": call["name"], "arguments": call["arguments"]}
            log.append("tool/call", agent.at | described)
            log.flush()
            result = await _through_hooks(agent, call["name"], json.loads(call["arguments"]), call["id"])
            log.show(result_message(call["id"], result), **agent.at)
            calls.pop(0)
    finally:
        for call in calls:
            log.show(result_message(call["id"], _error("the turn was cancelled")), **agent.at)


async def _through_hooks(agent: "Agent", name: str, arguments: Json, call_id: str) -> ToolOutput:
    sim = agent.sim
    if not any(schema["name"] == name for schema in sim.schemas) and name not in sim.tools:
        return _error(f'unknown tool "{name}"')

    verdict: Verdict | None = Verdict()
    if not sim.link.alive or sim.link.interest(agent.realm).wants_before(name):
        verdict = await sim.link.ask(agent, lambda hooks, session: hooks.before_tool(session, name, arguments, call_id))
    if verdict is None and (refusal := _missing_guard(agent, name)):
        return refusal
    if verdict and verdict.kind == "ask":
        language = sim.runtime.plan.settings.shared_language
        return _error(NOBODY_TO_ASK(language, reason=verdict.reason))
    if verdict and verdict.kind == "deny":
        return _error(verdict.reason)
    result = await _execute(agent, name, arguments)
    if not sim.link.interest(agent.realm).wants_after(name):
        return result
    new = await sim.link.ask(agent, lambda hooks, session: hooks.after_tool(session, name, arguments, result, call_id))
    return new or _missing_guard(agent, name) or result


def _missing_guard(agent: "Agent", name: str) -> ToolOutput | None:
    """Return the error for a call that the hooks, being dead, have not seen, if a required one should have."""
    link = agent.sim.link
    for hook, tools in link.interest(agent.realm).required.items():
        if tools is None or name.lower() in tools:
            language = link.runtime.plan.settings.shared_language
            return _error(GUARD_DOWN(language, hook=hook, cause=_EXITED, way_out=link.runtime.guards.way_out(hook)))
    return None


async def _execute(agent: "Agent", name: str, arguments: Json) -> ToolOutput:
    if function := agent.sim.tools.get(name):
        try:
            value = function(**arguments)
            return ToolOutput(str(await value if inspect.isawaitable(value) else value))
        except Exception as error:
            return _error(str(error))
    answer = await agent.sim.link.ask(agent, lambda hooks, session: hooks.call_tool(name, arguments, session))
    await agent.finish_host_work()
    if answer is None:
        return _error(f"dsh-hooks: {_EXITED}")
    return _error(answer.value) if answer.error else ToolOutput(answer.value)


def _error(cause: str) -> ToolOutput:
    return ToolOutput(f"Error: {cause}", error=True)
