"""Finds the stored sessions that a command is about."""

import argparse
from pathlib import Path

from dsh_hooks.archive import StoredSession, list_sessions, resolve_session
from dsh_hooks.cli.arguments import whole_number
from dsh_hooks.cli.output import HEADING, MATCH, one_line, paint
from dsh_hooks.cli.progress import progress_bar
from dsh_hooks.formatting import local_time
from dsh_hooks.history.index import Entry
from dsh_hooks.history.index_pool import IndexPool
from dsh_realms import Refusal, state_dir

__all__ = ["HEADING", "MATCH", "one_line", "paint", "progress_bar", "whole_number"]


def add_root(parser: argparse.ArgumentParser) -> None:
    """Add the `--sessions-dir` option."""
    parser.add_argument("--sessions-dir", metavar="DIR", help="where a profile keeps sessions (default: HOME/sessions)")


def root_in(args: argparse.Namespace) -> Path:
    """Return the folder of sessions. A home that has none yet is fine, but a missing home is refused."""
    given = getattr(args, "sessions_dir", None)
    root: Path = Path(given).expanduser().absolute() if given else args.home / "sessions"
    if not (expected := root if given else args.home).is_dir():
        raise Refusal(f"There is no folder {expected}. Name DSH's home with --home or $DSH_HOME.")
    return root


def one_session(args: argparse.Namespace, id_or_prefix: str) -> StoredSession:
    """Find the session with this id, or the only one whose id starts so."""
    return resolve_session(root_in(args), id_or_prefix)


def all_sessions(args: argparse.Namespace, warnings: list[str]) -> list[StoredSession]:
    """List the sessions, the latest first. One that cannot be read adds to `warnings`."""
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


def heading(entry: Entry) -> str:
    kind = entry.kind
    what = f"{kind.type} {kind.tool}".strip() if kind.role == "tool" else kind.role
    return one_line(f"seq {entry.seq}  {what}  window {entry.window}  {entry.state}  {local_time(entry.time)}")


def describe(entry: Entry) -> dict[str, object]:
    kind = entry.kind
    placed = {"window": entry.window, "state": entry.state, "time": entry.time}
    return {"seq": entry.seq, "type": kind.type, "role": kind.role, "tool": kind.tool or None, **placed}
