"""Messages in the shape of DSH's log, what its meter charges for them, and how they are sent to a provider."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from dsh_realms.testing.model import Reply

Json = dict[str, Any]

_OVERHEAD = 4
"""Charged for each block and again for each message."""


def text_message(role: str, kind: str, *texts: str, **source: object) -> Json:
    content = [{"type": "text", "text": text} for text in texts]
    return {"role": role, "content": content, "source": {"kind": kind, **source}}


def assistant_message(reply: Reply, first_call: int) -> Json:
    said = (("reasoning", reply.reasoning), ("text", reply.text))
    content = [{"type": kind, "text": text} for kind, text in said if text]
    content += [
        {"type": "tool-call", "id": f"call_{first_call}_{index}", "name": each.name, "arguments": spell(each.arguments)}
        for index, each in enumerate(reply.calls)
    ]
    return {"role": "assistant", "content": content, "source": {"kind": "model"}}


def result_message(call_id: str, text: str, is_error: bool) -> Json:
    return text_message("tool", "tool", text, callId=call_id) | {"toolCallId": call_id, "isError": is_error}


def text_of(message: Json) -> str:
    return "\n".join(block.get("text", "") for block in message["content"])


def spell(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=dict)


def price(message: Json) -> int:
    """A quarter of the characters, whatever the script: DSH's meter reads low on Chinese, and so must this one."""
    if message["role"] == "system":
        return quarter(text_of(message)) + _OVERHEAD
    texts = (block.get(key, "") for block in message["content"] for key in ("text", "name", "arguments"))
    return sum(map(quarter, texts)) + _OVERHEAD * (len(message["content"]) + 1)


def quarter(text: str) -> int:
    return -(-len(text) // 4)


def request_body(messages: Iterable[Json], header: Mapping[str, Any]) -> Json:
    """Anthropic Messages: the system prompt apart, tool results as the user's, and no two in a row from one side."""
    config = header["config"]
    tools = [
        {"name": each["name"], "description": each["description"], "input_schema": each["parameters"]}
        for each in header["tools"]
    ]
    body: Json = {"model": config["model"], "max_tokens": config["maxTokens"], "tools": tools, "messages": []}
    if "temperature" in config:
        body["temperature"] = config["temperature"]
    for message in messages:
        if message["role"] == "system":
            body["system"] = text_of(message)
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if not body["messages"] or body["messages"][-1]["role"] != role:
            body["messages"].append({"role": role, "content": []})
        body["messages"][-1]["content"] += _blocks(message)
    return body


def _blocks(message: Json) -> list[Json]:
    if message["role"] == "tool":
        result = {"tool_use_id": message["toolCallId"], "content": message["content"], "is_error": message["isError"]}
        return [{"type": "tool_result", **result}]
    return [_block(block) for block in message["content"]]


def _block(block: Json) -> Json:
    if block["type"] == "tool-call":
        return {"type": "tool_use", "id": block["id"], "name": block["name"], "input": json.loads(block["arguments"])}
    return {"type": "thinking", "thinking": block["text"]} if block["type"] == "reasoning" else block
