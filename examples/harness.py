"""A harness that is not DSH, with the budget line, the reminder and notes. Run: python examples/harness.py"""

import tempfile
from pathlib import Path
from typing import ClassVar

import anyio

from dsh_hooks.suite import SUITE
from dsh_realms import Model, PreStep, Runtime, Session, SessionEvent, Sessions, Snapshot, Step, load_plan, open_runtime

SESSION = Session("main", model=Model("my-provider", "my-model", window=8_000, max_tokens=1_000))
CONFIG = {
    "hooks": {name: {"enabled": False} for name in ("history", "brief", "handoff", "rollover", "rollover_consumer")}
}
"""These need a transcript file or a compaction engine, and this harness has neither."""


class Conversation:
    """The harness's own record of one session, offered to the hooks as the `Sessions` service."""

    service_name: ClassVar[str] = "sessions"

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.events: list[SessionEvent] = []

    async def get(self, session_id: str) -> Session | None:
        """Return the one session, if it is asked for."""
        return SESSION if session_id == SESSION.id else None

    async def flush(self, session_id: str) -> None:
        """There is no file to bring up to date."""

    async def snapshot(self, session_id: str) -> Snapshot:
        """Return every message, since the model sees them all."""
        return Snapshot(len(self.events) - 1, tuple(self.events))

    async def add(self, text: str, source: dict[str, object]) -> None:
        """Append a message, and let the hooks hear of it."""
        data = {"content": [{"type": "text", "text": text}], "source": source}
        event = SessionEvent(
            session_id=SESSION.id, type="user/message", seq=len(self.events), data=data, on_surface=True
        )
        self.events.append(event)
        self.runtime.event_queue.push(SESSION.id, [event])
        await self.runtime.event_queue.settle(SESSION.id)


async def own_pre_step() -> Step:
    """The innermost `next`, where a harness does what it would do before a request anyway."""
    return Step()


async def main(home: Path) -> None:
    """Fill a small window, and print what the hooks would tell the model."""
    async with open_runtime(load_plan(home, SUITE, config=CONFIG)) as runtime:
        conversation = Conversation(runtime)
        runtime.provide(Sessions, conversation)
        runtime.enter(SESSION)
        print("Tools for the model:", *(tool["name"] for tool in runtime.endpoints.listed("tool")))

        for _ in range(4):
            await conversation.add("Some more of a long report. " * 220, {"kind": "user"})
            step = await runtime.open_step(PreStep(session_id=SESSION.id, session=SESSION), own_pre_step)
            for section in step.sections:
                print(section.text)
                await conversation.add(section.text, {"kind": "dsh-hooks", "sections": [{"name": section.name}]})
            # A real harness sends the conversation to its model here, and passes calls of those tools on as below.

        await runtime.call_tool("context_notes", {"action": "write", "text": "Next: the summary."}, SESSION)
        print((await runtime.call_tool("context_remaining", {}, SESSION)).value)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        anyio.run(main, Path(folder))
