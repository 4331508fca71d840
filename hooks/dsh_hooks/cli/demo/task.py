"""The demo's task, and the scripted model that works on it. The model knows only what each request holds."""

import random
import re
from pathlib import Path
from typing import Any

from dsh_realms.testing import ModelRequest, Reply, call, say

DAYS = 7
RULE = "From now on, always put ticket numbers in square brackets."
PROMPTS = (
    "I am looking into last week's imports. Read day-1.log.",
    f"Read day-2.log. {RULE}",
    f"Read on to day-{DAYS}.log, then tell me the ticket number of the outage on day 1.",
)
WINDOW = 48_000
HOST: dict[str, Any] = {"window": WINDOW, "max_tokens": 2_000, "compaction": {"headroomTokens": 2_000}}
"""The options of either host."""

_LINES_A_DAY = 250


def write_logs(workspace: Path) -> str:
    """Write the logs to read, and return the ticket in them. It is drawn afresh, so the script cannot know it."""
    draw = random.Random()
    ticket = f"INC-{draw.randrange(10_000, 100_000)}"
    workspace.mkdir(parents=True, exist_ok=True)
    for day in range(1, DAYS + 1):
        lines = [
            f"day {day} worker {draw.randrange(9)} imported batch {draw.randrange(10**6)} in {draw.randrange(900)} ms"
            for _ in range(_LINES_A_DAY)
        ]
        if day == 1:
            lines[_LINES_A_DAY // 2] = f"day 1 outage of the importer, filed as ticket {ticket}"
        (workspace / f"day-{day}.log").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return ticket


def script(request: ModelRequest) -> Reply:
    """Choose the model's next move from the request alone."""
    read = re.findall(r"day (\d+) worker|have read up to day-(\d+)", request.text)
    last = max((int(seen or noted) for seen, noted in read), default=0)
    wanted = max(map(int, re.findall(r"day-(\d+)\.log", request.text)))
    if "⚠" in request.tail:
        return call("context_new_window", checkpoint=f"I have read up to day-{last}.log. Next: the remaining days.")
    if last < wanted:
        return call("read", file_path=f"day-{last + 1}.log")
    if wanted < DAYS:
        return say(f"I have read day-{last}.log.")
    if found := re.search(r"INC-\d+", request.text):
        ticket = f"[{found[0]}]" if RULE in request.text else found[0]
        return say(f"The outage on day 1 is ticket {ticket}.")
    if any(result.name == "context_history_search" for result in request.results):
        return say("I could not find the ticket.")
    return call(
        "context_history_search",
        query="which ticket was the importer's outage filed under",
        types="tool/result",
        limit=2,
    )
