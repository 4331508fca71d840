"""What sessions have cost, in tokens and in money, and what they would have cost in another window.

`tally` totals one session, `store` keeps those totals between runs, and `rows` groups them. `prices` values them, by
the user's table or by the `published` list. `what_if` replays a session's requests under another window, and `misses`
says why the cache missed. Nothing here needs the bus, and no step waits for any of it.
"""

from dsh_hooks.costs.misses import CacheMiss, cache_misses
from dsh_hooks.costs.prices import Prices
from dsh_hooks.costs.rows import GROUPINGS, Row, Selection, SessionRow, Statement, draw_up, selected
from dsh_hooks.costs.store import TallyStore
from dsh_hooks.costs.tally import Tally
from dsh_hooks.costs.what_if import Comparison, WindowSize

__all__ = [
    "GROUPINGS", "CacheMiss", "Comparison", "Prices", "Row", "Selection", "SessionRow", "Statement",
    "Tally", "TallyStore", "WindowSize", "cache_misses", "draw_up", "selected",
]  # fmt: skip
