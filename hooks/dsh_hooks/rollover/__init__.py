"""New windows: requests for one, the compaction that opens it, and its outcome.

The `new_window` tool in `hook` saves the checkpoint and posts a flag file (`requests`). At the session's next step
`consumer` claims the flag, `compactor` replaces the window, and `settling` records the outcome for the model.
`watchdog` ends the requests that no consumer takes, and `guard` opens a window where DSH would let it overflow.
"""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use
from dsh_hooks.rollover.outcomes import expired
from dsh_hooks.rollover.requests import asker_of, post_request, rollover_flags

if TYPE_CHECKING:
    from dsh_hooks.rollover.hook import Rollover

__all__ = ["Rollover", "asker_of", "expired", "post_request", "rollover_flags"]
__getattr__ = hook_on_first_use(__name__, "Rollover")
