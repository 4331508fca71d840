"""The hooks that come with the product."""

from dsh_realms import Suite

_HOOKS = (
    "meter",
    "archive",
    "notes",
    "history",
    "budget",
    "brief",
    "handoff",
    "rollover",
    "rollover_consumer",
    "window",
    "window_guard",
    "panel",
)
_ROW_KEYS = {
    "injectBudgetLine": "budget",
    "reminderRemainingPct": "budget",
    "maxSearchHits": "history",
    "notesDir": "notes",
    **dict.fromkeys(("presets", "completionRatio", "headroomTokens", "minimumWindow"), "window"),
}

SUITE = Suite({name: f"dsh_hooks.{name}" for name in _HOOKS}, _ROW_KEYS)
