"""Counting tokens: an estimate that needs nothing, and in `vocabulary` an exact count from a tokenizer.json."""

from dsh_hooks.meter.tokens.estimator import estimate

__all__ = ["estimate"]
