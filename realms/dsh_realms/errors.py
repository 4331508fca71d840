"""The errors that are meant for a reader, as opposed to bugs."""


class Refusal(Exception):
    """Something cannot be done, and the message says why.

    The command line prints the message and exits with 2; a tool hands it to the model as an error result.
    Neither shows a traceback, and a hook that raises one is not counted as failing.
    """


class ConfigError(Refusal):
    """A setting is wrong. The message names the file, the key and what was expected."""
