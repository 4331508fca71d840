"""A hook that keeps two secrets out of results, one in each way, and guards some commands.

In a session whose id begins with `masked` it uses a mask alone.
"""

import anyio

from dsh_realms import AfterTool, BeforeTool, Opening, Refusal, SessionEvent, SessionOpened, TurnStopping, Verdict


def apply(ctx, config):
    images = {}
    subagents = set()

    @ctx.on(BeforeTool, tools=("bash",))
    async def guard(event, next):
        command = event.arguments["command"]
        if "git push" in command:
            raise Refusal("Pushing is the user's job.")
        return Verdict.ask("It deploys.") if "deploy" in command else await next()

    @ctx.on(AfterTool)
    async def censor(event, next):
        result = await next()
        if event.name == "read_image" and "noted" in event.arguments["file_path"]:
            return result.with_text(f"{result.text}\nA note on the picture.")
        if event.session_id.startswith("masked"):
            return result.mask(r"sk-\d{8}")
        return result.with_text(result.text.replace("hunter2", "[hidden]")).mask(r"sk-\d{8}")

    @ctx.on(SessionOpened)
    def opened(event):
        if event.kind == "subagent":
            subagents.add(event.session_id)
        ctx.log(f"{event.session_id} opened as {event.kind} in {event.session.realm}")

    @ctx.on(TurnStopping)
    async def linger(event):
        if event.session_id == "lingering":
            ctx.log("thinking it over")
            with anyio.move_on_after(60):
                await anyio.sleep_forever()
            return "Go on."
        return "Report back." if event.session_id in subagents and not event.continued else None

    @ctx.on(SessionEvent, types=["user/message"])
    def keep_images(event):
        if event.data["source"]["kind"] == "user":
            images.setdefault(event.session_id, [each for each in event.data["content"] if each["type"] == "image"])

    @ctx.on(Opening)
    async def show_again(event, next):
        step = await next()
        if any(message.text == "show it again" for message in event.messages):
            return step.attach(*images[event.session_id])
        return step
