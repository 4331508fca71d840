"""Notes that outlast a window: checkpoints, outcomes and handoffs."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use
from dsh_hooks.notes.handoffs import Mention, Mentions, Received, chain_of, enclose, split_handoffs, verify
from dsh_hooks.notes.notebook import MAX_NOTE_CHARS, Handoff, Note, Notebook, Pages, Quote, Source

if TYPE_CHECKING:
    from dsh_hooks.notes.access import Access
    from dsh_hooks.notes.hook import Notes

__all__ = [
    "MAX_NOTE_CHARS",
    "Access",
    "Handoff",
    "Mention",
    "Mentions",
    "Note",
    "Notebook",
    "Notes",
    "Pages",
    "Quote",
    "Received",
    "Source",
    "chain_of",
    "enclose",
    "split_handoffs",
    "verify",
]
__getattr__ = hook_on_first_use(__name__, "Notes", "Access")
