"""Builds messages in the shape of DSH's log, prices them as its meter does, and turns them into a request."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from dsh_base.events import ORIGIN, Message, Step, ToolOutput
from dsh_realms.testing.model import Reply

Json = dict[str, Any]

_OVERHEAD = 4
"""Charged for each block and again for each message."""


def text_message(role: str, kind: str, *texts: str, **source: object) -> Json:
    """Build a message with one block for each text. `kind` and `source` say where it comes from."""
    content = [{"type": "text", "text": text} for text in texts]
    return {"role": role, "content": content, "source": {"kind": kind, **source}}


def assistant_message(reply: Reply, first_call: int) -> Json:
    """Build the model's message. `first_call` makes the ids of its tool calls unique."""
    said = (("reasoning", reply.reasoning), ("text", reply.text))
    content = [{"type": kind, "text": text} for kind, text in said if text]
    content += [
        {"type": "tool-call", "id": f"call_{first_call}_{index}", "name": each.name, "arguments": spell(each.arguments)}
        for index, each in enumerate(reply.calls)
    ]
    return {"role": "assistant", "content": content, "source": {"kind": "model"}}


def result_message(call_id: str, result: ToolOutput) -> Json:
    """Build a tool's result."""
    return text_message("tool", "tool", result.text, callId=call_id) | {"toolCallId": call_id, "isError": result.error}


def hooks_message(step: Step) -> list[Json]:
    """Build the one message that holds what hooks have added to a step, or none if they added nothing."""
    texts = ["\n\n".join(section.text for section in step.sections)] if step.sections else []
    message = text_message("user", ORIGIN, *texts, form="snapshot", sections=msgspec.to_builtins(list(step.sections)))
    message["content"] += step.attachments
    return [message] if message["content"] else []


def plain(messages: Iterable[Json]) -> tuple[Message, ...]:
    """Return messages as hooks see them: who sent each, and its text."""
    return tuple(Message(message["source"]["kind"], text_of(message)) for message in messages)


def text_of(message: Json) -> str:
    """Return the text of a message's blocks."""
    return "\n".join(block.get("text", "") for block in message["content"])


def spell(value: object) -> str:
    """Write a value as compact JSON, as JavaScript does."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=dict)


def price(message: Json) -> int:
    """Return what DSH's meter charges: a quarter of the characters, which reads low on Chinese, there as here."""
    if message["role"] == "system":
        return quarter(text_of(message)) + _OVERHEAD
    texts = (block.get(key, "") for block in message["content"] for key in ("text", "name", "arguments"))
    return sum(map(quarter, texts)) + _OVERHEAD * (len(message["content"]) + 1)


def quarter(text: str) -> int:
    """Return a quarter of a text's length, rounded up."""
    return -(-len(text) // 4)


def request_body(messages: Iterable[Json], header: Mapping[str, Any]) -> Json:
    """Build an Anthropic Messages request: the system prompt apart, and user and assistant in turn."""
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
