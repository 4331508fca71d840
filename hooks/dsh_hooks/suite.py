"""The hooks that come with the product, in the order in which they are loaded."""

from dsh_base import Suite

_HOOKS = {
    "meter": "dsh_hooks.meter",
    "archive": "dsh_hooks.archive_hook",
    "language": "dsh_hooks.language",
    "notes": "dsh_hooks.notes.hook",
    "history": "dsh_hooks.history.hook",
    "budget": "dsh_hooks.budget.hook",
    "brief": "dsh_hooks.brief.hook",
    "handoff": "dsh_hooks.handoff.hook",
    "memory": "dsh_hooks.memory.hook",
    "forget": "dsh_hooks.forget.hook",
    "rollover": "dsh_hooks.rollover.hook",
    "rollover_consumer": "dsh_hooks.rollover.consumer",
    "window": "dsh_hooks.window.hook",
    "window_guard": "dsh_hooks.rollover.guard",
    "panel": "dsh_hooks.panel.hook",
}
_ROW_KEYS = {
    "injectBudgetLine": "budget",
    "reminderRemainingPct": "budget",
    "maxSearchHits": "history",
    "notesDir": "notes",
    **dict.fromkeys(("presets", "completionRatio", "headroomTokens", "minimumWindow"), "window"),
}

SUITE = Suite(_HOOKS, _ROW_KEYS)
