"""A progress bar for commands that may read many transcripts."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_DELAY_SECONDS = 0.3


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
