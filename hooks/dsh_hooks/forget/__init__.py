"""Taking a text back: out of all that we show of a session and its relatives, and out of every file of ours.

`copies` works out which texts must go, and `Forgetting` finds and removes them. The record that keeps the text from
every later reader is `dsh_hooks.forgotten`.
"""

from dsh_hooks.forget.copies import texts_of_event, texts_of_note
from dsh_hooks.forget.forgetting import Forgetting

__all__ = ["Forgetting", "texts_of_event", "texts_of_note"]
