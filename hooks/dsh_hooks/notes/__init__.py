"""Notes that outlast a window: checkpoints, pins, outcomes and handoffs."""

from typing import TYPE_CHECKING

from dsh_hooks.features import hook_on_first_use
from dsh_hooks.notes.handoffs import Mention, Mentions, Received, chain_of, enclose, split_handoffs, verify
from dsh_hooks.notes.note import MAX_NOTE_CHARS, Excerpt, Handoff, Note, Pages, Quote, Source
from dsh_hooks.notes.notebook import Notebook, blank_note, blank_pages
from dsh_hooks.notes.pins import MAX_PINNED_CHARS, MAX_PINS, Pins
from dsh_hooks.notes.texts import who

if TYPE_CHECKING:
    from dsh_hooks.notes.access import Access
    from dsh_hooks.notes.service import Notes

__all__ = [
    "MAX_NOTE_CHARS",
    "MAX_PINNED_CHARS",
    "MAX_PINS",
    "Access",
    "Excerpt",
    "Handoff",
    "Mention",
    "Mentions",
    "Note",
    "Notebook",
    "Notes",
    "Pages",
    "Pins",
    "Quote",
    "Received",
    "Source",
    "blank_note",
    "blank_pages",
    "chain_of",
    "enclose",
    "split_handoffs",
    "verify",
    "who",
]
__getattr__ = hook_on_first_use(__name__, "Notes", "Access")
