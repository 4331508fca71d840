"""Translates between OpenAI's chat completions and what a `ScriptedModel` takes and gives.

A request is put into the shape of Anthropic Messages, so one script and one set of assertions serve both protocols.
"""

import json
import uuid
from collections.abc import Iterator
from typing import Any

from dsh_realms.testing.model import Completion, ModelRequest

Json = dict[str, Any]

_SUMMARISER = "You are now acting as a compaction engine"
"""How DSH's instruction to the summariser begins. On this protocol no header marks that request."""


def request_of(body: Json) -> ModelRequest:
    """Read a request. The launcher has the adapter send the session's id as the cache key."""
    messages = body["messages"]
    system = messages[0]["content"] if messages[0]["role"] in ("system", "developer") else ""
    tools = [each["function"] for each in body.get("tools", ())]
    shaped = {
        "model": body["model"],
        "max_tokens": body.get("max_completion_tokens") or body.get("max_tokens"),
        "system": system,
        "tools": [{"input_schema": each.pop("parameters")} | each for each in tools],
        "messages": [_message(each) for each in messages[bool(system) :]],
    }
    is_summary = any(block.get("text", "").startswith(_SUMMARISER) for block in shaped["messages"][-1]["content"])
    session_id = body.get("prompt_cache_key", "")
    return ModelRequest(session_id, "summary" if is_summary else "step" if tools else "title", shaped)


def stream_of(answer: Completion) -> str:
    """Write an answer as server-sent events."""
    return "".join(f"data: {each}\n\n" for each in [*map(json.dumps, _chunks(answer)), "[DONE]"])


def _message(message: Json) -> Json:
    content = message.get("content") or []
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    blocks = [{**block, "type": "image"} if block["type"] == "image_url" else block for block in blocks]
    if message["role"] == "tool":
        blocks = [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": blocks}]
    if reasoning := message.get("reasoning_content"):
        blocks.insert(0, {"type": "thinking", "thinking": reasoning})
    for each in message.get("tool_calls", ()):
        name, arguments = each["function"]["name"], json.loads(each["function"]["arguments"])
        blocks.append({"type": "tool_use", "id": each["id"], "name": name, "input": arguments})
    return {"role": "assistant" if message["role"] == "assistant" else "user", "content": blocks}


def _chunks(answer: Completion) -> Iterator[Json]:
    reply, usage = answer
    calls = [
        {
            "index": index,
            "id": f"call_{uuid.uuid4().hex[:12]}",
            "type": "function",
            "function": {"name": each.name, "arguments": json.dumps(dict(each.arguments))},
        }
        for index, each in enumerate(reply.calls)
    ]
    for delta in ({"reasoning_content": reply.reasoning}, {"content": reply.text}, {"tool_calls": calls}):
        yield {"choices": [{"index": 0, "delta": delta}]}
    reason = "length" if reply.cut_off else "tool_calls" if calls else "stop"
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}
    if usage:
        counts = {
            "prompt_tokens": usage.input_tokens + usage.cache_read_tokens,
            "prompt_tokens_details": {"cached_tokens": usage.cache_read_tokens},
            "completion_tokens": usage.output_tokens,
        }
        yield {"choices": [], "usage": counts}
