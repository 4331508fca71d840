"""Carries a hook's rewrite of a tool's result into the other forms in which DSH keeps that result.

Besides its text, a result has a structured value. A program that calls the tool gets that value, and DSH makes what
it logs for the web UI from it. A command with long output also leaves the whole of it in a file.
"""

import contextlib
import re
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dsh_base.events import ToolOutput

_FILE_TEXTS = ("before", "after")
"""The keys under which a tool that changes a file has the whole of it. DSH logs a diff of the two."""
_PLACES = ("path", "cwd", "root", "spillPath", "id", "jobId")
"""The keys that say where a tool worked, and hold none of its output."""
_SAVED_OUTPUT = re.compile(r"\[(output truncated|some output was dropped from memory); full output: ")


def _is_tag(key: str, value: object) -> bool:
    """Return whether a value is a word of the tool's schema. DSH would reject the result if that were changed."""
    return key in ("kind", "type", "status", "mode") and bool(re.fullmatch(r"[A-Za-z_-]{1,20}", str(value)))


def _may_be_tag(key: str, value: str) -> bool:
    """Return whether a string that no hook has seen is probably a word of the schema too, such as "create"."""
    return key not in (*_FILE_TEXTS, "text", "line") and _is_tag("kind", value)


class Rewrite:
    """What hooks made of a result's text. Whatever they took out of it is taken out of the other forms too.

    A mask can be applied to what the text does not show. A rewrite by hand cannot, so that part is dropped instead.
    """

    def __init__(self, old: str, result: ToolOutput, arguments: object = None) -> None:
        self._old = old
        self._result = result
        self._is_only_masked = self._masked(old) in result.text
        given = arguments.values() if isinstance(arguments, dict) else ()
        self._arguments = [text for text in given if isinstance(text, str)]
        self._written = {line for text in self._arguments for line in text.split("\n")}

    def of_value(self, value: Any, key: str = "") -> Any:
        """Return a structured value with each of its strings rewritten. Its keys stay, since they are its shape."""
        match value:
            case dict():
                return {key: each if _is_tag(key, each) else self.of_value(each, key) for key, each in value.items()}
            case list():
                return [self.of_value(each, key) for each in value]
            case str() if value and value == self._old:
                return self._result.text
            case str():
                is_output = not self._is_only_masked and key not in _PLACES and not _may_be_tag(key, value)
                drops_unseen = is_output or (self._result.vetted and key in _FILE_TEXTS)
                return "\n".join(self._of_line(line, drops_unseen) for line in self._masked(value).split("\n"))
        return value

    def apply_to_file(self, path: Path) -> None:
        """Mask a file of output. If a hook took text out in another way, the file may keep only what the hook left."""
        if self._is_only_masked and not self._result.masks:
            return
        with contextlib.suppress(FileNotFoundError):
            saved = path.read_bytes().decode(errors="surrogateescape")
            kept = self._masked(saved) if self._is_only_masked else self._result.text
            if kept != saved:
                path.write_bytes(kept.encode(errors="surrogateescape"))

    def text(self, warning: str, *, files_are_rewritten: bool) -> str:
        """Return the new text. If the output that it names may hold what hooks would remove, it has the warning."""
        result = self._result
        if self._is_only_masked:
            is_safe = not result.vetted and (files_are_rewritten or not result.masks)
        else:
            is_safe = files_are_rewritten
        return result.text if is_safe else _SAVED_OUTPUT.sub(lambda notice: f"{warning}\n{notice[0]}", result.text)

    def _masked(self, text: str) -> str:
        for pattern, flags, replacement in self._result.masks:
            text = re.sub(pattern, replacement, text, flags=flags)
        return text

    def _of_line(self, line: str, drops_unseen: bool) -> str:
        """Return what became of a line. The text may show it with more around it, such as its number."""
        if line in self._result.text:
            return line
        if line not in self._old:
            return self._part_written(line) if drops_unseen else line
        for before, after in self._changed_lines:
            head, found, tail = before.partition(line)
            if found:
                return after.removeprefix(head).removesuffix(tail)
        return ""

    def _part_written(self, line: str) -> str:
        """Return as much of a line as the model wrote in the call, which is in the log anyway."""
        return line if line in self._written else next((part for part in self._fragments if part in line), "")

    @cached_property
    def _fragments(self) -> list[str]:
        """The first and last lines of each argument, longest first. Only those can be parts of a longer line."""
        ends = {end for text in self._arguments for end in (text.partition("\n")[0], text.rpartition("\n")[2])}
        return sorted(ends, key=lambda end: (-len(end), end))

    @cached_property
    def _changed_lines(self) -> list[tuple[str, str]]:
        old = self._old.split("\n")
        new = self._result.text.split("\n")
        return [
            pair
            for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
            if tag != "equal"
            for pair in zip_longest(old[old_start:old_end], new[new_start:new_end], fillvalue="")
        ]
