"""Runs `dsh web` offline against a scripted model, for a browser or for a test without one."""

import contextlib
import http.client
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Unpack
from urllib.parse import urlsplit

from dsh_realms.testing.dsh import RunningDsh
from dsh_realms.testing.launch import Options
from dsh_realms.testing.model import ScriptedModel
from dsh_realms.testing.process import DshError

_FIND_THE_PICKER = """(() => {
  const picker = "@deepseek-ai/dsh-host-directory-picker";
  const top = process.platform === "win32" ? "C:/snapshot" : "snapshot";
  const parentURL = `file:///${top}/node/node_modules/@deepseek-ai/dsh/node_modules/${picker}-browse/lib/index.js`;
  const resolve = (name, context, next) => next(name, name === picker ? { ...context, parentURL } : context);
  globalThis[Symbol.for(picker)] ??= process.getBuiltinModule("node:module").registerHooks({ resolve });
  return false;
})()"""

_WHEEL_REPAIRS: list[Mapping[str, Any]] = [
    # The 0.2.1rc2 wheel holds the picker where this row cannot import it, and the UI does not load without the row.
    # `disabled` is the one field that DSH evaluates before the import.
    {"id": "workspace-controller", "disabled": {"__jsExpr": _FIND_THE_PICKER}},
    {"id": "office-to-pdf", "disabled": True},
]
_DRIVER = {"insert": [{"id": "dsh-hooks-test-driver", "name": Path(__file__).with_name("web-driver.mjs")}]}


class Response(NamedTuple):
    """What DSH's web server answered."""

    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self) -> Any:
        """Parse the body."""
        return json.loads(self.text)


class WebDsh(RunningDsh):
    """DSH on the profile `web`, with one workspace. Each preset has its engine in an isolate realm."""

    url: str
    """The address to open in a browser. Its token logs the browser in."""
    origin: str

    def __init__(self, home: Path, workspace: Path, model: ScriptedModel, **options: Unpack[Options]) -> None:
        options["rows"] = [*([] if "command" in options else _WHEEL_REPAIRS), _DRIVER, *options.get("rows", ())]
        super().__init__(home, workspace, model, "web", options)

    def create_session(self, preset: str = "standard", *, session: str | None = None) -> str:
        """Start a session in the workspace, as "New session" does, and return its id."""
        chosen = {"sessionId": session} if session else {}
        return str(
            self._process.request("session/create", workspaceId=self._workspace_id, agentPreset=preset, **chosen)
        )

    def command(self, line: str, session: str) -> str:
        """Run a slash command as the composer does. An unknown one, or one that reports an error, raises `DshError`."""
        result = self._process.request("session/command", sessionId=session, line=line)
        if result["kind"] != "success":
            raise DshError(f"{line}: {result.get('text')}")
        return str(result.get("text", ""))

    def select_model(self, session: str, model: str) -> None:
        """Choose another model of the same provider, as the composer does. It also becomes that of new sessions."""
        self._process.request("session/select", sessionId=session, **self._launch.route | {"model": model})

    def fork(self, session: str, at_seq: int | None = None) -> str:
        """Branch a session after the event `at_seq`, or after its last whole turn, and return the new one's id."""
        cut = {} if at_seq is None else {"atSeq": at_seq}
        return str(self._process.request("session/fork", sessionId=session, **cut))

    def answer(self, *texts: str, session: str) -> None:
        """Line up what the user will say, one text for each question or approval that the session asks for.

        The label of an option picks it, and any other text is typed. "Approve" approves a plan or a tool call.
        """
        self._process.request("session/answer", sessionId=session, texts=texts)

    def cancel(self, session: str) -> None:
        """Press "Stop"."""
        self._process.request("session/cancel", sessionId=session)

    def http(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        login: bool = True,
        headers: Mapping[str, str] | None = None,
    ) -> Response:
        """Ask DSH's server as its own page would. `body` goes as JSON, unless it is bytes. No redirect is followed."""
        sent = {"Origin": self.origin, **({"Cookie": self._cookie} if login else {})}
        if body is not None:
            sent["Content-Type"] = "application/json"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        address = urlsplit(self.origin).netloc
        with contextlib.closing(http.client.HTTPConnection(address, timeout=self._launch.timeout)) as connection:
            connection.request(method, path, data, {**sent, **(headers or {})})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())

    def _attach(self, path: Path, session: str) -> dict[str, Any]:
        block = super()._attach(path, session)
        if block["mimeType"].startswith("image/"):
            return {"type": "image", "mediaType": block["mimeType"], "data": block["data"], "name": path.name}
        receipt = self._process.request("session/upload", sessionId=session, name=path.name, data=block["data"])
        return {"type": "file", "receiptId": receipt}

    def _greet(self) -> None:
        address = re.compile(r"(http://127\.0\.0\.1:\d+)(/\?token=\S+)")
        found = self._process.wait(lambda: address.search(self._process.printed), "its address")
        self.url, self.origin = found.group(0, 1)
        self._workspace_id = self._process.request("initialize", cwd=str(self.workspace))
        self._cookie = self.http("GET", found[2], login=False).headers["Set-Cookie"].partition(";")[0]
