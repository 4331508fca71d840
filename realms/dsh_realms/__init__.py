"""An event bus of hook modules, in a root realm and isolate realms.

The public names are those in the `__all__` of each layer below. A layer is imported when one of its names is first
used, so a command that only reads files does not pay for the bus.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dsh_realms.config import *  # noqa: F403
    from dsh_realms.core import *  # noqa: F403
    from dsh_realms.errors import *  # noqa: F403
    from dsh_realms.events import *  # noqa: F403
    from dsh_realms.i18n import *  # noqa: F403
    from dsh_realms.services import *  # noqa: F403
    from dsh_realms.storage import *  # noqa: F403
else:
    _LAYERS = ("errors", "i18n", "events", "services", "storage", "config", "core")

    def __getattr__(name: str) -> object:
        layers = (import_module(f"{__name__}.{layer}") for layer in _LAYERS)
        if name == "__all__":
            return sorted(public for layer in layers for public in layer.__all__)
        if not name.startswith("_"):
            for layer in layers:
                if name in layer.__all__:
                    return getattr(layer, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
