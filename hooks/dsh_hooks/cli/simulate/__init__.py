"""Scenarios for the simulated host: what one holds, playing it, and the timeline of what happened."""

from dsh_hooks.cli.simulate.command import configure, run

__all__ = ["configure", "run"]
