"""The text of an event, as it is searched and read."""

from msgspec import structs

from dsh_hooks.history.entries import Span
from dsh_hooks.history.kinds import Kind
from dsh_hooks.history.spills import Spill, Spills
from dsh_hooks.transcripts import AssistantMessage, Item, NestedResult, ToolResult, UserMessage


def text_of(item: Item, kind: Kind, spills: Spills) -> tuple[str, Spill | None]:
    """Return an item's text, and for a result that DSH had cut, what became of the files with the whole of it.

    The user's answers to a question are given without the JSON round them.
    """
    if kind.role == "user" and isinstance(item, ToolResult | UserMessage) and (answers := item.answers):
        return "\n".join(answer.text for answer in answers), None
    if not isinstance(item, ToolResult) or kind.copy:
        return item.text, None
    output, spill = spills.restore(item.output)
    return f"{item.call.text}\n{output}" if type(item) is NestedResult and item.call else output, spill


def reasoning_in(item: Item) -> tuple[Span, ...]:
    """Find the parts of a reply's text that the model only thought."""
    if not (isinstance(item, AssistantMessage) and isinstance(item.content, list) and item.reasoning):
        return ()
    spans = []
    start = 0
    for block in item.content:
        alone = structs.replace(item, content=[block])
        if size := len(alone.text):
            if alone.reasoning:
                spans.append((start, start + size))
            start += size + 1
    return tuple(spans)
