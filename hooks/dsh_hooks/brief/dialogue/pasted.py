"""Finds the pasted bulk in a message (logs, code, data) by its shape, in English and Chinese.

A paste has the lowest rank, so it goes first when room is short. What is in doubt counts as typed.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from dsh_hooks.brief.dialogue.cues import states_a_rule

Shape = Literal["typed", "words", "unsure", "machine"]
"""A line of "words" is typed if it stands beside a paste, but a part of the paste if it stands among code or data."""

MIN_BULK_CHARS = 400
"""Anything shorter is kept like typed words. It is often the very thing that a sentence is about."""

_EDGE_CHARS = 300
_SAME_LINES = 3
_SAME_STARTS = 8
_START_CHARS = 8
_MOST_REMARKS = 12
"""If more lines than this look like remarks between pastes, they are the paste's own."""
_INDENTS_AND_COMMENTS = ("  ", "\t", "#")

_HAN = "\u3400-\u9fff"
_STAMPED = re.compile(
    r"""\W{0,3}(?: \d{2,4}[-/]\d\d[-/]\d\d[ T]\d\d: | \d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d+\ \d\d:
        | (?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAILED|PASSED)\b | Traceback\ \( | npm\ (?:ERR|WARN) )
      | [\w.]+(?:Error|Exception|Warning): | [0-9a-f]{7,40}\ | \+(?!\ \S) | -[^\s-]\S*[ ]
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
_LIST_ITEM = re.compile(r"\s*(?:[-+*•]\s|\d{1,2}[.)、])")
_SENTENCE_END = re.compile(r"(?:(?<!\.)\.|[!?。！？])[\"”’)）]?\s*$")
_DIGITS = re.compile(r"\d+")
_FIRST_SENTENCE = re.compile(r"(?:(?!\w\()[^\n{}\[\]=]){6,}?(?:[.!?:]\s+|[。！？：])")
_LAST_SENTENCES = re.compile(rf"(?:\b[A-Z][a-z'’]* |[{_HAN}]|<-+ |← )[-\w'’`/ ,.;!?，、。；！？]{{6,}}\s*$")


class _Line(NamedTuple):
    start: int
    end: int
    shape: Shape


def find_bulk(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each stretch of pasted bulk."""
    if len(text) < MIN_BULK_CHARS:
        return
    for is_typed, group in groupby(_lines(text), lambda line: line.shape == "typed"):
        inner = [line for line in group if line.shape != "words"]
        if is_typed or not inner:
            continue
        start, end = _without_typed_edges(text, inner[0].start, inner[-1].end)
        by_machine = sum(line.end - line.start for line in inner if line.shape == "machine")
        if end - start >= MIN_BULK_CHARS and by_machine * 4 >= end - start:
            yield start, end


def _lines(text: str) -> Iterator[_Line]:
    """Yield the lines that are not blank."""
    lines = text.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, lines))]
    shapes = _shapes(lines)
    remarks = [index for index, shape in shapes.items() if _may_be_a_remark(lines, index, shape)]
    if len(remarks) <= _MOST_REMARKS:
        shapes.update(dict.fromkeys(remarks, "typed"))
    for index, shape in shapes.items():
        yield _Line(starts[index], starts[index + 1], shape)


def _shapes(lines: list[str]) -> dict[int, Shape]:
    """Judge each line that is not blank. A program's lines often differ only in their figures, or start alike."""
    patterns = [_DIGITS.sub("", line[:_EDGE_CHARS]) for line in lines]
    alike = Counter(patterns)
    starts = Counter(pattern[:_START_CHARS] for pattern in patterns)
    shapes = {}
    for index, (line, pattern) in enumerate(zip(lines, patterns, strict=True)):
        if line.strip():
            is_copy = alike[pattern] >= _SAME_LINES and len(line) < _EDGE_CHARS
            shapes[index] = _shape(line, is_copy, starts[pattern[:_START_CHARS]] >= _SAME_STARTS)
    return shapes


def _may_be_a_remark(lines: list[str], index: int, shape: Shape) -> bool:
    """Tell whether a doubtful line could have been typed between pastes: its neighbours are neither code nor data."""
    if not (shape == "words" or (shape == "unsure" and states_a_rule(lines[index][:_EDGE_CHARS]))):
        return False
    neighbours = [*lines[max(index - 1, 0) : index], *lines[index + 1 : index + 2]]
    return all(
        not each.strip() or _STAMPED.match(each) or (_is_wordy(each) and not each.startswith(_INDENTS_AND_COMMENTS))
        for each in neighbours
    )


def _shape(line: str, is_copy: bool, starts_like_others: bool) -> Shape:
    if not _is_wordy(line):
        return "machine"
    if line.startswith(_INDENTS_AND_COMMENTS) and not _LIST_ITEM.match(line):
        return "unsure"
    if states_a_rule(line[:_EDGE_CHARS]):
        return "typed"
    if is_copy:
        return "machine"
    if _SENTENCE_END.search(line[-20:]) or _LIST_ITEM.match(line):
        return "typed"
    return "machine" if starts_like_others else "words"


def _is_wordy(line: str) -> bool:
    """Tell whether a line is mostly ordinary words. A long one is judged by its middle, where a paste would be."""
    if _STAMPED.match(line):
        return False
    middle = max(len(line) // 2 - _EDGE_CHARS, 0)
    sample = _NAMED.sub("it", line[middle : middle + 2 * _EDGE_CHARS])
    if _CODE.search(sample):
        return False
    share = sum(map(len, _WORD.findall(sample))) / max(len("".join(sample.split())), 1)
    # A sentence may be about little else than paths and names.
    return share >= 0.55 or (share >= 0.2 and len(line) < _EDGE_CHARS and _is_sentence(line))


def _is_sentence(words: str) -> bool:
    return bool(_SENTENCE_END.search(words)) or states_a_rule(words)


def _without_typed_edges(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out the sentences that were typed on the first or the last line of a paste."""
    while (first := _FIRST_SENTENCE.match(text, start, min(start + _EDGE_CHARS, end))) and _is_wordy(first[0]):
        start = first.end()
    last = _LAST_SENTENCES.search(text, max(end - _EDGE_CHARS, start), end)
    return start, last.start() if last and _is_sentence(last[0]) else end
