"""The budget line, the reminder before compaction, and the `remaining` tool."""

from dsh_hooks.features import hook_on_first_use

__getattr__ = hook_on_first_use(__name__)
