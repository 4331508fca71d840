"""An event bus of hook modules, in a root realm and isolate realms.

This is all that a hook imports: the public names of `dsh_base`, and those of the bus in `core`.
"""

from dsh_base import *  # noqa: F403
from dsh_realms.core import *  # noqa: F403
