"""Ranked search: the events and notes that share the most telling words with a query, in any order and form.

`query` turns a query into terms, `scoring` weighs the passages that hold them, `snippets` chooses what to show of one,
and `hits` merges the sessions into a page.
"""
