"""A request for a new window, as a flag file: `{ts, source?, checkpoint?}`."""

from pathlib import Path
from typing import Literal

from dsh_realms import Flag, Flags, state_dir

Asker = Literal["model", "user"]


def rollover_flags(home: Path) -> Flags:
    return Flags(state_dir(home) / "rollover")


def post_request(flags: Flags, session_id: str, *, ts: int, source: Asker, checkpoint: bool) -> None:
    """`checkpoint` says that one was saved with the request."""
    flags.post(session_id, {"ts": ts, "source": source, "checkpoint": checkpoint}, _merge)


def is_persons(flag: Flag) -> bool:
    return flag.get("source") == "user"


def _merge(waiting: Flag, new: Flag) -> Flag:
    """It takes the later time, so that a new request does not expire with an old one."""
    source = "user" if is_persons(waiting) else new["source"]
    return new | {"source": source, "checkpoint": new["checkpoint"] or waiting.get("checkpoint") is True}
