"""How full a session's window is, and at what size it will be compacted."""

from dsh_hooks.measure.texts import LIMIT_NOTICES
from dsh_hooks.measure.threshold import Reading, Threshold, fit_to_model, reminder_line, threshold_of
from dsh_hooks.measure.tokens import estimate
from dsh_hooks.measure.usage import Usage
from dsh_hooks.measure.view import Kind, Node

__all__ = [
    "LIMIT_NOTICES", "Kind", "Node", "Reading", "Threshold", "Usage", "estimate", "fit_to_model",
    "reminder_line", "threshold_of",
]  # fmt: skip
