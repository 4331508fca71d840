"""The consumer of rollover requests, under the module name that released configs use."""

from dsh_hooks.rollover.consumer import apply, each_realm, inject

__all__ = ["apply", "each_realm", "inject"]
