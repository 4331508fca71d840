"""A context window chosen for one session."""

from dsh_hooks.features import hook_on_first_use

__getattr__ = hook_on_first_use(__name__)
