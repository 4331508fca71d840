"""Searching and reading all that a session has logged, in any window.

`index` owns a session's search data: the `catalog` of its events, their text in `folding`, and their words in
`word_index`. `search` answers a query from the text and, through `ranked`, from the words. `reading` gives events by
seq. `service` runs both for hooks, and `replies` words the results for the model.
"""

from dsh_hooks.history.entries import Hit

__all__ = ["Hit"]
