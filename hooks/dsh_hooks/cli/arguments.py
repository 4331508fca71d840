"""Parsers for values that people type on the command line."""

import argparse
import re
import sys
from collections.abc import Callable

from dsh_base import Refusal
from dsh_hooks.notebook import MAX_NOTE_CHARS


def whole_number(at_least: int) -> Callable[[str], int]:
    """Return an argparse type for a whole number, with or without thousands separators."""

    def parse(text: str) -> int:
        if not re.fullmatch(r"\d{1,15}|\d{1,3}(,\d{3}){1,4}", text.strip()) or int(text.replace(",", "")) < at_least:
            raise argparse.ArgumentTypeError(f"expected a whole number from {at_least} up, not {text!r}")
        return int(text.replace(",", ""))

    return parse


def typed_text(given: str, most_chars: int = MAX_NOTE_CHARS) -> str:
    """Return an argument's text, or standard input for `-`, of which no more is read than the limit could allow."""
    most_bytes = 4 * (most_chars + 1)
    try:
        data = sys.stdin.buffer.read(most_bytes + 1) if given == "-" else given.encode()
        if len(data) > most_bytes:
            raise Refusal(f"The text has more than {most_chars:,} characters, which is the limit.")
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise Refusal("The text is not UTF-8.") from None
