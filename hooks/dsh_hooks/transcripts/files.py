"""Which file a call read or changed, and what the model last saw of it. It all comes from the log, not from disk."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from dsh_hooks.transcripts.items import Data, typed
from dsh_hooks.transcripts.messages import ToolResult

_WRITERS = ("write", "edit", "str_replace_editor")
FILE_TOOLS = ("read", "read_image", *_WRITERS)

MAX_STRETCHES = 200
"""Of one file. Past it, those that were seen longest ago are forgotten. So is all after an edit of more places."""

_NUMBERED = re.compile(r"\n *(\d{1,9})(?:: ?|\t|  )(.*)")
_TOTAL = re.compile(r"\n\((?:End of file - total|Showing lines \d+-\d+ of) (\d{1,9})")
_FRAME_LINES = 6
"""So many lines of a result may stand round the numbered ones."""


class FileUse(NamedTuple):
    """One use of a file. The path is absolute, or else relative to the session's first folder."""

    path: str
    changed: bool
    arguments: Data = {}  # noqa: RUF012
    """Those of the call, so that they need not be decoded again."""


def file_of(result: ToolResult, folder: str = "") -> FileUse | None:
    """Tell which file a successful call used. `folder` is the working folder, if the session has changed it."""
    if result.call is None or result.name not in FILE_TOOLS or result.failed:
        return None
    given = result.call.arguments
    path = str(result.meta.get("path") or given.get("file_path") or given.get("path"))
    changed = result.name in _WRITERS and given.get("command") != "view"
    return FileUse(os.path.normpath(os.path.join(folder, path)), changed, given)  # noqa: PTH118 (a Path is slow)


class Stretch(NamedTuple):
    """Lines in a row that the model saw, or wrote, in one call."""

    first: int
    """The number of the first line, or 0 for the new text of an edit whose place the log does not show."""
    lines: list[str]
    seq: int
    """That of the call's result."""
    edited: bool = False

    @property
    def end(self) -> int:
        """The number of the line after its last."""
        return self.first + len(self.lines)

    def between(self, first: int, end: int) -> "Stretch":
        """Return the part from line `first` up to, but without, line `end`. It may have no lines."""
        first = max(first, self.first)
        return Stretch(first, self.lines[first - self.first : max(end - self.first, 0)], self.seq, self.edited)


class FileText:
    """The known lines of one file. Give it each successful call of a file tool on that file, in order."""

    def __init__(self) -> None:
        self.stretches: list[Stretch] = []
        """Those whose place is known, in the file's order. They do not overlap."""
        self.unplaced: list[Stretch] = []
        """The new texts of the edits that changed what the log does not show, the oldest first."""
        self.seq = 0
        """That of the latest result."""
        self.time = 0
        """When that result was logged. A file that was written after it has been changed by something else."""
        self.oldest_time = 0
        """The same for the result since which lines have only been added by reads. A change since may have hit some."""
        self.length = 0
        """The number of the file's lines, or 0 if the log does not show it."""
        self._doubt_until = 0

    @property
    def is_in_doubt(self) -> bool:
        """Whether an edit at an unknown place may have moved or changed some of the known lines."""
        return any(each.seq <= self._doubt_until for each in self.stretches)

    def add(self, result: ToolResult, arguments: Data) -> None:
        """Take in a read, a write or an edit, by DSH's `read`, `write` and `edit` or by its `str_replace_editor`."""
        self.seq, self.time = result.seq, result.time

        def text(*keys: str) -> str:
            return "".join(typed(arguments, key, str) for key in keys).replace("\r\n", "\n")

        action = arguments.get("command") if result.name == "str_replace_editor" else result.name
        match action:
            case "read":
                self._read(result.output, unnumbered_from=max(typed(arguments, "offset", int), 1))
            case "view":
                self._read(result.output)
            case "write" | "create":
                lines = text("content", "file_text").removesuffix("\n").split("\n")
                self.stretches, self.unplaced, self.length = [Stretch(1, lines, self.seq)], [], len(lines)
            case "edit" | "str_replace":
                old, new = text("old_string", "old_str"), text("new_string", "new_str")
                self._edit(old, new, everywhere=bool(arguments.get("replace_all")))
            case "insert":
                first = typed(arguments, "insert_line", int) + 1
                self._put(Stretch(first, text("new_str").split("\n"), self.seq, edited=True), replacing=0)
        if action not in ("read", "view") or all(each.seq == self.seq for each in self.stretches):
            self.oldest_time = self.time
        if len(self.stretches) > MAX_STRETCHES:
            self.stretches = sorted(sorted(self.stretches, key=lambda each: each.seq)[-MAX_STRETCHES:])

    def _read(self, output: str, unnumbered_from: int = 0) -> None:
        """Take in the lines of a result. If they show that the file has changed, all that was known before goes."""
        seen = list(_stretches_in(output, self.seq, unnumbered_from))
        total = int(footer[1]) if (footer := _TOTAL.search(output[-200:])) else 0
        has_other_length = total and self.length and total != self.length
        if has_other_length or any(_differ(old, new) for old in self.stretches for new in seen):
            self.stretches, self.length = [], 0
        self.length = total or self.length
        for each in seen:
            self._put(each, replacing=len(each.lines))
            text = "\n".join(each.lines) if self.unplaced else ""
            self.unplaced = [edit for edit in self.unplaced if "\n".join(edit.lines) not in text]

    def _edit(self, old: str, new: str, *, everywhere: bool) -> None:
        """Replace a text in the known lines. They are worked on from the end, so that no number moves too early."""
        was_in_doubt = self.is_in_doubt
        places = [place for run in self._runs() for place in _replacements(*run, old, new)] if old else []
        if len(places) > MAX_STRETCHES:
            self.stretches, self.length = [], 0
            return
        for first, count, lines in reversed(places):
            self._put(Stretch(first, lines, self.seq, edited=True), replacing=count)
        is_all_known = sum(len(each.lines) for each in self.stretches) == self.length
        if was_in_doubt or not places or (everywhere and "\n" in old + new and not is_all_known):
            self._doubt_until, self.length = self.seq, 0
        if not places:
            kept = [each for each in self.unplaced if old not in "\n".join(each.lines)]
            self.unplaced = [*kept[1 - MAX_STRETCHES :], Stretch(0, new.split("\n"), self.seq, edited=True)]

    def _runs(self) -> list[tuple[int, list[str]]]:
        """Join the stretches that follow each other without a gap. Each run is its first number and its lines."""
        runs: list[tuple[int, list[str]]] = []
        for each in self.stretches:
            if not runs or runs[-1][0] + len(runs[-1][1]) != each.first:
                runs.append((each.first, []))
            runs[-1][1].extend(each.lines)
        return runs

    def _put(self, new: Stretch, *, replacing: int) -> None:
        """Put a stretch in the place of so many lines, and renumber those after it."""
        end, shift = new.first + replacing, len(new.lines) - replacing
        before = [each.between(0, new.first) for each in self.stretches if each.first < new.first]
        after = [each.between(end, each.end) for each in self.stretches if each.end > end]
        moved = [each._replace(first=each.first + shift) for each in after]
        self.stretches = [*before, *([new] if new.lines else []), *moved]
        self.length = self.length and self.length + shift


def _stretches_in(output: str, seq: int, unnumbered_from: int) -> Iterator[Stretch]:
    """Yield the lines that a result shows. Where its middle was cut out, the line at either side may be torn."""
    found = _NUMBERED.findall(f"\n{output}")
    if not found or 2 * len(found) + _FRAME_LINES < output.count("\n"):
        if unnumbered_from and not output.startswith("<path>"):  # a `read` tool other than DSH's own
            yield Stretch(unnumbered_from, output.removesuffix("\n").split("\n"), seq)
        return
    numbers, lines = [int(number) for number, _ in found], [line for _, line in found]
    if lines[-1].endswith("</NOTE>"):  # how `str_replace_editor` ends a line that it has cut
        lines.pop()
    gaps = [index for index in range(1, len(lines)) if numbers[index] != numbers[index - 1] + 1]
    for start, end in zip([0, *(gap + 1 for gap in gaps)], [*(gap - 1 for gap in gaps), len(lines)], strict=True):
        if start < end:
            yield Stretch(numbers[start], lines[start:end], seq)


def _differ(one: Stretch, other: Stretch) -> bool:
    return one.between(other.first, other.end).lines != other.between(one.first, one.end).lines


def _replacements(first: int, lines: list[str], old: str, new: str) -> Iterator[tuple[int, int, list[str]]]:
    """Yield each group of whole lines that an edit changes: its first number, its length and its new lines."""
    text = "\n".join(lines) + "\n"
    start = 0
    while (at := text.find(old, start)) >= 0:
        begin = text.rfind("\n", 0, at) + 1
        first += text.count("\n", start, begin)
        after = at + len(old)
        while True:  # take in the rest of the line, and any further match that begins on it
            start = text.find("\n", after) + 1 or len(text)
            if (at := text.find(old, after, start + len(old) - 1)) < 0:
                break
            after = at + len(old)
        changed = text[begin:start].replace(old, new)
        if changed and not changed.endswith("\n"):  # it runs on into a line that is not known
            return
        count = text.count("\n", begin, start)
        yield first, count, changed.removesuffix("\n").split("\n") if changed else []
        first += count
