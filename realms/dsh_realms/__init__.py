"""An event bus of hook modules, in a root realm and isolate realms.

These are the public names. They are imported on first use, so that a command which needs only `dsh_realms.paths`
does not pay for the bus.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dsh_realms._public import *  # noqa: F403


def __getattr__(name: str) -> object:
    if name == "__all__" or name[:1].isupper() or name in ("load_plan", "open_runtime"):
        return getattr(import_module("dsh_realms._public"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
