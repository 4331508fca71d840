"""Finds the pasted bulk in a message (logs, code, data) by its shape, in English and Chinese.

Keeping a paste by mistake only costs room, while dropping typed words loses them. So what is in doubt counts as typed.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from dsh_hooks.brief.dialogue.cues import states_a_rule

MIN_BULK_CHARS = 400
"""Anything shorter is kept like typed words. It is often the very thing that a sentence is about."""

_EDGE_CHARS = 300
_SAME_LINES = 3

_HAN = "\u3400-\u9fff"
_STAMPED = re.compile(
    r"""\W{0,3}(?: \d{2,4}[-/]\d\d[-/]\d\d[ T]\d\d: | \d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d+\ \d\d:
        | (?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAILED|PASSED)\b | Traceback\ \( | npm\ (?:ERR|WARN) )
      | \s*(?: ``` | @@ | // | /\* | \#include | >>> | \$\ | at\ \S+\ ?\( | File\ "
        | (?:from\ \S+\ )?import\ [\w{*] )""",
    re.VERBOSE,
)
_CODE = re.compile(r"[{}\[(]\s*$|\);\s*$|\):\s*$|^\s*[\w.\[\]]+ [-+|:]?= |\": |\t.*\t|\|.*\|.*\||,\S[^,]*,\S[^,]*,\S")
_NAMED = re.compile(r"`[^`\n]{1,200}`|https?://\S+")
_WORD = re.compile(
    rf"""[{_HAN}，。、！？；：]+
      | (?<![^\s{_HAN}("“]) [^\W\d_]+ (?:['’-][^\W\d_]+)* [,.!?;:)"”]* (?![^\s{_HAN}，。])""",
    re.VERBOSE,
)
_LIST_ITEM = re.compile(r"\s*(?:[-*•]\s|\d{1,2}[.)、])")
_SENTENCE_END = re.compile(r"[.!?。！？][\"”’)）]?\s*$")
_DIGITS = re.compile(r"\d+")
_LEADING_WORDS = re.compile(rf"(?:[A-Za-z{_HAN}][A-Za-z{_HAN}'’ ,，、]{{5,}}(?:[.!?:]\s|[。！？：]))+")
_TRAILING_WORDS = re.compile(rf"(?:\b[A-Z][a-z'’]* |[{_HAN}])[A-Za-z{_HAN}'’ ,.;!?，、。；！？]{{6,}}\s*$")


class _Line(NamedTuple):
    start: int
    end: int
    shape: Literal["typed", "words", "unsure", "machine"]
    """A line of "words" is typed if it stands beside a paste, but may be a part of one if it stands inside."""


def find_bulk(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each stretch of pasted bulk."""
    if len(text) < MIN_BULK_CHARS:
        return
    for is_typed, group in groupby(_lines(text), lambda line: line.shape == "typed"):
        lines = list(group)
        inner = [line for line in lines if line.shape != "words"]
        if is_typed or not inner:
            continue
        start, end = _without_typed_edges(text, inner[0].start, inner[-1].end)
        by_machine = sum(line.end - line.start for line in inner if line.shape == "machine")
        if end - start >= MIN_BULK_CHARS and by_machine * 4 >= end - start:
            yield start, end


def _lines(text: str) -> Iterator[_Line]:
    lines = text.splitlines(keepends=True)
    patterns = [_DIGITS.sub("", line[:_EDGE_CHARS]) for line in lines]
    alike = Counter(patterns)
    end = 0
    for line, pattern in zip(lines, patterns, strict=True):
        start, end = end, end + len(line)
        if not line.strip():
            continue
        if _STAMPED.match(line) or (alike[pattern] >= _SAME_LINES and len(line) < _EDGE_CHARS) or not _is_wordy(line):
            yield _Line(start, end, "machine")
        elif line.startswith(("  ", "\t", "#")) and not _LIST_ITEM.match(line):
            yield _Line(start, end, "unsure")
        else:
            is_sentence = (
                _SENTENCE_END.search(line[-20:]) or _LIST_ITEM.match(line) or states_a_rule(line[:_EDGE_CHARS])
            )
            yield _Line(start, end, "typed" if is_sentence else "words")


def _is_wordy(line: str) -> bool:
    """Tell whether a line is mostly ordinary words. A long one is judged by its middle, where a paste would be."""
    middle = max(len(line) // 2 - _EDGE_CHARS, 0)
    sample = _NAMED.sub("it", line[middle : middle + 2 * _EDGE_CHARS])
    if _CODE.search(sample):
        return False
    in_words = sum(map(len, _WORD.findall(sample)))
    enough = 0.25 if _SENTENCE_END.search(line[-20:]) and len(line) < _EDGE_CHARS else 0.55
    return in_words >= enough * len("".join(sample.split()))


def _without_typed_edges(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out a sentence that was typed on the first or the last line of a paste."""
    leading = _LEADING_WORDS.match(text, start, min(start + _EDGE_CHARS, end))
    trailing = _TRAILING_WORDS.search(text, max(end - _EDGE_CHARS, start), end)
    if trailing and (_SENTENCE_END.search(trailing[0]) or states_a_rule(trailing[0])):
        end = trailing.start()
    return leading.end() if leading else start, end
