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

from dsh_realms.events import ToolOutput


def _is_tag(key: str, value: object) -> bool:
    """Return whether a value is a word of the tool's schema. DSH would reject the result if that were changed."""
    return key in ("kind", "type", "status", "mode") and bool(re.fullmatch(r"[A-Za-z_-]{1,20}", str(value)))


class Rewrite:
    """What hooks made of a result's text. Whatever they took out of it is taken out of the other forms too."""

    def __init__(self, old: str, result: ToolOutput) -> None:
        self._old = old
        self._result = result
        self._is_only_masked = self._masked(old) in result.text

    def of_value(self, value: Any) -> Any:
        """Return a structured value with each of its strings rewritten. Its keys stay, since they are its shape."""
        match value:
            case dict():
                return {key: each if _is_tag(key, each) else self.of_value(each) for key, each in value.items()}
            case list():
                return list(map(self.of_value, value))
            case str() if value and value == self._old:
                return self._result.text
            case str():
                return "\n".join(map(self._of_line, self._masked(value).split("\n")))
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

    def _masked(self, text: str) -> str:
        for pattern, flags, replacement in self._result.masks:
            text = re.sub(pattern, replacement, text, flags=flags)
        return text

    def _of_line(self, line: str) -> str:
        """Return what became of a line. The text may show it with more around it, such as its number."""
        if line in self._result.text or line not in self._old:
            return line
        for before, after in self._changed_lines:
            head, found, tail = before.partition(line)
            if found:
                return after.removeprefix(head).removesuffix(tail)
        return ""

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
