"""How full a session's window is, at what size it will be compacted, and how large its past requests were."""

from dsh_hooks.measure.requests import RequestLog, SentRequest, cache_rate
from dsh_hooks.measure.texts import LIMIT_NOTICES
from dsh_hooks.measure.threshold import (
    LARGEST_BRIEF_ROOM,
    Reading,
    Threshold,
    brief_room,
    fit_to_model,
    reminder_line,
    threshold_of,
)
from dsh_hooks.measure.tokens import estimate
from dsh_hooks.measure.usage import Usage
from dsh_hooks.measure.view import Kind, Node

__all__ = [
    "LARGEST_BRIEF_ROOM", "LIMIT_NOTICES", "Kind", "Node", "Reading", "RequestLog", "SentRequest", "Threshold",
    "Usage", "brief_room", "cache_rate", "estimate", "fit_to_model", "reminder_line", "threshold_of",
]  # fmt: skip
