"""The opt-in trace: a line of JSON for each call of a hook."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from dsh_realms.core.supervisor import Span
from dsh_realms.storage.paths import private_dir

MAX_TRACE_BYTES = 64 << 20
"""Past this the file is renamed to `<name>.1`, over the one before."""


class Trace:
    """Opens the file for each line, so that several processes can share it. It gives up at the first error."""

    def __init__(self, path: Path, log: Callable[[str], object]) -> None:
        self._path: Path | None = path
        self._log = log

    def __call__(self, span: Span) -> None:
        if (path := self._path) is None:
            return
        try:
            private_dir(path.parent)
            with path.open("ab") as file:
                file.write(msgspec.json.encode(span._asdict()) + b"\n")
                full = file.tell() > MAX_TRACE_BYTES
            if full:
                path.replace(f"{path}.1")
        except OSError as error:
            self._path = None
            self._log(f"the trace is off from here on: {error}")
