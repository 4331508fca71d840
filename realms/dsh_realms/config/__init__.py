"""Settings: reading `config.toml`, and checking values as people and models write them."""

from dsh_realms.config.settings import HookConfig, Settings, config_path, configured_path, read_toml
from dsh_realms.config.sizes import SIZE, Size, parse_size, show_size
from dsh_realms.config.values import build, read_fields, unknown_key

__all__ = [
    "SIZE",
    "HookConfig",
    "Settings",
    "Size",
    "build",
    "config_path",
    "configured_path",
    "parse_size",
    "read_fields",
    "read_toml",
    "show_size",
    "unknown_key",
]
