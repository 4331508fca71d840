"""The context panel of the web UI."""

from dsh_hooks.features import hook_on_first_use

__getattr__ = hook_on_first_use(__name__)
