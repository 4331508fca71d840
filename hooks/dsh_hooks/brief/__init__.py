"""The brief: what a new window is told about the windows before it."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use

if TYPE_CHECKING:
    from dsh_hooks.brief.hook import Briefs

__all__ = ["Briefs"]
__getattr__ = hook_on_first_use(__name__, "Briefs")
