"""What `search` and `read` share: the indexes that they use, and how they show an event."""

from pathlib import Path

from dsh_hooks.caches import sweep_caches
from dsh_hooks.cli.output import one_line
from dsh_hooks.cli.stored import settings_in
from dsh_hooks.formatting import local_time
from dsh_hooks.history.entries import Entry
from dsh_hooks.history.index import IndexPool


def open_pool(home: Path, warnings: list[str]) -> IndexPool:
    """Make a pool that keeps no index in memory, and remove the caches of deleted sessions."""
    pool = IndexPool(home, settings_in(home, warnings).tool_prefix, max_kept=0)
    sweep_caches(home, "search")
    return pool


def heading(entry: Entry) -> str:
    """Say on one line what an event is, and where and when it was logged."""
    if note := entry.note:
        return one_line(f"note #{note.number}  by {note.source}  {note.tag}  {local_time(entry.time)}")
    return one_line(
        f"seq {entry.seq}  {entry.kind.label}  window {entry.window}  {entry.state}  {local_time(entry.time)}"
    )


def describe(entry: Entry) -> dict[str, object]:
    """Give what `heading` says as JSON data."""
    kind = entry.kind
    if note := entry.note:
        label = {"note": note.number, "source": note.source, "tag": note.tag or None, "time": entry.time}
        return {"seq": None, "type": kind.type, "role": kind.role, **label}
    placed = {"window": entry.window, "state": entry.state, "time": entry.time}
    return {"seq": entry.seq, "type": kind.type, "role": kind.role, "tool": kind.tool or None, **placed}
