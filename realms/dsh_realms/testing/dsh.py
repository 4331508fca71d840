"""Runs the real DSH offline against a scripted model. To test our plugin, install it in the home first."""

import base64
import contextlib
import mimetypes
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, Unpack

from dsh_realms.testing.launch import Launch, Options
from dsh_realms.testing.model import ScriptedModel
from dsh_realms.testing.process import Process


@dataclass(frozen=True)
class Turn:
    """What came of one prompt."""

    session_id: str
    text: str
    """The model's last words."""
    reason: str
    """Why the turn ended, in DSH's words: `completed`, `error`, `aborted` and so on."""
    events: list[dict[str, Any]] = field(repr=False)

    @classmethod
    def of(cls, session: str, events: list[dict[str, Any]]) -> Self:
        """Sum up the events that a turn logged."""
        last = {event["type"]: event["data"] for event in events}
        blocks = last["assistant/message"]["message"]["content"] if "assistant/message" in last else []
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return cls(session, text, last["turn/end"]["reason"]["kind"], events)


class RunningDsh:
    """A DSH that runs for the length of a `with` block. Leaving the block raises what a model's script has raised."""

    def __init__(self, home: Path, workspace: Path, model: ScriptedModel, profile: str, options: Options) -> None:
        self.home = Path(home).absolute()
        self.workspace = Path(workspace).absolute()
        self.model = model
        self._profile = profile
        self._options = options
        self._log: list[str] = []
        self._events: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)

    def __enter__(self) -> Self:
        self._launch = Launch(self.home, self.workspace, self.model, self._profile, self._options)
        with contextlib.ExitStack() as undo:
            undo.callback(self._launch.close)
            self._start()
            undo.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._process.stop()
        self._launch.close()
        self._launch.server.check()

    @property
    def pid(self) -> int:
        """The id of DSH's process."""
        return self._process.pid

    @property
    def log(self) -> str:
        """What DSH has printed so far, over all restarts."""
        return "".join(self._log)

    def wait_for_log(self, text: str) -> None:
        """Wait until DSH has printed a text. A line can arrive after the turn that caused it has ended."""
        self._process.wait(lambda: text in self.log, f"{text!r} in the log")

    def events(self, session: str = "main") -> list[dict[str, Any]]:
        """The events that the session has logged under this launcher, over all restarts."""
        return list(self._events[session])

    def run(self, prompt: str, session: str = "main", *, attach: Sequence[Path] = ()) -> Turn:
        """Send a prompt and wait until the session has come to rest. Different sessions may run in different threads.

        `attach` names images to send with the prompt. Only on `web` does the model see images, or take other files.
        """
        blocks = [{"type": "text", "text": prompt}, *(self._attach(Path(path), session) for path in attach)]
        process = self._process
        logged = self._events[session]
        start = len(logged)

        def ended() -> bool:
            return any(event["type"] == "turn/end" for event in logged[start : process.at_rest_after.get(session, 0)])

        try:
            process.request("session/prompt", sessionId=session, contentBlocks=blocks)
            process.wait(ended, f"the end of the turn in {session!r}")
        finally:
            self._launch.server.check()
        return Turn.of(session, logged[start:])

    def resume(self, session: str = "main") -> None:
        """Open a stored session, which `run` does not do by itself after a restart."""
        self._process.request("session/resume", sessionId=session)

    def restart(self, *, kill: bool = False) -> None:
        """Start a new DSH process on the same home; with `kill`, after a crash of the old one."""
        self._process.stop(kill=kill)
        self._start()

    def _start(self) -> None:
        self._process = Process(self._launch, self._log, self._events)
        with contextlib.ExitStack() as undo:
            undo.callback(self._process.stop, kill=True)
            self._greet()
            undo.pop_all()

    def _attach(self, path: Path, session: str) -> dict[str, Any]:
        media_type = mimetypes.guess_type(path)[0] or ""
        return {"type": "image", "mimeType": media_type, "data": base64.b64encode(path.read_bytes()).decode()}

    def _greet(self) -> None:
        raise NotImplementedError


class Dsh(RunningDsh):
    """DSH on the profile `sdk` or `sdk-minimal`. A session is created by its first prompt.

    `agent_max_tokens` is the cap that an SDK client asks for, as opposed to the adapter's default `max_tokens`.
    """

    def __init__(
        self,
        home: Path,
        workspace: Path,
        model: ScriptedModel,
        *,
        profile: str = "sdk",
        agent_max_tokens: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(home, workspace, model, profile, options)
        self._cap = {"maxTokens": agent_max_tokens} if agent_max_tokens else {}

    def _greet(self) -> None:
        self._process.request("initialize", cwd=str(self.workspace), **self._launch.route, **self._cap)


def run_headless(
    home: Path,
    workspace: Path,
    model: ScriptedModel,
    prompt: str,
    *,
    session: str | None = None,
    **options: Unpack[Options],
) -> subprocess.CompletedProcess[str]:
    """Run one task on the profile `headless`, in a new session or in the stored one that `session` names."""
    with contextlib.closing(Launch(Path(home).absolute(), Path(workspace), model, "headless", options)) as launch:
        done = subprocess.run(
            [*launch.argv, *(["--session-id", session] if session else []), "-"],
            input=prompt,
            cwd=launch.workspace,
            env=launch.env,
            capture_output=True,
            encoding="utf-8",
            timeout=launch.timeout,
        )
        launch.server.check()
    return done
