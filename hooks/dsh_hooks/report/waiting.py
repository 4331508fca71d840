"""Lists the flags that wait in a home, without claiming or changing any."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from dsh_base import Flags
from dsh_hooks.flags import asker_of, rollover_flags
from dsh_hooks.report.records import Waiting
from dsh_hooks.window import window_flags


def waiting_requests(home: Path) -> list[Waiting]:
    """List the requests for a rollover or a window size that are not settled yet, the earliest first."""
    found = [*_of("rollover", rollover_flags(home)), *_of("window", window_flags(home))]
    return sorted(found, key=lambda request: request.since)


def _of(kind: Literal["rollover", "window"], flags: Flags) -> Iterator[Waiting]:
    for session_id in filter(None, flags.waiting()):
        if flag := flags.peek(session_id):
            source = "user" if kind == "window" else asker_of(flag)
            size = str(flag.get("window") or "default")[:40] if kind == "window" else None
            readable = kind == "rollover" or "window" in flag
            path = str(flags.path(session_id))
            yield Waiting(
                session_id, kind, "waiting" if readable else "unreadable", int(flag["ts"]), source, size, path
            )
    for session_id, claim in flags.claimed():
        with suppress(FileNotFoundError):  # it has just been settled
            yield Waiting(session_id, kind, "claimed", int(claim.stat().st_mtime * 1000), None, None, str(claim))
