"""The text in hand: what the model last saw of the files that it works on, and its latest results.

The latest comes first, whatever its kind. On recorded sessions no weighing of files, edits or results did better.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from dsh_hooks.brief.briefing import Brief, Briefing
from dsh_hooks.brief.parts import Growth, Label, Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work import texts
from dsh_hooks.brief.work.files import has_changed, spell_path
from dsh_hooks.brief.work.outline import CALL_CHARS, PRINTED_CHARS, has_failed, spell_ending
from dsh_hooks.formatting import clip, excerpt, quote
from dsh_hooks.measure import estimate
from dsh_hooks.transcripts import FILE_TOOLS, SHELLS, AnsweredCall, FileText, subject_of

MAX_TOKENS = 11_000
"""However large the room is. Sessions seldom come back to more."""
RECENT_CALLS = 20
CALLS_IN_HAND = 40
"""A file or a result that the model has had nothing to do with for so many calls stays out."""
CALLS_WITH_LONG_RESULTS = 15
"""A long result stays out after so many calls. Sessions seldom come back to one."""
EDGE_CHARS = 1_000
"""A long result keeps so much of its start, or of its end if it is a command's."""
_COMMAND_START_CHARS = 300
NEAR_LINES = 3
"""So many lines on either side of an edit count as seen with it."""
_BLOCK_CHARS = 500
_LINE_CHARS = 2_100
_GAP = "…"
_SHOWN_ELSEWHERE = ("skill", "todo_write", "exit_plan_mode", "ask_user_question", *FILE_TOOLS)


class Block(NamedTuple):
    """A few lines that are shown together or not at all. One without lines stands for what is never shown."""

    rank: int
    seq: int
    """When the model last had to do with them."""
    labels: tuple[str, ...]
    """Those of its file or its result."""
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class TextInHand:
    """A part that grows block by block: by rank, and within a rank from the latest back."""

    heading: str
    blocks: Sequence[Block]
    """In the order in which they are shown."""
    max_tokens: int = MAX_TOKENS
    name: str = "text in hand"

    @cached_property
    def _queue(self) -> list[int]:
        """The indexes of the blocks that are within `max_tokens`, the most wanted first."""
        wanted = [index for index, block in enumerate(self.blocks) if block.lines]
        wanted.sort(key=lambda index: self.blocks[index][:2], reverse=True)
        queue, spent, said = [], estimate(self.heading), set[str]()
        for index in wanted:
            block = self.blocks[index]
            spent += estimate("\n".join([*set(block.labels) - said, *block.lines]))
            if spent > self.max_tokens:
                break
            said.update(block.labels)
            queue.append(index)
        return queue

    def growth(self) -> list[Growth]:
        """Grow by one block at a time."""
        blocks = (self.blocks[index] for index in self._queue)
        return [Growth(block.rank, sum(map(len, block.lines))) for block in blocks]

    def lines(self, steps: int) -> Iterator[str]:
        """Yield the heading, and the blocks under their labels, with a mark wherever some are left out."""
        yield Label(self.heading)
        shown = set(self._queue[:steps])
        with_text = {self.blocks[index].labels for index in shown}
        for labels, indexes in groupby(range(len(self.blocks)), lambda index: self.blocks[index].labels):
            if labels in with_text:
                yield from map(Label, labels)
                for is_shown, run in groupby(indexes, shown.__contains__):
                    yield "\n".join(line for index in run for line in self.blocks[index].lines) if is_shown else _GAP


def text_in_hand(briefing: Briefing) -> Iterator[Part]:
    """Show the lines of files and the results that the model had before it lately and no longer sees."""
    activity = briefing.digest.activity
    calls = list(activity.outline.calls)[-CALLS_IN_HAND:]
    if not calls:
        return
    in_hand = {path: text for path, text in activity.files.items() if text.seq >= calls[0].result_seq}
    files = [block for path, text in in_hand.items() for block in _file(briefing, briefing.workspace / path, text)]
    recent = calls[-RECENT_CALLS:][0].result_seq
    blocks = [
        block if block.seq >= recent or block.rank == Rank.LAST_ERROR else block._replace(rank=Rank.OLDER_TEXT)
        for block in (*files, *_results(briefing, calls))
    ]
    edits = texts.SEEN_BY_THE_PREDECESSOR if briefing.for_successor else texts.EDITS_NEED_NO_READ
    yield TextInHand(briefing.say(texts.IN_HAND, edits=briefing.say(edits) if files else "").rstrip(), blocks)


def within(brief: Brief, tokens: int) -> Brief:
    """Return a brief whose text in hand takes no more than so many tokens."""
    limit = min(tokens, MAX_TOKENS)
    parts = (replace(part, max_tokens=limit) if isinstance(part, TextInHand) else part for part in brief.parts)
    return Brief(brief.language, tuple(parts))


def _file(briefing: Briefing, path: Path, text: FileText) -> Iterator[Block]:
    """Cut what is known of a file into blocks of numbered lines. The edits at unknown places follow them."""
    labels = (_label_of_file(briefing, path, text),)
    edits = [each for each in text.stretches if each.edited]
    end = 1
    for stretch in text.stretches:
        if not _is_wanted(briefing, stretch.seq):
            continue
        if stretch.first > end:
            yield Block(0, 0, labels)
        end = stretch.first
        for lines in _in_blocks([f"{number}: {line}" for number, line in enumerate(stretch.lines, stretch.first)]):
            first, end = end, end + len(lines)
            near = (each.seq for each in edits if each.first - NEAR_LINES < end and first < each.end + NEAR_LINES)
            yield Block(Rank.TEXT_IN_HAND, max([stretch.seq, *near]), labels, lines)
    if end > 1 and end != text.length + 1:
        yield Block(0, 0, labels)
    for edit in text.unplaced:
        if _is_wanted(briefing, edit.seq):
            label = briefing.say(texts.UNPLACED, seq=edit.seq, file=labels[0])
            yield from _blocks(edit.seq, label, "\n".join(edit.lines))


def _is_wanted(briefing: Briefing, seq: int) -> bool:
    """Tell whether a result has left the model's view, other than by the user's taking its turn back."""
    return seq not in briefing.in_view and not briefing.digest.conversation.is_withdrawn(seq)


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
    changed_between_reads = state in (texts.UNCHANGED, texts.NOT_READ_HERE) and has_changed(path, text.oldest_time)
    doubt = briefing.say(texts.IN_DOUBT) if text.is_in_doubt or changed_between_reads else ""
    spelled = quote(spell_path(briefing, path))
    return briefing.say(texts.FILE, path=spelled, state=briefing.say(state, seq=text.seq), doubt=doubt)


def _results(briefing: Briefing, calls: Sequence[AnsweredCall]) -> Iterator[Block]:
    """Cut the results into blocks, each after its call if that is too long for the outline. A repeat counts once."""
    last_command = next((each for each in reversed(calls) if each.call.name in SHELLS), None)
    stale = {each.result_seq for each in calls[:-CALLS_WITH_LONG_RESULTS] if each.length > len(each.start)}
    latest = {
        (name, str(each.call.given)): each
        for each in calls
        if (name := each.call.name) not in _SHOWN_ELSEWHERE and not name.startswith((briefing.tool_prefix, "schedule_"))
    }
    for each in sorted(latest.values(), key=lambda each: each.result_seq):
        if not _is_wanted(briefing, each.result_seq) or (each.result_seq in stale and each is not last_command):
            continue
        call, seq = each.call, each.result_seq
        subject = subject_of(call)
        if len(subject) > CALL_CHARS:
            yield from _blocks(seq, briefing.say(texts.LONG_CALL, seq=call.seq), clip(subject, 2 * EDGE_CHARS))
        spelled = quote(excerpt(f"{call.name} {subject}", 60))
        label = briefing.say(texts.RESULT, seq=seq, state=spell_ending(briefing, each), call=spelled)
        is_last_error = each is last_command and has_failed(each)
        printed = each.ending.output.strip()
        if is_last_error or not printed or "\n" in printed or len(printed) > PRINTED_CHARS:  # else the outline has it
            yield from _result(each, label, is_last_error=is_last_error)


def _result(answered: AnsweredCall, label: str, *, is_last_error: bool) -> Iterator[Block]:
    """Cut one result into blocks. The end of the last command's error is one block, with a rank of its own."""
    seq, start, end = answered.result_seq, answered.start, answered.ending.output
    if len(end) > EDGE_CHARS:
        end = end[-EDGE_CHARS:].split("\n", 1)[-1]
    is_whole = answered.length == len(start)
    if is_whole and not (is_last_error and end.strip()):
        yield from _blocks(seq, label, start)
        return
    kept = start.rfind(end) if is_whole else _COMMAND_START_CHARS if end else EDGE_CHARS
    yield from _blocks(seq, label, start[:kept])
    if not is_whole:
        yield Block(0, 0, (label,))
    yield Block(Rank.LAST_ERROR if is_last_error else Rank.TEXT_IN_HAND, seq, (label,), end.splitlines())


def _blocks(seq: int, label: str, text: str) -> Iterator[Block]:
    for lines in _in_blocks(text.rstrip().split("\n") if text.strip() else []):
        yield Block(Rank.TEXT_IN_HAND, seq, (label,), lines)


def _in_blocks(lines: Sequence[str]) -> Iterator[list[str]]:
    """Group lines into blocks of about the same size."""
    block: list[str] = []
    size = 0
    for line in lines:
        if size > _BLOCK_CHARS:
            yield block
            block, size = [], 0
        block.append(clip(line, _LINE_CHARS))
        size += len(line) + 1
    if block:
        yield block
