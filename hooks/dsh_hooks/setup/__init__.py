"""Puts our row into DSH's patch files, reads it back and takes it out."""

from dsh_hooks.setup.installing import Change, install, uninstall
from dsh_hooks.setup.mounts import row_config

__all__ = ["Change", "install", "row_config", "uninstall"]
