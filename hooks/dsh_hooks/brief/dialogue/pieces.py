"""A message as a brief holds it: cut into pieces that are kept or left out one by one. Joined, they are its text."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Self, get_args

from msgspec import Struct

from dsh_hooks.brief import texts
from dsh_hooks.brief.dialogue.cues import Reading, read_sentence
from dsh_hooks.brief.dialogue.pasted import find_bulk
from dsh_hooks.notebook import Mention

Kind = Reading | Literal["glimpse", "bulk", "text", "ending", "question"]
"""A typed sentence has its `Reading`. A paste is "bulk" between two "glimpse"s. What others wrote is plain "text".

The last piece of an answer is its "ending", or its "question" if that has a question mark.
"""

TYPED = get_args(Reading)

_PIECE_CHARS = 400
_GLIMPSE_CHARS = 160
_ENDING_CHARS = 450
_QUESTION_CHARS = 300
_ANSWER_CHARS = 16_000
"""A longer answer or wake-up keeps only its ending after this."""

_BREAK = re.compile(
    r"""[.!?] (?<!e\.g\.)(?<!i\.e\.) (?<!^\d\.)(?<!^\d\d\.)(?<!\s\d\.) ["”’)]? \s+
      | [。！？][”）]?\s* | \n\s{0,99}+(?![\sa-z])""",
    re.VERBOSE | re.MULTILINE,
)
"""The end of a sentence. A full stop after a lone digit, or a number that starts a line, marks a list's item."""
_QUESTION_MARK = re.compile("[?？]")
_ITEM = re.compile(r"[-+*•`]|\d{1,2}[.)、]")
_BRIEF_END = "|".join(map(re.escape, texts.END))
_OURS = re.compile(
    rf"""\[?handoff\ (?P<token>[0-9a-f]{{16}})\ from\ \S+\]\s?(?P<prompt>.*?)\s?\[?end\ of\ handoff\ (?P=token)\]
      | \[?handoff\ [0-9a-f]{{16}}\ from\ \S+\]\s?(?P<torn>.*§\d*\ (?:{_BRIEF_END})|.*)
      | \[(?:context\ brief|上下文简报)\][^\n§]{{1,400}}(?P<mark>§\d*)\ .*?\n(?P=mark)\ (?:{_BRIEF_END})
      | {"|".join(map(re.escape, texts.HANDOFF_SAVED))}""",
    re.VERBOSE | re.DOTALL,
)


class Piece(NamedTuple):
    """A sentence or a few lines of a message, with its offset in it."""

    start: int
    text: str
    kind: Kind

    @property
    def end(self) -> int:
        """The offset after it."""
        return self.start + len(self.text)


def cut_typed(text: str) -> Iterator[Piece]:
    """Cut a person's message into sentences and pastes. A brief or a handoff in it is left out: we wrote those."""
    for start, end in _not_ours(text):
        position = start
        for first, last in find_bulk(text[start:end]):
            yield from _sentences(text, position, start + first)
            yield from _paste(text, start + first, start + last)
            position = start + last
        yield from _sentences(text, position, end)


def cut_answer(text: str) -> tuple[Piece, ...]:
    """Cut what no person typed into a few lines at a time. A brief or a handoff in it is left out."""
    spans = _not_ours(text)
    if not spans:
        return ()
    first, last = spans.pop()
    ending = (
        _place_to_cut(text, last - _ENDING_CHARS, last - _QUESTION_CHARS) if last - first > _ENDING_CHARS else first
    )
    pieces = []
    for start, end in [*spans, (first, ending)]:
        while start < min(end, _ANSWER_CHARS):
            stop = (
                _place_to_cut(text, start + _PIECE_CHARS // 2, start + _PIECE_CHARS)
                if end - start > _PIECE_CHARS
                else end
            )
            pieces.append(Piece(start, text[start:stop], "text"))
            start = stop
    asks = _QUESTION_MARK.search(text, max(last - _QUESTION_CHARS, ending), last)
    return (*pieces, Piece(ending, text[ending:last], "question" if asks else "ending"))


def _place_to_cut(text: str, earliest: int, latest: int) -> int:
    """Find a place to cut between two offsets: the start of a paragraph, else of a line, a sentence or a word."""
    for gap in ("\n\n", "\n", ". ", "。", " "):
        if (at := text.find(gap, earliest, latest)) >= 0:
            return at + len(gap)
    return latest


def cut_evenly(text: str, start: int, end: int, kind: Kind) -> Iterator[Piece]:
    """Cut a stretch of text into pieces of one size."""
    for at in range(start, end, _PIECE_CHARS):
        yield Piece(at, text[at : min(at + _PIECE_CHARS, end)], kind)


def find_handoffs(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each handoff in a text: all of it, and the start and the end of the prompt between its bracketed lines."""
    for match in _OURS.finditer(text) if "handoff " in text else ():
        if inner := next((name for name in ("prompt", "torn") if match[name] is not None), None):
            yield match[0], *match.span(inner)


def _not_ours(text: str) -> list[tuple[int, int]]:
    if "handoff " not in text and "§" not in text:
        return [(0, len(text))] if text.strip() else []
    edges = [0, *(edge for match in _OURS.finditer(text) for edge in match.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip()]


def _sentences(text: str, start: int, end: int) -> Iterator[Piece]:
    """Yield the sentences of a stretch. What follows a rule that ends in a colon, such as a list, is a part of it."""
    follows_colon = in_list = False
    for stop in [*(match.end() for match in _BREAK.finditer(text, start, end)), end]:
        if not (sentence := text[start:stop].strip()) and stop < end:
            continue
        in_list = follows_colon or (in_list and bool(_ITEM.match(sentence)))
        kind = "rule" if in_list else read_sentence(sentence[: 2 * _PIECE_CHARS]) if sentence else "glimpse"
        follows_colon = kind == "rule" and sentence.endswith((":", "："))
        yield from cut_evenly(text, start, stop, kind)
        start = stop


def _paste(text: str, start: int, end: int) -> Iterator[Piece]:
    """Yield a paste as its first lines, its middle and its last lines."""
    head = text.rfind("\n", start + _GLIMPSE_CHARS // 4, start + _GLIMPSE_CHARS) + 1 or start + _GLIMPSE_CHARS
    tail = text.find("\n", end - _GLIMPSE_CHARS, end - _GLIMPSE_CHARS // 4) + 1 or end - _GLIMPSE_CHARS
    yield Piece(start, text[start:head], "glimpse")
    yield from cut_evenly(text, head, tail, "bulk")
    yield Piece(tail, text[tail:end], "glimpse")


Speaker = Literal["user", "reply", "parent", "handoff", "task", "wake-up", "model", "remark", "calls"]
"""Only "user" and "reply" (to `ask_user_question`) are a person. A "handoff" whose note is found becomes a "task".

The "model" answers, and makes a "remark" between its "calls", each of which is a line of the outline of its work.
"""


class Utterance(Struct, frozen=True):
    """What somebody said. Its pieces can have gaps between them."""

    seq: int
    time: int
    """Epoch milliseconds, or 0 if it is not known."""
    speaker: Speaker
    pieces: tuple[Piece, ...]
    length: int
    about: str = ""
    """The question of a reply, the source of a wake-up, or the session that handed over a task."""
    cut_off: bool = False
    """Whether its turn was stopped, or failed, before the model had answered."""
    is_added: bool = False
    """Whether the user sent it while the model was at work on a request."""
    rank: int | None = None
    """That of a line of the outline, which brings its own."""
    mention: Mention | None = None
    """The handoff that it is."""
    session_id: str | None = None
    """The earlier session in which it was said, if it was handed over."""

    @property
    def is_request(self) -> bool:
        """Whether it can set the model a task."""
        return self.speaker in ("user", "parent", "handoff", "task")

    @property
    def directs(self) -> bool:
        """Whether it is a request or the user's reply, and not something that the model said or was told of."""
        return self.speaker in ("user", "reply", "parent", "handoff", "task")

    def __deepcopy__(self, memo: object) -> Self:
        return self


def joined(pieces: Iterable[Piece]) -> str:
    """Join pieces that are in their order, with an ellipsis in each gap."""
    texts: list[str] = []
    position = 0
    for piece in pieces:
        texts += ["\n…\n", piece.text] if texts and piece.start > position else [piece.text]
        position = piece.end
    return "".join(texts)
