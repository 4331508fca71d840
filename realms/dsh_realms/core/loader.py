"""Find the hook modules that a config names, and check each with its settings before anything runs."""

import contextlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from dsh_realms.config import texts
from dsh_realms.config.settings import HookConfig, Settings, config_path, configured_path, read_toml
from dsh_realms.config.values import build, fold, read_fields, respell, unknown_key
from dsh_realms.errors import ConfigError, Refusal
from dsh_realms.events import ROOT

ENTRY_POINTS = "dsh_hooks"
_ROW = "the dsh-hooks row of cordis.patch.yml"


@dataclass(frozen=True)
class Suite:
    """The hooks that are on without being named in the config."""

    hooks: Mapping[str, str | ModuleType] = field(default_factory=dict)
    """Modules or their names, by hook name, in loading order."""
    row_keys: Mapping[str, str] = field(default_factory=dict)
    """Keys that the plugin's row takes flat, and the hook that each belongs to."""


@dataclass
class Spec:
    """A hook module with its checked settings, or the reason why it cannot be loaded."""

    name: str
    apply: Callable[..., object] | None = None
    problem: str = ""
    inject: tuple[str, ...] = ()
    provides: tuple[str, ...] = ()
    each_realm: bool = False
    configs: dict[str, HookConfig] = field(default_factory=lambda: {ROOT: HookConfig()})
    """By realm: the root's, and one for each realm that overrides it."""


@dataclass(frozen=True)
class Plan:
    """Everything that a runtime needs to know before it starts."""

    home: Path
    settings: Settings
    specs: dict[str, Spec]


importing: dict[str, str] = {}
"""Hook names by module name, filled in before the import so that a module which hangs in it can be named."""


def load_plan(
    home: Path,
    suite: Suite,
    *,
    config: Mapping[str, Any] | None = None,
    row: Mapping[str, Any] | None = None,
    skip: Mapping[str, str] | None = None,
) -> Plan:
    """Read the home's `config.toml`, or `config` in its place. The flat keys of `row` win over it.

    A wrong setting raises `ConfigError`. A module that is broken, or is in `skip` with a reason, only gets a `problem`.
    """
    path = config_path(home)
    if config is None:
        config = read_toml(path) if path.exists() else {}
    try:
        flat = respell(row or {}, ["enabled", *suite.row_keys])
        switch = read_fields(Settings, {"enabled": flat.pop("enabled", None)})
    except Refusal as error:
        raise ConfigError(f"In {_ROW}: {error}") from None
    try:
        settings = build(Settings, read_fields(Settings, config) | switch)
        loader = _Loader(home, suite, settings, flat, skip or {})
        return Plan(home, settings, {name: loader.spec(name) for name in loader.names} if settings.enabled else {})
    except ConfigError:
        raise
    except Refusal as error:
        raise ConfigError(f"In {path}: {error}") from None


def realm_key(name: str) -> str:
    """A realm's name as the config is searched for it: `[realms.Minimal]` means the preset `minimal`."""
    return name.strip().lower()


class _Loader:
    def __init__(
        self, home: Path, suite: Suite, settings: Settings, flat: Mapping[str, Any], skip: Mapping[str, str]
    ) -> None:
        self._home, self._suite, self._flat, self._skip = home, suite, flat, skip
        known = {fold(name): name for name in suite.hooks}
        self.names = list({**known, **{fold(n): known.get(fold(n), n) for n in settings.hooks}}.values())
        self._tables = {ROOT: self._hook_tables(settings.hooks, "hooks.")}
        for written, table in settings.realms.items():
            realm, prefix = realm_key(written), f"realms.{written}."
            if realm in (ROOT, "root"):
                raise Refusal(f"realms.{written}: the root realm's settings go under [hooks], not under [realms].")
            if realm in self._tables:
                raise Refusal(texts.TWICE("en", key=f"realms.{realm}"))
            hooks = respell(_table(table, prefix), ["hooks"], prefix).get("hooks", {})
            self._tables[realm] = self._hook_tables(hooks, f"{prefix}hooks.")

    def _hook_tables(self, tables: object, prefix: str) -> dict[str, dict[str, Any]]:
        named = respell(_table(tables, prefix), self.names, prefix)
        return {name: _table(table, prefix + name) for name, table in named.items()}

    def spec(self, name: str) -> Spec:
        table = self._tables[ROOT].get(name, {})
        source = self._suite.hooks.get(name) or self._source(name, table)
        if name not in self._suite.hooks and not self._wanted(name):
            return Spec(name, configs={ROOT: HookConfig(enabled=False)})
        if name in self._skip:
            return Spec(name, problem=self._skip[name])
        try:
            with contextlib.redirect_stdout(sys.stderr):  # a command's own output may be JSON
                module = _import(name, source)
            spec, cls = _examine(name, module)
        except (Exception, SystemExit) as error:
            return Spec(name, problem=f"{type(error).__name__}: {error}")
        spec.configs = self._configs(spec, cls)
        return spec

    def _source(self, name: str, table: dict[str, Any]) -> str | Path:
        """Takes `path` or `module` out of the table. With neither, the name is that of an entry point."""
        given = {fold(key): table.pop(key) for key in list(table) if fold(key) in ("path", "module")}
        match given:
            case {"path": str(path)} if len(given) == 1:
                return configured_path(self._home, path)
            case {"module": str(module)} if len(given) == 1:
                return module.strip()
        if given:
            raise Refusal(f"hooks.{name}: expected either path or module, as text.")
        from importlib.metadata import entry_points

        installed = {point.name: point.module for point in entry_points(group=ENTRY_POINTS)}
        if name not in installed:
            error = unknown_key(name, [*self._suite.hooks, *installed], "hooks.")
            raise Refusal(f"{error} A hook of your own needs a path or a module.")
        return installed[name]

    def _wanted(self, name: str) -> bool:
        """Somebody else's module is not even imported unless it is on somewhere."""
        switches = [
            read_fields(HookConfig, {k: v for k, v in tables[name].items() if fold(k) == "enabled"}, f"hooks.{name}.")
            for tables in self._tables.values()
            if name in tables
        ]
        return switches[0].get("enabled", True) or any(switch.get("enabled") for switch in switches)

    def _configs(self, spec: Spec, cls: type[HookConfig]) -> dict[str, HookConfig]:
        try:
            flat = read_fields(cls, {k: v for k, v in self._flat.items() if self._suite.row_keys[k] == spec.name})
        except Refusal as error:
            raise ConfigError(f"In {_ROW}: {error}") from None
        prefix = f"hooks.{spec.name}."
        common = read_fields(cls, self._tables[ROOT].get(spec.name, {}), prefix) | flat
        configs = {ROOT: build(cls, common, prefix)}
        for realm, tables in self._tables.items():
            if realm != ROOT and spec.name in tables:
                where = f"realms.{realm}.{prefix}"
                configs[realm] = config = build(cls, common | read_fields(cls, tables[spec.name], where), where)
                if spec.provides and config not in (
                    configs[ROOT],
                    msgspec.structs.replace(configs[ROOT], enabled=False),
                ):
                    raise Refusal(
                        f"{where.rstrip('.')}: this hook serves every realm at once, so here it takes only "
                        f"enabled = false. Put its settings under [hooks.{spec.name}]."
                    )
        return configs


def _table(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal(f"{key.rstrip('.')}: expected a table, [{key.rstrip('.')}], got {value!r:.40}.")
    return dict(value)


def _import(name: str, source: str | Path | ModuleType) -> ModuleType:
    if isinstance(source, ModuleType):
        return source
    if isinstance(source, str):
        importing[source] = name
        return importlib.import_module(source)
    spec = importlib.util.spec_from_file_location(f"dsh_hook_{name}", source)
    if spec is None or spec.loader is None:
        raise ImportError(f"{source} is not a Python file")
    importing[spec.name] = name
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _examine(name: str, module: ModuleType) -> tuple[Spec, type[HookConfig]]:
    apply = getattr(module, "apply", None)
    if not callable(apply) or inspect.iscoroutinefunction(apply) or not takes(apply, 2):
        raise TypeError("a hook module needs a plain `def apply(ctx, config)`")
    cls = getattr(module, "Config", HookConfig)
    if not (isinstance(cls, type) and issubclass(cls, HookConfig)):
        raise TypeError("`Config` must be a subclass of HookConfig")
    read_fields(cls, {})  # a field of a type that cannot be checked fails here
    names = {key: getattr(module, key, ()) for key in ("inject", "provides")}
    for key, value in names.items():
        if not isinstance(value, tuple | list) or not all(isinstance(each, str) for each in value):
            raise TypeError(f'`{key}` must be a tuple of service names, such as ("notes",)')
    each_realm = bool(getattr(module, "each_realm", False))
    return Spec(name, apply, "", tuple(names["inject"]), tuple(names["provides"]), each_realm), cls


def takes(function: Callable[..., object], count: int) -> bool:
    """Whether the function can be called with so many positional arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True
