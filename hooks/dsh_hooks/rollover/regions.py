"""Chooses the messages that a new window replaces."""

from collections.abc import Sequence

from dsh_hooks.measure import Node

_LONGEST_KEPT_ANSWER = 4_000
"""Tokens. The user's next message often refers to the last answer, so a short one stays. Thinking does not count."""


def freed_by(span: Sequence[Node]) -> float:
    """Return the tokens that replacing a span saves. DSH puts some of its own context straight back."""
    return sum(node.tokens for node in span if not node.is_put_back)


def whole_window(nodes: Sequence[Node]) -> Sequence[Node]:
    """Return all that follows the system prompt."""
    return nodes[1:] if nodes and nodes[0].kind == "system" else nodes


def region(nodes: Sequence[Node], new_window_tool: str) -> Sequence[Node]:
    """Return all that the model has seen after the system prompt, and its `new_window` call if that stood alone.

    Any other result that the model has not seen stays, and so does the message that called for it.
    """
    first = len(nodes) - len(whole_window(nodes))
    last = next((index for index in reversed(range(len(nodes))) if nodes[index].kind == "assistant"), None)
    if last is None:
        return []
    reply = nodes[last]
    results = nodes[last + 1 : last + 1 + len(reply.calls)]
    if not reply.calls:
        is_long = reply.answer_tokens > _LONGEST_KEPT_ANSWER
        return nodes[first : last + 1] if is_long else nodes[first:last]
    granted = sum(each.label == new_window_tool and not each.failed for each in results)
    called_only_new_window = granted == len(reply.calls)
    return nodes[first : last + 1 + len(results)] if called_only_new_window else nodes[first:last]
