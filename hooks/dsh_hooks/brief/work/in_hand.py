"""The text in hand: what the model last saw of the files that it works on, and its latest results."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.parts import Growth, Label, Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work import texts
from dsh_hooks.brief.work.files import has_changed, spell_path
from dsh_hooks.brief.work.outline import spell_ending, spell_subject
from dsh_hooks.formatting import clip, quote
from dsh_hooks.transcripts import FILE_TOOLS, AnsweredCall, FileText

MAX_CHARS = 44_000
CALLS_IN_HAND = 60
"""What the model saw before so many calls is not in hand any more."""
RESULTS_IN_HAND = 12
RESULT_CHARS = 3_000
SHORT_READ_LINES = 120
"""A read of no more lines was aimed at them. A longer one is mostly a look round."""
NEAR_LINES = 20
"""So many lines on either side of an edit count as a part of it."""
_BLOCK_LINES = 10
_LINE_CHARS = 2_000
_GAP = "…"
_SHOWN_ELSEWHERE = ("skill", "todo_write", "exit_plan_mode", "ask_user_question", "schedule_", *FILE_TOOLS)


class Block(NamedTuple):
    """A few lines that are shown together or not at all."""

    rank: int
    seq: int
    """When the model last had to do with them."""
    labels: tuple[str, ...]
    """Those of its file or its result."""
    place: int
    """The position of its first line under these labels."""
    lines: Sequence[str]


@dataclass(frozen=True)
class TextInHand:
    """A part that grows block by block: by rank, and within a rank from the latest back."""

    heading: str
    blocks: Sequence[Block]
    """In the order in which they are shown."""
    name: str = "text in hand"
    on_top: bool = False

    @cached_property
    def _queue(self) -> list[int]:
        queue = sorted(range(len(self.blocks)), key=lambda index: self.blocks[index][:2], reverse=True)
        sizes = accumulate(_chars(self.blocks[index]) for index in queue)
        return [index for index, size in zip(queue, sizes, strict=True) if size <= MAX_CHARS]

    def growth(self) -> list[Growth]:
        """Grow by one block at a time."""
        return [Growth(self.blocks[index].rank, _chars(self.blocks[index])) for index in self._queue]

    def lines(self, steps: int) -> Iterator[str]:
        """Yield the heading, and the blocks under their labels, with a mark wherever some are left out."""
        yield Label(self.heading)
        shown = set(self._queue[:steps])
        for labels, group in groupby(enumerate(self.blocks), lambda each: each[1].labels):
            runs = [
                (is_shown, [block for _, block in run])
                for is_shown, run in groupby(group, lambda each: each[0] in shown)
            ]
            if any(is_shown for is_shown, _ in runs):
                yield from map(Label, labels)
                for is_shown, blocks in runs:
                    yield "\n".join(line for block in blocks for line in block.lines) if is_shown else _GAP


def text_in_hand(briefing: Briefing) -> Iterator[Part]:
    """Show the lines of files and the results that the model had before it lately and no longer sees."""
    activity = briefing.digest.activity
    calls = list(activity.outline.calls)[-CALLS_IN_HAND:]
    since = calls[0].result_seq if calls else 0
    files = [
        block for path, text in activity.files.items() if text.seq >= since for block in _file(briefing, path, text)
    ]
    edits = texts.SEEN_BY_THE_PREDECESSOR if briefing.for_successor else texts.EDITS_NEED_NO_READ
    heading = briefing.say(texts.IN_HAND, edits=briefing.say(edits) if files else "").rstrip()
    yield TextInHand(heading, [*files, *_results(briefing, calls)])


def _file(briefing: Briefing, path: str, text: FileText) -> Iterator[Block]:
    """Cut what is known of a file into blocks. Those in and near an edit, and those of a short read, come first."""
    label = _label_of_file(briefing, briefing.workspace / path, text)
    edits = [each for each in text.stretches if each.edited]
    for stretch in text.stretches:
        if stretch.seq in briefing.in_view:
            continue
        is_short = sum(len(each.lines) for each in text.stretches if each.seq == stretch.seq) <= SHORT_READ_LINES
        for first in range(stretch.first, stretch.end, _BLOCK_LINES):
            piece = stretch.between(first, first + _BLOCK_LINES)
            near = [each.seq for each in edits if each.first - NEAR_LINES < piece.end and first < each.end + NEAR_LINES]
            rank = Rank.TEXT_IN_HAND if near or is_short else Rank.OLDER_TEXT
            lines = [f"{number}: {clip(line, _LINE_CHARS)}" for number, line in enumerate(piece.lines, first)]
            yield Block(rank, max([stretch.seq, *near]), (label,), first, lines)
    for edit in text.unplaced:
        if edit.seq not in briefing.in_view:
            labels = (label, briefing.say(texts.UNPLACED, seq=edit.seq))
            yield from _blocks(Rank.TEXT_IN_HAND, edit.seq, labels, edit.lines)


def _label_of_file(briefing: Briefing, path: Path, text: FileText) -> str:
    """Name a file, and say whether DSH lets the model edit it as it stands.

    DSH refuses an edit unless this session, in this process, has read or written the file since its last change.
    """
    if not os.path.lexists(path):
        state = texts.GONE_SINCE
    elif has_changed(path, text.time):
        state = texts.CHANGED_SINCE
    elif text.seq < briefing.digest.activity.reopened and not briefing.for_successor:
        state = texts.NOT_READ_HERE
    else:
        state = texts.UNCHANGED
    doubt = briefing.say(texts.IN_DOUBT) if text.is_in_doubt else ""
    spelled = quote(spell_path(briefing, path))
    return briefing.say(texts.FILE, path=spelled, state=briefing.say(state, seq=text.seq), doubt=doubt)


def _results(briefing: Briefing, calls: Sequence[AnsweredCall]) -> Iterator[Block]:
    """Cut the latest results into blocks. Of a call that was repeated, only the last result counts."""
    left_out = (briefing.tool_prefix, *_SHOWN_ELSEWHERE)
    work = [each for each in calls if not each.call.name.startswith(left_out)]
    latest = {each.call.text: each for each in work if each.start.strip()}
    for each in sorted(latest.values(), key=lambda each: each.result_seq)[-RESULTS_IN_HAND:]:
        if each.result_seq not in briefing.in_view:
            state, call = spell_ending(briefing, each), spell_subject(briefing, each, 80)
            label = briefing.say(texts.RESULT, seq=each.result_seq, state=state, call=call)
            text = each.start[:RESULT_CHARS]
            yield from _blocks(Rank.RESULT, each.result_seq, (label,), text.split("\n"))


def _blocks(rank: int, seq: int, labels: tuple[str, ...], lines: Sequence[str]) -> Iterator[Block]:
    for start in range(0, len(lines), _BLOCK_LINES):
        yield Block(rank, seq, labels, start, [clip(line, _LINE_CHARS) for line in lines[start : start + _BLOCK_LINES]])


def _chars(block: Block) -> int:
    return sum(map(len, block.lines)) + len(block.lines)
