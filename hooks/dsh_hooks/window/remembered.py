"""The choices that outlast DSH: `window/remembered/<sid>.json`, such as `{"window": 307200}`."""

from pathlib import Path

import msgspec

from dsh_base import Refusal, escape_id, state_dir, write_atomically
from dsh_hooks.window.choices import FULL, Choices, WindowConfig, means_default, means_full


class _Stored(msgspec.Struct):
    window: int | str


class Remembered:
    """The folder of remembered choices. A session at the default has no file."""

    def __init__(self, home: Path) -> None:
        self.folder = state_dir(home) / "window" / "remembered"

    def path(self, session_id: str) -> Path:
        """Return the file of a session's choice."""
        return self.folder / f"{escape_id(session_id)}.json"

    def read(self, session_id: str, config: WindowConfig) -> int | None:
        """Return a session's choice, raised to the present minimum. Raises `Refusal` if its file is damaged."""
        try:
            window = msgspec.json.decode(self.path(session_id).read_text("utf-8-sig"), type=_Stored).window
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise Refusal(str(error)) from None
        if means_default(window):
            return None
        return FULL if means_full(window) else max(Choices(config, None).parse(window), config.minimum_window)

    def write(self, session_id: str, override: int | None) -> None:
        """Save a session's choice, or with None remove it."""
        if override is None:
            self.path(session_id).unlink(missing_ok=True)
        else:
            stored = _Stored("full" if override == FULL else override)
            write_atomically(self.path(session_id), msgspec.json.encode(stored))
