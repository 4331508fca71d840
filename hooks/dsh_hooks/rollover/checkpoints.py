"""Judges whether a checkpoint is fresh enough for the brief alone to take the place of a window."""

from dsh_hooks.measure import Usage
from dsh_hooks.notebook import Note, Pages

RECENT_STEPS = 3
"""A checkpoint is fresh, reminder or not, until the model has replied more often than this since."""


def has_fresh_checkpoint(pages: Pages, usage: Usage) -> bool:
    """Return whether the latest checkpoint is fresh. A hook's note counts only if the hook tagged it as one."""
    written = (note for note in reversed(pages.notes) if note.is_checkpoint)
    latest = next((note for note in written if note.source != "hook" or note.tag == "checkpoint"), None)
    return latest is not None and _is_fresh(latest, usage)


def _is_fresh(checkpoint: Note, usage: Usage) -> bool:
    """Return whether a checkpoint was written since the reminder or in the last few steps.

    One from before the latest compaction or pruning never is.
    """
    written_at = checkpoint.position if checkpoint.seq is None else checkpoint.seq
    if written_at is None:  # the command line knows only the time
        return usage.reminder is not None and checkpoint.ts >= usage.reminder.time
    if usage.reminder and written_at >= usage.reminder.seq:
        return True
    later_replies = sum(node.kind == "assistant" and node.seq > written_at for node in usage.nodes)
    return written_at > usage.shrunk_at and later_replies <= RECENT_STEPS
