"""New windows: requests for one, the compaction that opens it, and its outcome."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use

if TYPE_CHECKING:
    from dsh_hooks.rollover.hook import Rollover

__all__ = ["Rollover"]
__getattr__ = hook_on_first_use(__name__, "Rollover")
