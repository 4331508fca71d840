"""A hook that misbehaves as a prompt of one word tells it to."""

import os
import subprocess
import sys
import time

import anyio
import psutil
from msgspec import Struct

from dsh_realms import Compaction, PreStep


class Deed(Struct):
    do: str


def apply(ctx, config):
    async def misbehave(word):
        match word:
            case "raise":
                raise ValueError("out of sorts")
            case "hang":
                await anyio.sleep_forever()
            case "linger":
                try:
                    ctx.log("lingering")
                    await anyio.sleep_forever()
                finally:
                    ctx.log("cancelled")
            case "block":
                ctx.log("blocking")
                time.sleep(600)
            case "print":
                print("a stray \x1b[2J line")
                os.write(1, b"raw bytes\n")
                subprocess.run([sys.executable, "-c", "print('from a subprocess')"], check=True)
            case "die":
                psutil.Process().kill()

    @ctx.on(PreStep, order=50)
    async def handle(event, next):
        word = event.messages[0].text if event.messages else ""
        await misbehave(word)
        if word == "compact":
            await ctx.find(Compaction).compact_if_needed(event.session_id)
        step = await next()
        if word == "twice":
            await next()
        await misbehave(word.removeprefix("late-") if word.startswith("late-") else "")
        return step.add("unruly", "Unruly was here.")

    @ctx.tool("unruly", "Misbehave.")
    async def tool(args: Deed, session):
        await misbehave(args.do)
        return "x" * (65 << 20) if args.do == "flood" else "y" * 6000
