"""A hook on tool calls, turns and sessions. The text that `echo` is given, or the prompt, says what it does."""

import json
from collections import defaultdict

from msgspec.structs import replace

from dsh_realms import AfterTool, BeforeTool, PreStep, Refusal, SessionOpened, Step, TurnStopping, Verdict


def apply(ctx, config):
    heard = defaultdict(list)
    prompts = {}

    @ctx.on(SessionOpened)
    def opened(event):
        heard[event.session_id].append(["opened", event.kind])

    @ctx.on(PreStep)
    async def step(event, next):
        for message in event.messages:
            if message.kind == "user":
                prompts[event.session_id] = message.text
        match prompts[event.session_id]:
            case "stop at once":
                return Step(proceeds=False)
            case "stop after a call" if event.step > 1:
                return replace(await next(), proceeds=False)
            case "what was heard?":
                return (await next()).add("watcher", "HEARD " + json.dumps(heard[event.session_id]))
        return await next()

    @ctx.on(BeforeTool, tools=("ECHO",))
    async def before(event, next):
        heard[event.session_id].append(["before", event.name, event.arguments, event.call_id])
        if event.arguments.get("text") == "forbidden":
            raise Refusal("Not in this house.")
        return Verdict.ask("Really?") if event.arguments.get("text") == "doubtful" else await next()

    @ctx.on(AfterTool, tools=("echo",))
    async def after(event, next):
        result = await next()
        heard[event.session_id].append(["after", result.text[:40], result.error, event.call_id])
        if result.text == "withheld":
            raise Refusal("You may not see this.")
        return result.with_text(result.text.replace("hunter2", "[masked]"))

    @ctx.on(TurnStopping)
    def stopping(event):
        wanted = {"insist twice": 2, "insist for ever": 1000}.get(prompts[event.session_id], 0)
        return f"Not yet ({event.continued})." if event.continued < wanted else None
