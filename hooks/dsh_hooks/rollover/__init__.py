"""New windows: requests for one, the compaction that opens it, and its outcome.

The `new_window` tool in `hook` saves the checkpoint and posts a flag file. At the session's next step
`consumer` claims the flag, `compactor` replaces the window, and `outcomes` records the outcome for the model.
`watchdog` ends the requests that no consumer takes, and `guard` opens a window where DSH would let it overflow.
"""

from dsh_hooks.rollover.hook import Rollover
from dsh_hooks.rollover.outcomes import expired

__all__ = ["Rollover", "expired"]
