"""The language in which each session's user writes."""

from dsh_hooks.language.hook import apply, inject, provides

__all__ = ["apply", "inject", "provides"]
