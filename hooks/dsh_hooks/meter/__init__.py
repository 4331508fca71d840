"""The `Meter` service, which applies `dsh_hooks.measure` to each live session."""

from dsh_hooks.meter.hook import Meter

__all__ = ["Meter"]
