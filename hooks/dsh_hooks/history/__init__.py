"""Searching and reading all that a session has logged, in any window.

`index` keeps what is known of one transcript, and `index_pool` lends indexes to threads. `search` answers a query
through `exact` and `ranked`, and `reading` gives events by seq. `service` runs both for hooks, and `replies` words the
results for the model.
"""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use
from dsh_hooks.history.cache import Cache, cache_root, sweep
from dsh_hooks.history.entries import Hit

if TYPE_CHECKING:
    from dsh_hooks.history.service import History

__all__ = ["Cache", "History", "Hit", "cache_root", "sweep"]
__getattr__ = hook_on_first_use(__name__, "History")
