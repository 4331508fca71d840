"""The errors that are meant for a reader, as opposed to bugs."""

__all__ = ["ConfigError", "HostError", "NotSmaller", "Refusal"]


class Refusal(Exception):
    """Something cannot be done, and the message says why.

    The command line prints the message and exits with 2; a tool hands it to the model as an error result.
    Neither shows a traceback, and a hook that raises one is not counted as failing.
    """


class ConfigError(Refusal):
    """A setting is wrong. The message names the file, the key and what was expected."""


class HostError(Exception):
    """The host could not do what a service was asked for. The message is the host's own."""


class NotSmaller(HostError):
    """A compaction was refused because its summary would take no less room than what it replaces."""
