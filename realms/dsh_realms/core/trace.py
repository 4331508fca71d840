"""The opt-in trace: a line of JSON for each call of a hook."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from dsh_base.storage.paths import private_dir

MAX_TRACE_BYTES = 64 << 20
"""Past this the file is renamed to `<name>.1`, over the one before."""


class Span(NamedTuple):
    """One line of the trace. It holds nothing that a user or a model wrote."""

    ts: int
    event: str
    realm: str
    hook: str
    ms: float
    outcome: str


class Trace:
    """Appends spans to a file, opened anew for each so that several processes can share it. It stops at an error."""

    def __init__(self, path: Path, log: Callable[[str], object]) -> None:
        self._path: Path | None = path
        self._log = log

    def __call__(self, span: Span) -> None:
        """Append one span."""
        if (path := self._path) is None:
            return
        try:
            private_dir(path.parent)
            with path.open("ab") as file:
                file.write(msgspec.json.encode(span._asdict()) + b"\n")
                full = file.tell() > MAX_TRACE_BYTES
            if full:
                path.replace(f"{path}.1")
        except (OSError, ValueError) as error:
            self._path = None
            self._log(f"the trace is off from here on: {error}")
