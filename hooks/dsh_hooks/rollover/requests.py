"""Writes a request for a new window as a flag file, `{ts, source?, checkpoint?}`, which any process can do."""

from pathlib import Path
from typing import Literal

from dsh_realms import Flag, Flags, state_dir

Asker = Literal["model", "user", "hook"]


def rollover_flags(home: Path) -> Flags:
    """Return the folder of requests in a DSH home."""
    return Flags(state_dir(home) / "rollover")


def post_request(flags: Flags, session_id: str, *, ts: int, source: Asker, checkpoint: bool) -> None:
    """Ask for a new window, or join a request that is waiting. `checkpoint` says that one was saved with it."""
    flags.post(session_id, {"ts": ts, "source": source, "checkpoint": checkpoint}, _merge)


def asker_of(flag: Flag) -> Asker:
    """Return who made a request. One that does not say counts as the model's, and so can expire."""
    return "user" if is_persons(flag) else "hook" if flag.get("source") == "hook" else "model"


def is_persons(flag: Flag) -> bool:
    """Return whether a person made the request."""
    return flag.get("source") == "user"


def _merge(waiting: Flag, new: Flag) -> Flag:
    """Join two requests. The later time holds, so that the new request does not expire with the old one."""
    source = max(asker_of(waiting), asker_of(new), key=("model", "hook", "user").index)
    return new | {"source": source, "checkpoint": new["checkpoint"] or waiting.get("checkpoint") is True}
