"""The notes of live sessions: the `Notes` service, the tool and the commands, over `dsh_hooks.notebook`."""

from dsh_hooks.notes.service import Notes

__all__ = ["Notes"]
