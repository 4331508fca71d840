"""Notes that outlast a window: checkpoints, outcomes and handoffs."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use

if TYPE_CHECKING:
    from dsh_hooks.notes.hook import Notes

__all__ = ["Notes"]
__getattr__ = hook_on_first_use(__name__, "Notes")
