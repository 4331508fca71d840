"""Handing a task to another session."""

from dsh_hooks.handoff.hook import Arguments, hand_off

__all__ = [
    "Arguments",
    "hand_off",
]
