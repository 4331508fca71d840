"""Writes a request for a new window as a flag file, `{ts, source?, checkpoint?}`, which any process can do."""

from pathlib import Path
from typing import Literal

from dsh_base import Flag, Flags, state_dir

Asker = Literal["model", "user", "hook"]
_ASKERS: tuple[Asker, ...] = ("model", "hook", "user")
"""Requests that are joined count as that of whichever asker stands later here."""


def rollover_flags(home: Path) -> Flags:
    """Return the folder of requests in a DSH home."""
    return Flags(state_dir(home) / "rollover")


def post_request(flags: Flags, session_id: str, *, ts: int, source: Asker, checkpoint: bool) -> None:
    """Ask for a new window, or join a request that is waiting. `checkpoint` says that one was saved with it."""
    flags.post(session_id, {"ts": ts, "source": source, "checkpoint": checkpoint}, _merge)


def asker_of(flag: Flag) -> Asker:
    """Return who made a request. One that does not say counts as the model's, and so can expire."""
    return next((asker for asker in _ASKERS if asker == flag.get("source")), "model")


def has_expired(asker: str | None, age_seconds: float, after_seconds: float) -> bool:
    """Tell whether a request is too old to be carried out. Only the model's can be."""
    return asker == "model" and age_seconds >= after_seconds


def _merge(waiting: Flag, new: Flag) -> Flag:
    """Join two requests. The later time holds, so that the new request does not expire with the old one."""
    source = max(asker_of(waiting), asker_of(new), key=_ASKERS.index)
    return new | {"source": source, "checkpoint": new["checkpoint"] or waiting.get("checkpoint") is True}
