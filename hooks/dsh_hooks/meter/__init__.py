"""How full a session's window is, and at what size it will be compacted."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use
from dsh_hooks.meter.sections import own_sections, recorded_threshold, section_name
from dsh_hooks.meter.texts import LIMIT_NOTICES
from dsh_hooks.meter.threshold import Reading, Threshold, fit_to_model, reminder_line, threshold_of
from dsh_hooks.meter.tokens import estimate
from dsh_hooks.meter.usage import Usage
from dsh_hooks.meter.view import Kind, Node

if TYPE_CHECKING:
    from dsh_hooks.meter.hook import Meter

__all__ = [
    "LIMIT_NOTICES", "Kind", "Meter", "Node", "Reading", "Threshold", "Usage", "estimate", "fit_to_model",
    "own_sections", "recorded_threshold", "reminder_line", "section_name", "threshold_of",
]  # fmt: skip
__getattr__ = hook_on_first_use(__name__, "Meter")
