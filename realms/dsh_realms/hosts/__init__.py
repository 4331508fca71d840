"""The hosts that the runtime can run in."""
