"""Settings: reading `config.toml`, finding the hooks that it names, and checking values as people write them."""

from dsh_base.config.misplaced import right_place
from dsh_base.config.own_hooks import may_rewrite_results
from dsh_base.config.plan import Loader, Plan, load_plan
from dsh_base.config.settings import HookConfig, Settings, config_path, configured_path, read_toml
from dsh_base.config.sizes import ACCEPTS_SIZE, Size, parse_size, show_size
from dsh_base.config.tables import ConfigFile, Suite
from dsh_base.config.values import changed_values, read_struct, unknown_key

__all__ = [
    "ACCEPTS_SIZE",
    "ConfigFile",
    "HookConfig",
    "Loader",
    "Plan",
    "Settings",
    "Size",
    "Suite",
    "changed_values",
    "config_path",
    "configured_path",
    "load_plan",
    "may_rewrite_results",
    "parse_size",
    "read_struct",
    "read_toml",
    "right_place",
    "show_size",
    "unknown_key",
]
