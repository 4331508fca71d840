"""Read `config.toml` into its settings and each hook's tables, without importing any hook."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from dsh_base.config import texts
from dsh_base.config.misplaced import SOURCE_KEYS, right_place, stray_hook
from dsh_base.config.own_hooks import resembles
from dsh_base.config.settings import HookConfig, Settings, config_path, configured_path, read_toml
from dsh_base.config.values import UnknownKey, build_struct, plain_key, read_fields, respell, unknown_key
from dsh_base.errors import ConfigError, Refusal
from dsh_base.events import ROOT
from dsh_base.i18n import Text

C = TypeVar("C", bound=HookConfig)
Table = Mapping[str, Any]

ENTRY_POINTS = "dsh_hooks"


@dataclass(frozen=True)
class Suite:
    """The hooks that are on without being named in the config."""

    hooks: Mapping[str, str | ModuleType] = field(default_factory=dict)
    """Modules or their names, by hook name, in loading order."""
    row_keys: Mapping[str, str] = field(default_factory=dict)
    """Keys that the plugin's row takes flat, and the hook that each belongs to."""


def realm_key(name: str) -> str:
    """Return a realm's name as the config is searched for it: `[realms.Minimal]` means the preset `minimal`."""
    return name.strip().lower()


class ConfigFile:
    """A home's `config.toml`, or the table `config` in its place. The flat keys of the plugin's `row` win over it.

    A fault in the file as a whole raises `ConfigError` here. One in a hook's table does so when that hook is asked for.
    """

    def __init__(self, home: Path, suite: Suite, *, config: Table | None = None, row: Table | None = None) -> None:
        self._home = home
        self._suite = suite
        self._path = config_path(home)
        if config is None:
            config = read_toml(self._path) if self._path.exists() else {}
        with self._blaming(texts.IN_ROW):
            self._row = respell(row or {}, ["enabled", *suite.row_keys])
            switch = read_fields(Settings, {"enabled": self._row.pop("enabled", None)})
        with self._blaming(texts.IN_FILE):
            if hint := stray_hook(config):
                raise Refusal(hint)
            self.settings = build_struct(Settings, read_fields(Settings, config) | switch)
            written = self._hook_tables()
            self.names = _distinct([*suite.hooks, *(name for tables in written.values() for name in tables)])
            """Every hook of the suite or of the file, in loading order."""
            self._tables = {realm: respell(tables, self.names, key_of(realm)) for realm, tables in written.items()}

    def realms_of(self, name: str) -> list[str]:
        """Return the root realm, and then each realm that has a table for the hook."""
        return [realm for realm, tables in self._tables.items() if realm == ROOT or name in tables]

    def config_of(self, name: str, cls: type[C], realm: str = ROOT) -> C:
        """Return a hook's checked settings in a realm, as an instance of its `Config` class `cls`."""
        with self._blaming(texts.IN_ROW):
            row = read_fields(cls, {key: each for key, each in self._row.items() if self._suite.row_keys[key] == name})
        with self._blaming(texts.IN_FILE):
            table = self._table(name, ROOT)
            if name not in self._suite.hooks:
                table = {key: each for key, each in table.items() if plain_key(key) not in SOURCE_KEYS}
            values = read_fields(cls, table, key_of(ROOT, name)) | row
            if realm != ROOT:
                values |= read_fields(cls, self._table(name, realm), key_of(realm, name))
            return build_struct(cls, values, key_of(realm, name))

    def switches_of(self, name: str, realm: str) -> HookConfig:
        """Return the keys that every hook has, however wrong its table is otherwise. A wrong switch counts as on."""
        return HookConfig(**self._switches(name, realm))

    def may_guard(self, name: str) -> bool:
        """Return whether a name stands for a hook of the user's own, or for one that its table calls required.

        A misspelt name of another hook does not, and neither does a setting that has strayed into `[hooks]`.
        """
        if any(self._switches(name, realm).get("required") for realm in self.realms_of(name)):
            return True
        if name in self._suite.hooks:
            return False
        table = self._tables[ROOT].get(name)
        if table is None:
            return not resembles(name, [*self._suite.hooks, *self._tables[ROOT]])
        if not isinstance(table, dict):
            return str(table).endswith(".py")
        return any(resembles(key, SOURCE_KEYS) for key in table) or not resembles(name, self._suite.hooks)

    def _switches(self, name: str, realm: str) -> dict[str, bool]:
        values: dict[str, bool] = {}
        for table in (self._tables[ROOT].get(name), self._tables[realm].get(name)):
            for key, value in table.items() if isinstance(table, dict) else ():
                if plain_key(key) in HookConfig.__struct_fields__:
                    try:
                        values |= read_fields(HookConfig, {key: value})
                    except Refusal:
                        values[plain_key(key)] = True
                elif value is True and resembles(key, ["required"]):
                    values["required"] = True
        return values

    def source_of(self, name: str) -> str | Path | ModuleType:
        """Return a hook's module, module name or file. With neither `path` nor `module`, it is an entry point."""
        if name in self._suite.hooks:
            return self._suite.hooks[name]
        with self._blaming(texts.IN_FILE):
            table = {plain_key(key): each for key, each in self._table(name, ROOT).items()}
            match [(key, table[key]) for key in SOURCE_KEYS if key in table]:
                case [("path", str(path))]:
                    return configured_path(self._home, path)
                case [("module", str(module))]:
                    return module.strip()
                case []:
                    return self._entry_point(name)
            raise Refusal(texts.PATH_OR_MODULE.fill(key=f"hooks.{name}"))

    def _entry_point(self, name: str) -> str:
        from importlib.metadata import entry_points

        installed = {point.name: point.module for point in entry_points(group=ENTRY_POINTS)}
        if name in installed and name in self._tables[ROOT]:
            return installed[name]
        realm = next(realm for realm, tables in self._tables.items() if name in tables)
        others = _distinct([*self._suite.hooks, *installed, *self._tables[ROOT]])
        error = unknown_key(name, [other for other in others if other != name], key_of(realm))
        raise Refusal(texts.UNKNOWN_HOOK.fill(cause=error, hook=name))

    def _hook_tables(self) -> dict[str, Table]:
        """Return the `hooks` table of each realm."""
        found: dict[str, Table] = {ROOT: self.settings.hooks}
        for written, table in self.settings.realms.items():
            realm = realm_key(written)
            key = f"realms.{written}"
            if realm in (ROOT, "root"):
                raise Refusal(texts.ROOT_REALM.fill(key=key))
            if realm in found:
                raise Refusal(texts.TWICE.fill(key=f"realms.{realm}"))
            hooks = respell(_as_table(table, key), ["hooks"], f"{key}.").get("hooks", {})
            found[realm] = _as_table(hooks, f"{key}.hooks")
        return found

    def _table(self, name: str, realm: str) -> Table:
        table = self._tables.get(realm, {}).get(name, {})
        if not isinstance(table, dict) and (hint := right_place(name, key_of(realm), self._suite.hooks)):
            raise Refusal(hint)
        return _as_table(table, key_of(realm, name).rstrip("."))

    @contextmanager
    def _blaming(self, place: Text) -> Iterator[None]:
        """Turn a refused value into a `ConfigError` that says where it was written."""
        try:
            yield
        except Refusal as error:
            hint = right_place(error.key, error.prefix, self._suite.hooks) if isinstance(error, UnknownKey) else None
            raise ConfigError(place.fill(path=self._path, cause=hint or error)) from None


def key_of(realm: str, hook: str = "") -> str:
    """Return what stands before a key of a hook's table, as in `realms.minimal.hooks.budget.`."""
    return (f"realms.{realm}." if realm else "") + "hooks." + (f"{hook}." if hook else "")


def _distinct(names: list[str]) -> list[str]:
    """Keep the first spelling of each name."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(plain_key(name), name)
    return list(first.values())


def _as_table(value: object, key: str) -> Table:
    if not isinstance(value, dict):
        raise Refusal(texts.NOT_A_TABLE.fill(key=key, got=f"{value!r:.40}"))
    return value
