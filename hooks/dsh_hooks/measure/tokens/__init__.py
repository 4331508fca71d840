"""Counting tokens: an estimate that needs nothing, and in `vocabulary` an exact count from a tokenizer.json."""

from dsh_hooks.measure.tokens.estimator import estimate

__all__ = ["estimate"]
