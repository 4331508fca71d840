"""Installs the plugin as a row or a bundle, moves a home from the older plugins, and cleans up what we keep in it."""

from dsh_hooks.setup.installing import SetupResult, install, uninstall
from dsh_hooks.setup.mounts import row_config

__all__ = ["SetupResult", "install", "row_config", "uninstall"]
