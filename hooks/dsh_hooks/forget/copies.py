"""Works out which texts must go: those of an event or a note, and the shortened copies that were made of them."""

import os
import re
from collections.abc import Iterable, Iterator

from dsh_base import Refusal
from dsh_hooks.archive import StoredSession
from dsh_hooks.forget import texts
from dsh_hooks.forgotten import BLANK
from dsh_hooks.formatting import quote
from dsh_hooks.notebook import Pages
from dsh_hooks.transcripts import AssistantMessage, Item, LogReader, Summary, Titled, ToolCall, ToolResult, UserMessage

_TELLING_CHARS = 12
"""A part of a text that is shorter than this could be anybody's words, and is not taken for a copy."""
_MOST_SINGLY = 50
_MOST_IN_A_TEXT = 3
"""Each fingerprint slows every later read, so past these counts a long quotation takes one, and not one a line."""
_SENTENCE_ENDS = re.compile(r"(?<=[\n。！？；])|(?<=[.!?]\s)")


def texts_of_event(session: StoredSession, seq: int) -> list[str]:
    """List the texts of an event, and those of the copies that DSH made when it pruned it."""
    items = (item for item in LogReader(session.path).read_items() if item.seq == seq or _is_pruned_copy(item, seq))
    if not (found := [text for item in items for text in texts_in(item)]):
        raise Refusal(texts.NO_SUCH_EVENT.fill(seq=seq))
    return found


def texts_of_note(pages: Pages, number: int) -> list[str]:
    """List the texts of the note with this number."""
    note = dict(enumerate(pages.notes, 1)).get(number)
    if not (note and note.text):
        raise Refusal(texts.NO_SUCH_NOTE.fill(number=number))
    return [note.text, *([note.handoff.task] if note.handoff else [])]


def texts_in(item: Item) -> list[str]:
    """List the separate texts of an item, each as it stands in the log."""
    match item:
        case ToolCall():
            values = [each for each in strings_in(item.arguments) if len(each) >= _TELLING_CHARS]
            return [item.given, *values] if isinstance(item.given, str) and item.arguments else values
        case ToolResult():
            return list(strings_in(item.message.get("content"), "text"))
        case AssistantMessage():
            return [*strings_in(item.content, "text"), *(text for call in item.calls for text in texts_in(call))]
        case UserMessage() | Summary():
            return list(strings_in(item.content, "text"))
        case Titled():
            return [item.title]
    return []


def strings_in(data: object, key: str | None = None) -> Iterator[str]:
    """Yield the strings in JSON data, or only those under one key."""
    waiting = [(key, data)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed(value.items())
        elif isinstance(value, list | tuple):
            waiting += [(name, each) for each in reversed(value)]
        elif isinstance(value, str) and key in (None, name):
            yield value


def partial_copies(given: list[str], wholes: Iterable[str], rest: str, titles: list[str]) -> list[str]:
    """List the parts of the `given` texts that `rest` and the titles hold, and that no whole text would match.

    These are the copies that were cut short, and the sentences and lines of `wholes` that are quoted on their own.
    """
    sentences = list(filter(_is_telling, (each.strip() for whole in wholes for each in _SENTENCE_ENDS.split(whole))))
    quoted = [each for each in sentences if each in rest or quote(each)[1:-1] in rest]
    if len(quoted) > _MOST_SINGLY:
        spellings = {*quoted, *(quote(each)[1:-1] for each in quoted)}
        quoted = [part for text in rest.split("\0") for part in _parts_in(text, spellings)]
    with_cuts = "\0".join(each for each in rest.split("\0") if "…" in each)
    cut = [copy for text in {*given, *sentences} for copy in _cut_copies(text, with_cuts, titles)]
    return list(dict.fromkeys(quoted + cut))


def _parts_in(text: str, sentences: Iterable[str]) -> list[str]:
    """List the sentences that a text quotes or, if they are many, the one passage from the first to the last."""
    found = [each for each in sentences if each in text]
    if len(found) <= _MOST_IN_A_TEXT:
        return found
    return [text[min(map(text.find, found)) : max(text.rfind(each) + len(each) for each in found)]]


def _is_telling(sentence: str) -> bool:
    words = sentence.replace(BLANK, "")
    return len(words.encode()) >= _TELLING_CHARS and sum(map(str.isalnum, words)) >= _TELLING_CHARS / 2


def _cut_copies(text: str, rest: str, titles: Iterable[str]) -> Iterator[str]:
    """Yield each start or end of a text that stands beside an ellipsis in `rest`, and each start that ends a title."""
    for spelling in {text, " ".join(text.split()), quote(text)[1:-1]}:
        for start, after in _starts(spelling, rest):
            if after == "…":
                yield f"{start}…"
        for end, before in _starts(spelling[::-1], rest[::-1]) if spelling[-_TELLING_CHARS:] in rest else ():
            if before == "…":
                yield f"…{end[::-1]}"
        yield from (start for title in titles for start, after in _starts(spelling, title) if not after)


def _starts(text: str, within: str) -> Iterator[tuple[str, str]]:
    """Yield each incomplete start of a text that `within` holds, with the character that follows it there."""
    for match in re.finditer(re.escape(text[:_TELLING_CHARS]), within):
        there = within[match.start() : match.start() + len(text)]
        if (start := os.path.commonprefix([text, there])) != text:  # noqa: RUF071 (these are no paths)
            yield start, there[len(start) : len(start) + 1]


def _is_pruned_copy(item: Item, seq: int) -> bool:
    return isinstance(item, ToolResult) and item.replaces == (seq, seq)
