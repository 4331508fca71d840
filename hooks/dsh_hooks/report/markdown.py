"""Puts a transcript's text into Markdown so that it cannot leave its place.

Whatever the text, the result has no HTML, link, image or heading of the text's making, and leaves no block open.
"""

import re
from collections.abc import Iterator

from dsh_hooks.formatting import printable

_FENCE = re.compile(r"(\s*)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#.-]{0,30}).*")
_HEADING = re.compile(r" {0,3}#{1,6}\s+(.*)")
_MARKUP = r"\\(?=[^\w\s]|_|\s*$)|`|~(?=~)|(?<=~)~|<(?=[^\s=])|&(?=#?\w+;)|(?<=\])[(:]"
_EMPHASIS = r"|[*~|$]|(?<![^\W_])_|_(?![^\W_])"
_IN_AN_ANSWER = re.compile(_MARKUP)
_IN_PLAIN_TEXT = re.compile(_MARKUP + _EMPHASIS)
_CODE_SPAN = re.compile(r"(?:://|www\.)[^ \t]*|(?<!`)(`[^`|]+`)(?!`)")
"""Group 1 is a span that every renderer takes as code. A table would split one at `|`, and a bare URL swallow it."""
_BEFORE_A_HEADING = re.compile(r"^[\s>*+\-\d.)]*(?=#{1,6}(\s|$))")
_BEFORE_AN_UNDERLINE = re.compile(r"^[\s>]*(?=(=+|-+)\s*$)")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}


def inline(text: str) -> str:
    """Return plain text for use within a line."""
    return _IN_PLAIN_TEXT.sub(_escape, printable(" ".join(text.split())))


def code(text: str) -> str:
    """Return a text as a code span on one line."""
    text = printable(" ".join(text.split())) or " "
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def block(text: str, language: str = "") -> str:
    """Return a text as a code block, behind a fence that nothing in it can close."""
    fence = "`" * max(_longest_ticks(text) + 1, 3)
    return "\n".join([fence + language, *_lines(text), fence])


def quote(text: str, *, is_markdown: bool = False) -> str:
    """Return a text as a block quote, with its line breaks and code. Markdown also keeps its emphasis and tables."""
    parts = "\n".join(_quoted_parts(iter(_lines(text)), is_markdown))
    return "\n".join(f"> {line}" if line else ">" for line in parts.split("\n"))


def _quoted_parts(lines: Iterator[str], is_markdown: bool) -> Iterator[str]:
    """Yield each line of prose and each code block. A block gets a new fence at the margin, where it surely is one."""
    held = ""
    for line in lines:
        fence = _FENCE.fullmatch(line)
        if held:
            yield held if fence or not line.strip() else f"{held}  "
            held = ""
        if fence:
            yield block("\n".join(_fenced(lines, fence[1], fence[2])), fence[3])
        elif line.strip():
            held = _prose(line.rstrip(), is_markdown)
        else:
            yield ""
    if held:
        yield held


def _fenced(lines: Iterator[str], indent: str, fence: str) -> Iterator[str]:
    for line in lines:
        if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            return
        yield line.removeprefix(indent)


def _prose(line: str, is_markdown: bool) -> str:
    if is_markdown and (heading := _HEADING.fullmatch(line)):
        line = f"**{heading[1].strip('#* ')}**"
    markup = _IN_AN_ANSWER if is_markdown else _IN_PLAIN_TEXT
    pieces = []
    start = 0
    for span in (each for each in _CODE_SPAN.finditer(line) if each[1]):
        pieces += [markup.sub(_escape, line[start : span.start()]), span[1]]
        start = span.end()
    line = "".join([*pieces, markup.sub(_escape, line[start:])])
    return _BEFORE_AN_UNDERLINE.sub(r"\g<0>\\", _BEFORE_A_HEADING.sub(r"\g<0>\\", line, count=1), count=1)


def _escape(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0], f"\\{match[0]}")


def _lines(text: str) -> list[str]:
    return printable(text.replace("\r\n", "\n")).strip("\n").split("\n")


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
