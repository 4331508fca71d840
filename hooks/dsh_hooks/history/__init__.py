"""Searching and reading all that a session has logged, in any window."""

from dsh_hooks.features import hook_on_first_use
from dsh_hooks.history.cache import Cache, cache_root, sweep

__all__ = ["Cache", "cache_root", "sweep"]
__getattr__ = hook_on_first_use(__name__)
