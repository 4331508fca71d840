"""Parsers for values that people type on the command line."""

import argparse
import re
from collections.abc import Callable


def whole_number(at_least: int) -> Callable[[str], int]:
    """Return an argparse type for a whole number, with or without thousands separators."""

    def parse(text: str) -> int:
        if not re.fullmatch(r"\d{1,15}|\d{1,3}(,\d{3}){1,4}", text.strip()) or int(text.replace(",", "")) < at_least:
            raise argparse.ArgumentTypeError(f"expected a whole number from {at_least} up, not {text!r}")
        return int(text.replace(",", ""))

    return parse
