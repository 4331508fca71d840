"""The stored sessions of a home, and how they descend from one another."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use

if TYPE_CHECKING:
    from dsh_hooks.archive.hook import Archive

__all__ = ["Archive"]
__getattr__ = hook_on_first_use(__name__, "Archive")
