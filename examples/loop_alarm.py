"""Tell the model when it makes the same tool call again and again. It also has a tool and a command."""

from collections import Counter, defaultdict
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from dsh_realms import (
    CallOptions,
    Context,
    HookConfig,
    Next,
    PreStep,
    Request,
    Session,
    SessionClosed,
    SessionEvent,
    Step,
)


class Config(HookConfig):
    """How many equal calls make a loop, and the temperature for a session that has looped."""

    repeats: Annotated[int, Meta(ge=2)] = 3
    temperature: float = 1.3


class Arguments(Struct):
    """What the model may pass to `frequent_calls`."""

    limit: Annotated[int, Meta(ge=1)] = 5


def apply(ctx: Context, config: Config) -> None:
    """Count each session's calls, and act on the counts."""
    calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
    alarms: dict[str, str] = {}

    @ctx.on(SessionEvent, types=["tool/call"])
    def count(event: SessionEvent) -> None:
        counts = calls[event.session_id]
        call = f"{event.data['name']} {event.data['arguments']}"[:200]
        counts[call] += 1
        if counts[call] == config.repeats:
            alarms[event.session_id] = f"[loop] You have made this call {config.repeats} times: {call}"

    @ctx.on(PreStep)
    async def warn(event: PreStep, next: Next[Step]) -> Step:
        step = await next()
        alarm = alarms.pop(event.session_id, None)
        return step.add("loop", alarm) if alarm else step

    @ctx.on(Request)
    async def shake(event: Request, next: Next[CallOptions]) -> CallOptions:
        options = await next()
        looped = max(calls[event.session_id].values(), default=0) >= config.repeats
        return replace(options, temperature=config.temperature) if looped else options

    @ctx.tool("frequent_calls", "The tool calls that you have made most often.", {"limit": "How many to list"})
    def frequent_calls(args: Arguments, session: Session) -> str:
        return "\n".join(f"{times}× {call}" for call, times in calls[session.id].most_common(args.limit)) or "None yet."

    @ctx.command("calls", "Show the most frequent tool calls")
    def show_calls(text: str, session: Session) -> str:
        return frequent_calls(Arguments(), session)

    @ctx.on(SessionClosed)
    def forget(event: SessionClosed) -> None:
        calls.pop(event.session_id, None)
        alarms.pop(event.session_id, None)
