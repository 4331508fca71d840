"""The words in an event, whatever the format wrapped them in."""

import msgspec

from dsh_hooks.transcripts.records import UNREADABLE, mend

_decode = msgspec.json.Decoder().decode


def blocks_text(blocks: object, *, nested: bool = False) -> str:
    """Join the text and reasoning in a list of content blocks."""
    if not isinstance(blocks, list):
        return blocks if isinstance(blocks, str) else ""
    parts = []
    for block in blocks:
        if type(block) is dict:
            text = block.get("text")
            if text is None and not nested:  # up to v3, a result's blocks are inside a `tool-result` block
                text = blocks_text(block.get("content"), nested=True)
            if text and type(text) is str:
                parts.append(text)
    return "\n".join(parts)


def decoded(arguments: object) -> object:
    """Decode a logged JSON string, such as a call's arguments. Anything that is not JSON is returned as it is."""
    if not isinstance(arguments, str):
        return arguments
    try:
        return _decode(arguments)
    except UNREADABLE:
        try:
            return _decode(mend(arguments.encode()))
        except UNREADABLE:
            return arguments


def call_text(name: object, arguments: object) -> str:
    """Spell a call as its name and a `key: value` line for each argument, with JSON's escapes undone."""
    lines = [name if isinstance(name, str) else ""]
    given = decoded(arguments)
    if type(given) is dict:  # most calls have only strings, and need no walk
        flat = [f"{key}: {value}" for key, value in given.items() if type(value) is str]
        if len(flat) == len(given):
            return "\n".join(lines + flat)
    waiting = [] if arguments is None else [("", given)]
    while waiting:
        label, value = waiting.pop()
        if isinstance(value, str):
            lines.append(label + value)
        elif isinstance(value, dict):
            if label:
                lines.append(label.rstrip())
            waiting += [(f"{key}: ", item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            if label:
                lines.append(label.rstrip())
            waiting += [("", item) for item in reversed(value)]
        else:
            lines.append(label + msgspec.json.encode(value).decode())
    return "\n".join(lines)
