"""Which messages a new window replaces."""

from collections.abc import Sequence

from dsh_hooks.meter import Node

_LONGEST_KEPT_ANSWER = 4_000
"""Tokens. The user's next message often refers to the last answer, so a short one stays."""


def freed_by(span: Sequence[Node]) -> float:
    """Tokens that replacing a span saves. DSH puts some of its own context straight back."""
    return sum(node.tokens for node in span if not node.standing)


def region(nodes: Sequence[Node], new_window_tool: str) -> Sequence[Node]:
    """All after the system prompt that the model has seen, and its `new_window` call if that stood alone.

    Any other result that the model has not seen stays, and so does the message that called for it.
    """
    first = 1 if nodes and nodes[0].kind == "system" else 0
    last = next((index for index in reversed(range(len(nodes))) if nodes[index].kind == "assistant"), None)
    if last is None:
        return []
    reply, after = nodes[last], nodes[last + 1 : last + 1 + len(nodes[last].calls)]
    if not reply.calls:
        return nodes[first : last + (reply.tokens > _LONGEST_KEPT_ANSWER)]
    if len(after) == len(reply.calls) and all(each.label == new_window_tool and not each.failed for each in after):
        return nodes[first : last + 1 + len(after)]
    return nodes[first:last]
