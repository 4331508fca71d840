"""Printing for the commands. Everything goes through here, so that no control character reaches a terminal raw."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from dsh_hooks.formatting import printable as printable

MATCH = "1;31"
HEADING = "36"
TOTAL = "1"
FAINT = "2"
_LEFT_RAW_BY_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_DELAY_SECONDS = 0.3


def say(text: str = "") -> None:
    """Print a line on standard output."""
    print(printable(text))


def complain(text: str) -> None:
    """Print a line on standard error, under the program's name."""
    print(f"dsh-hooks: {printable(text)}", file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    """Print each warning on standard error."""
    for warning in warnings:
        complain(f"warning: {warning}")


def say_footnotes(footnotes: Iterable[str]) -> None:
    """Print each remark that belongs below a table, faintly and on one line."""
    for footnote in footnotes:
        print(paint(one_line(footnote), FAINT))


def say_json(data: object) -> None:
    """Print JSON. Letters stay as they are, and whatever a terminal would act on becomes an escape."""
    text = json.dumps(data, ensure_ascii=sys.stdout.encoding.lower() != "utf-8", indent=2)
    print(_LEFT_RAW_BY_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def paint(text: str, colour: str) -> str:
    """Return printable text, in colour on a terminal. Give it to `print`, since `say` would spell the colour out."""
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return printable(text) if plain else f"\x1b[{colour}m{printable(text)}\x1b[0m"


def one_line(text: str) -> str:
    """Put a text on one line, with a visible mark for each line break."""
    return re.sub(r"\r?\n", "⏎", text).replace("\t", " ")


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the amount done so far.

    The bar appears on a terminal only once the work has proved slow, so that quick work never pays for importing rich.
    """
    due = time.monotonic() + _DELAY_SECONDS if sys.stderr.isatty() else float("inf")
    bar = None
    with ExitStack() as stack:

        def advance(done: int) -> None:
            nonlocal bar
            if bar is None and time.monotonic() >= due:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task("Reading transcripts", total=total)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)

        yield advance
