"""Handing a task to another session."""

from dsh_hooks.features import hook_on_first_use

__getattr__ = hook_on_first_use(__name__)
