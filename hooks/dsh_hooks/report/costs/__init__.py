"""What the sessions of a home have cost, in tokens and in money.

`tally` totals one session, `store` keeps those totals between runs, `rows` groups them, and `prices` values them.
"""

from dsh_hooks.report.costs.prices import Prices
from dsh_hooks.report.costs.rows import GROUPINGS, UNKNOWN, Row, Selection, SessionRow, Statement, draw_up
from dsh_hooks.report.costs.store import TallyStore
from dsh_hooks.report.costs.tally import Tally

__all__ = [
    "GROUPINGS",
    "UNKNOWN",
    "Prices",
    "Row",
    "Selection",
    "SessionRow",
    "Statement",
    "Tally",
    "TallyStore",
    "draw_up",
]
