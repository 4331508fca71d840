"""The hooks that come with the product, in the order in which they are loaded."""

from dsh_realms import Suite

_HOOKS = {
    "meter": "dsh_hooks.meter",
    "archive": "dsh_hooks.archive",
    "language": "dsh_hooks.language",
    "notes": "dsh_hooks.notes",
    "history": "dsh_hooks.history",
    "budget": "dsh_hooks.budget",
    "brief": "dsh_hooks.brief",
    "handoff": "dsh_hooks.handoff",
    "forget": "dsh_hooks.forget",
    "rollover": "dsh_hooks.rollover",
    "rollover_consumer": "dsh_hooks.rollover.consumer",
    "window": "dsh_hooks.window",
    "window_guard": "dsh_hooks.rollover.guard",
    "panel": "dsh_hooks.panel",
}
_ROW_KEYS = {
    "injectBudgetLine": "budget",
    "reminderRemainingPct": "budget",
    "maxSearchHits": "history",
    "notesDir": "notes",
    **dict.fromkeys(("presets", "completionRatio", "headroomTokens", "minimumWindow"), "window"),
}

SUITE = Suite(_HOOKS, _ROW_KEYS)
