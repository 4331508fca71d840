"""Ranked search: the events and notes that share the most telling words with a query, in any order and form.

`words` prepares text for SQLite's FTS5, `store` has its tables, and `database` keeps them in the cache. `query` turns a
query into terms, `scoring` weighs the passages that hold them, `snippets` chooses what to show of one, and `hits`
merges the sessions into a page.
"""

from dsh_hooks.history.ranked.hits import add_ranked_hits

__all__ = ["add_ranked_hits"]
