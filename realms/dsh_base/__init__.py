"""What the runtime and the command line both stand on: errors, texts, events, services, files and settings.

Nothing here imports the bus, so a command that only reads files starts quickly. The public names are those in the
`__all__` of each module below. A hook takes them from `dsh_realms`, which has them all.
"""

from dsh_base.config import *  # noqa: F403
from dsh_base.errors import *  # noqa: F403
from dsh_base.events import *  # noqa: F403
from dsh_base.i18n import *  # noqa: F403
from dsh_base.services import *  # noqa: F403
from dsh_base.storage import *  # noqa: F403
