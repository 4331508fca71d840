"""Serves a `ScriptedModel` on loopback: as Anthropic Messages, which is DeepSeek's protocol, and as OpenAI's chat."""

import json
import sys
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import msgspec

from dsh_realms.testing import openai
from dsh_realms.testing.model import Completion, ModelRequest, ScriptedModel

_OVERFLOW = "The request exceeds this model's maximum context length."


class ModelServer(ThreadingHTTPServer):
    """The model's HTTP server. It listens from construction until `close`.

    An exception in a script, a failed `assert` above all, is answered as a provider error and kept for `check`.
    """

    request_queue_size = 128

    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.failures: list[BaseException] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def check(self) -> None:
        """Raise, in the caller's thread, the first exception that a script has raised since the last check."""
        failures, self.failures = self.failures, []
        if failures:
            raise failures[0]

    def close(self) -> None:
        """Stop listening."""
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Keep an error of the server itself for `check`, too."""
        error = sys.exception()
        if error and not isinstance(error, ConnectionError):  # DSH hangs up when a turn is cancelled
            self.failures.append(error)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ModelServer

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        raw = self.rfile.read(length)
        if len(raw) < length:
            raise ConnectionAbortedError
        if self.path.endswith("/files"):  # refused an upload, DSH puts the image into the request itself
            return self._refuse("This provider stores no files.")
        is_openai = self.path.endswith("/chat/completions")
        request = (openai.request_of if is_openai else self._request_of)(_decode(raw))
        try:
            answer = self.server.model.answer(request)
            stream = (openai.stream_of if is_openai else _stream_of)(answer)
        except BaseException as error:  # pytest.fail raises one that is no Exception
            self.server.failures.append(error)
            return self._refuse("The script raised an exception.")
        if answer.reply.overflow or answer.reply.error is not None:
            return self._refuse(_OVERFLOW if answer.reply.overflow else str(answer.reply.error))
        return self._send("200 OK", "text/event-stream", stream)

    def _request_of(self, body: dict[str, Any]) -> ModelRequest:
        session_id = self.headers.get("x-deepseek-harness-session-id", "")
        if self.headers.get("x-deepseek-harness-compact"):
            return ModelRequest(session_id, "summary", body)
        return ModelRequest(session_id, "step" if body.get("tools") else "title", body)

    def _refuse(self, message: str) -> None:
        error = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
        self._send("400 Bad Request", "application/json", json.dumps(error))

    def _send(self, status: str, content_type: str, text: str) -> None:
        """Send an ASCII response. Head and body go in one write, because a second would show in the step time."""
        head = f"HTTP/1.1 {status}\r\ncontent-type: {content_type}\r\ncontent-length: {len(text)}\r\n\r\n"
        self.wfile.write((head + text).encode())


def _decode(raw: bytes) -> Any:
    try:
        return msgspec.json.decode(raw)
    except msgspec.DecodeError:  # JavaScript can send a lone surrogate, which only the slower parser takes
        return json.loads(raw)


def _stream_of(answer: Completion) -> str:
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in _events(answer))


def _events(answer: Completion) -> Iterator[dict[str, Any]]:
    reply, counts = answer
    usage = dict(zip(("input_tokens", "cache_read_input_tokens", "output_tokens"), counts or (), strict=False))
    blocks: list[dict[str, Any]] = []
    if reply.reasoning:
        blocks.append({"type": "thinking", "thinking": reply.reasoning, "signature": "scripted"})
    if reply.text:
        blocks.append({"type": "text", "text": reply.text})
    for each in reply.calls:
        call_id = f"call_{uuid.uuid4().hex[:12]}"
        blocks.append({"type": "tool_use", "id": call_id, "name": each.name, "input": dict(each.arguments)})
    yield {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}
    for index, block in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_stop", "index": index}
    reason = "max_tokens" if reply.cut_off else "tool_use" if reply.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}}
    yield {"type": "message_stop"}
