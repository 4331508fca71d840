"""A hook that does what a prompt of the form `do: ACTION` asks, and tells the model what it saw, as JSON."""

import json
from collections import defaultdict
from pathlib import Path

import msgspec

from dsh_realms import (
    Compaction,
    CompactionEnd,
    HostError,
    Limit,
    Limits,
    Models,
    Opening,
    Overflow,
    Pressure,
    Refusal,
    Request,
    SessionEvent,
    Sessions,
)

inject = ("sessions", "models", "limits")
each_realm = True


class Echo(msgspec.Struct):
    text: str
    times: int = 1


def apply(ctx, config):
    sessions, models, limits = ctx.service(Sessions), ctx.service(Models), ctx.service(Limits)
    heard, ends, cooled, rescued = defaultdict(list), defaultdict(list), set(), set()

    async def act(session, action, *words):
        engine, snapshot = ctx.find(Compaction), await sessions.snapshot(session.id)
        view = [event for event in snapshot.events if event.on_surface]
        match action:
            case "compact":
                return await engine.compact_if_needed(session.id)
            case "relieve":
                return await ctx.find(Pressure).relieve(session.id)
            case "region":
                first, last = (view[int(word)].seq for word in words[:2])
                return await engine.compact_region(session.id, first, last, " ".join(words[2:]) or None)
            case "cut-at-call":
                last = next(event.seq for event in view if event.type == "assistant/message")
                return await engine.compact_region(session.id, view[1].seq, last, "Too soon.")
            case "bloat":
                return await engine.compact_region(session.id, view[1].seq, view[-1].seq, "long " * 20_000)
            case "snapshot":
                return {"seq": snapshot.seq, "events": [(event.type, event.seq) for event in snapshot.events]}
            case "heard":
                return [(e.type, e.seq, e.on_surface, e.replaces, e.price) for e in heard[session.id]]
            case "flush":
                await sessions.flush(session.id)
                return Path(session.transcript).is_file()
            case "get":
                return await sessions.get(words[0])
            case "model":
                return await models.describe(*words)
            case "limit":
                return limits.set(session.id, Limit(*map(int, words)) if words else None)
            case "cool":
                return cooled.add(session.id)
            case "rescue":
                return rescued.add(session.id)
            case "engine":
                return {"realm": ctx.realm, "found": engine is not None}
        return None

    @ctx.on(Opening)
    async def report(event, next):
        seen = {"event": event.name, "turn": event.turn, "step": event.step, "session": event.session}
        seen |= {"messages": event.messages, "preamble": bool(event.preamble)}
        for message in event.messages:
            if message.text.startswith("do: "):
                try:
                    seen["result"] = await act(event.session, *message.text.split()[1:])
                except HostError as error:
                    seen["error"] = [type(error).__name__, str(error)]
        seen["ends"] = list(ends[event.session_id])
        step = await next()
        seen["decided"] = [message.kind for message in step.messages]
        return step.add("probe", "PROBE " + json.dumps(msgspec.to_builtins(seen))).add("second", "Second section.")

    @ctx.on(Overflow)
    async def rescue(event):
        if event.session_id in rescued:
            await act(event.session, "region", 1, -1, f"Rescue {event.count}.")

    @ctx.on(Request)
    async def cool(event, next):
        options = await next()
        return msgspec.structs.replace(options, max_tokens=777) if event.session_id in cooled else options

    @ctx.on(SessionEvent)
    def hear(event):
        heard[event.session_id].append(event)

    @ctx.on(CompactionEnd)
    def count(event):
        ends[event.session_id].append(event.error)

    @ctx.tool("echo", "Repeat a text.", {"text": "What to repeat."})
    def echo(args: Echo, session):
        if args.text == "refuse":
            raise Refusal("Not that one.")
        return args.text * args.times

    @ctx.command("whoami", "Name the session and its realm.")
    def whoami(text, session):
        return f"{text}: {session.id} in {session.realm}"
