"""`python -m dsh_hooks` is the `dsh-hooks` command."""

import sys

from dsh_hooks.cli import main

sys.exit(main())
