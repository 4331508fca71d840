"""How full a session's window is, and at what size it will be compacted."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use

if TYPE_CHECKING:
    from dsh_hooks.meter.hook import Meter

__all__ = ["Meter"]
__getattr__ = hook_on_first_use(__name__, "Meter")
