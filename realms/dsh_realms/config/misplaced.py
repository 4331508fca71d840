"""Find the table in which a key belongs, when it was written in another."""

import importlib
from collections.abc import Mapping
from types import ModuleType

from dsh_realms.config import texts
from dsh_realms.config.settings import HookConfig, Settings
from dsh_realms.config.values import plain_key
from dsh_realms.i18n import Phrase


def right_place(key: str, prefix: str, hooks: Mapping[str, str | ModuleType]) -> Phrase | None:
    """Say where a key belongs that is unknown after `prefix`. None if neither the top level nor `hooks` know it.

    This imports the hooks, which is acceptable only because the config is already known to be wrong.
    """
    shown = prefix + key
    realm = prefix.partition("hooks.")[0]
    if _has(Settings, key) and not _has(HookConfig, key):
        return texts.BELONGS_AT_TOP.fill(key=shown)
    modules = {name: importlib.import_module(each) if isinstance(each, str) else each for name, each in hooks.items()}
    owners = [name for name, module in modules.items() if _has(getattr(module, "Config", HookConfig), key)]
    if prefix == realm and (named := [name for name in hooks if plain_key(name) == plain_key(key)]):
        owners = named
    if not owners or _has(HookConfig, key):
        return None
    return texts.BELONGS_UNDER.fill(key=shown, tables=", ".join(f"[{realm}hooks.{name}]" for name in owners))


def _has(cls: type[HookConfig | Settings], key: str) -> bool:
    return plain_key(key) in map(plain_key, cls.__struct_encode_fields__)
