"""Handing a task to another session."""

from dsh_hooks.handoff.hook import Arguments, apply, hand_off, inject

__all__ = ["Arguments", "apply", "hand_off", "inject"]
