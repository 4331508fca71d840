"""A context window for one session that is smaller than its model's.

`choices` has the settings and the arithmetic, `service` keeps each session's choice, `status` describes it, and `hook`
offers the command and the routes. `remembered` stores choices, and `notices` tells the person of a model's limits.
`meter.threshold` decides where a session compacts, and `rollover.guard` compacts a window that is full.
"""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use
from dsh_hooks.window.choices import WindowConfig, window_flags

if TYPE_CHECKING:
    from dsh_hooks.window.hook import Windows

__all__ = ["WindowConfig", "Windows", "window_flags"]
__getattr__ = hook_on_first_use(__name__, "Windows")
