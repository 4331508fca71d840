"""`dsh-hooks doctor`: check a set-up by trying it, and give the fix for each failure."""

from dsh_hooks.cli.doctor.command import configure, run

__all__ = ["configure", "run"]
