"""A context window for one session that is smaller than its model's.

`choices` has the settings and the arithmetic, `service` keeps and stores each session's choice, and `status` describes
it. `hook` offers the command and the routes, and tells the person of a model's limits. `measure.threshold` decides
where a session compacts, and `rollover.guard` compacts a window that is full.
"""

from dsh_hooks.window.choices import Choices, WindowConfig, means_full, window_flags

__all__ = ["Choices", "WindowConfig", "means_full", "window_flags"]
