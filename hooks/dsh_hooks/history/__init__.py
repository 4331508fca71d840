"""Searching and reading all that a session has logged, in any window."""

from dsh_hooks.features import hook_on_first_use

__getattr__ = hook_on_first_use(__name__)
