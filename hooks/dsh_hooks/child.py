"""What the plugin runs: `python -m dsh_hooks.child`, with the bridge on standard input and output."""

from dsh_hooks.suite import SUITE
from dsh_realms.hosts.dsh.child import run_child

if __name__ == "__main__":
    run_child(SUITE)
