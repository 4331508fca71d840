"""The demo: a task that does not fit in one window, and a scripted model that sees it through."""

from dsh_hooks.cli.demo.command import configure, run

__all__ = ["configure", "run"]
