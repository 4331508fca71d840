"""The hooks that come with the product."""

from dsh_realms.loader import Suite

_HOOKS: tuple[str, ...] = ()

SUITE = Suite(hooks={name: f"dsh_hooks.{name}" for name in _HOOKS})
