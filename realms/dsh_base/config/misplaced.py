"""Find the table in which a key belongs, when it was written in another."""

import importlib
from collections.abc import Mapping
from types import ModuleType

from dsh_base.config import texts
from dsh_base.config.settings import HookConfig, Settings
from dsh_base.config.values import plain_key
from dsh_base.i18n import Phrase

SOURCE_KEYS = ("path", "module")
"""The keys that say where a hook of the user's own is."""


def right_place(key: str, prefix: str, hooks: Mapping[str, str | ModuleType]) -> Phrase | None:
    """Say where a key belongs that is unknown after `prefix`. None if neither the top level nor `hooks` know it.

    This imports the hooks, which is acceptable only because the config is already known to be wrong.
    """
    shown = prefix + key
    realm = prefix.partition("hooks.")[0] if prefix.startswith("realms.") else ""
    if _has(HookConfig, key):
        return texts.BELONGS_TO_A_HOOK.fill(key=shown, realm=realm)
    if _has(Settings, key):
        return texts.BELONGS_AT_TOP.fill(key=shown)
    modules = {name: importlib.import_module(each) if isinstance(each, str) else each for name, each in hooks.items()}
    owners = [name for name, module in modules.items() if _has(getattr(module, "Config", HookConfig), key)]
    if prefix == realm and (named := [name for name in hooks if plain_key(name) == plain_key(key)]):
        owners = named
    tables = ", ".join(f"[{realm}hooks.{name}]" for name in owners)
    return texts.BELONGS_UNDER.fill(key=shown, tables=tables) if owners else None


def stray_hook(config: Mapping[str, object]) -> Phrase | None:
    """Say where a top-level table belongs that names a hook's file or module, as `[mine]` for `[hooks.mine]` does."""
    for name, table in config.items():
        if isinstance(table, dict) and not _has(Settings, name) and any(plain_key(key) in SOURCE_KEYS for key in table):
            return texts.BELONGS_UNDER.fill(key=name, tables=f"[hooks.{name}]")
    return None


def _has(cls: type[HookConfig | Settings], key: str) -> bool:
    return plain_key(key) in map(plain_key, cls.__struct_encode_fields__)
