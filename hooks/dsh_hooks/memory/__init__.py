"""Memory that outlasts a session: a project's entries, its earlier sessions, and continuing one of them.

`store` keeps the entries, and `earlier` finds earlier sessions and records a request to continue one. Neither needs the
bus. `news` works out what a model has yet to be told, and `hook` tells it and offers the commands. `routes` serves the
panel.
"""

from dsh_hooks.memory.store import MAX_CHARS, Memory, Remembered, memory_folder

__all__ = ["MAX_CHARS", "Memory", "Remembered", "memory_folder"]
