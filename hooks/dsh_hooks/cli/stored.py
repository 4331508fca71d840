"""What the commands that look at stored sessions share: finding them, numbers as typed, colour and progress."""

import argparse
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dsh_hooks.archive.homes import StoredSession, list_sessions, resolve_session
from dsh_hooks.cli.output import printable
from dsh_hooks.history.index import Entry
from dsh_hooks.history.index_pool import IndexPool
from dsh_realms import Refusal, state_dir

MATCH, HEADING = "1;31", "36"
_PATIENCE = 0.3


def add_root(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sessions-dir", metavar="DIR", help="where a profile keeps sessions (default: HOME/sessions)")


def root_in(args: argparse.Namespace) -> Path:
    given = getattr(args, "sessions_dir", None)
    root: Path = Path(given).expanduser().absolute() if given else args.home / "sessions"
    if not (expected := root if given else args.home).is_dir():
        raise Refusal(f"There is no folder {expected}. Name DSH's home with --home or $DSH_HOME.")
    return root


def one_session(args: argparse.Namespace, id_or_prefix: str) -> StoredSession:
    return resolve_session(root_in(args), id_or_prefix)


def all_sessions(args: argparse.Namespace, warnings: list[str]) -> list[StoredSession]:
    return list_sessions(root_in(args), warnings)


def open_pool(home: Path, warnings: list[str]) -> IndexPool:
    """Of the config only `toolPrefix` matters here, and the loader that checks the rest would bring in the bus."""
    config, prefix = state_dir(home) / "config.toml", "context_"
    if config.exists():
        import tomllib

        try:
            prefix = str(tomllib.loads(config.read_text("utf-8-sig")).get("toolPrefix", prefix))
        except (ValueError, OSError) as error:
            warnings.append(f"{config} could not be read, so the tool prefix is taken to be {prefix}: {error}")
    pool = IndexPool(home, prefix, max_idle=0)
    pool.sweep()
    return pool


def whole_number(at_least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\d{1,15}|\d{1,3}(,\d{3}){1,4}", text.strip()) or int(text.replace(",", "")) < at_least:
            raise argparse.ArgumentTypeError(f"expected a whole number from {at_least} up, not {text!r}")
        return int(text.replace(",", ""))

    return parse


def paint(text: str, colour: str) -> str:
    """Printable text, in colour on a terminal. Print the result as it is: `say` would spell the colour out."""
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return printable(text) if plain else f"\x1b[{colour}m{printable(text)}\x1b[0m"


def one_line(text: str) -> str:
    return re.sub(r"\r?\n|\t", lambda match: " " if match[0] == "\t" else "⏎", text)


def local_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(min(max(seconds, 0), 2**34)))


def heading(entry: Entry) -> str:
    kind = entry.kind
    what = f"{kind.type} {kind.tool}".strip() if kind.role == "tool" else kind.role
    return one_line(f"seq {entry.seq}  {what}  window {entry.window}  {entry.state}  {local_time(entry.time / 1000)}")


def describe(entry: Entry) -> dict[str, object]:
    kind = entry.kind
    placed = {"window": entry.window, "state": entry.state, "time": entry.time}
    return {"seq": entry.seq, "type": kind.type, "role": kind.role, "tool": kind.tool or None, **placed}


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int], None]]:
    """Appears on a terminal only once the work has proved slow, so that quick work never pays for importing rich."""
    due = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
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
