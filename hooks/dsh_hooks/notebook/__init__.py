"""A session's notes as they lie on disk: checkpoints, pins, outcomes and handoffs."""

from dsh_hooks.notebook.handoffs import (
    CONTINUE_SECTION,
    Mention,
    Mentions,
    Received,
    chain_of,
    continuing_prompt,
    enclose,
    split_handoffs,
    verify,
)
from dsh_hooks.notebook.note import MAX_NOTE_CHARS, Excerpt, Handoff, Note, Pages, Quote, Source
from dsh_hooks.notebook.notebook import Notebook, blank_note, blank_pages
from dsh_hooks.notebook.pins import MAX_PINNED_CHARS, MAX_PINS, Pins
from dsh_hooks.notebook.texts import who

__all__ = [
    "CONTINUE_SECTION",
    "MAX_NOTE_CHARS",
    "MAX_PINNED_CHARS",
    "MAX_PINS",
    "Excerpt",
    "Handoff",
    "Mention",
    "Mentions",
    "Note",
    "Notebook",
    "Pages",
    "Pins",
    "Quote",
    "Received",
    "Source",
    "blank_note",
    "blank_pages",
    "chain_of",
    "continuing_prompt",
    "enclose",
    "split_handoffs",
    "verify",
    "who",
]
