"""Import the hook modules that a config names, and check each with its settings before anything runs."""

import contextlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

import msgspec

from dsh_realms.config import texts
from dsh_realms.config.settings import HookConfig, Settings, config_path
from dsh_realms.config.tables import ConfigFile, Suite, Table, key_of
from dsh_realms.config.values import read_fields
from dsh_realms.errors import ConfigError
from dsh_realms.events import ROOT
from dsh_realms.i18n import phrase_of


@dataclass
class Spec:
    """A hook module with its checked settings, or the reason why it cannot be loaded."""

    name: str
    configs: dict[str, HookConfig]
    """By realm: the root's, and one for each realm that overrides it."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why the hook cannot be loaded, by realm. The root's problem holds in every realm."""
    apply: Callable[..., object] | None = None
    inject: tuple[str, ...] = ()
    provides: tuple[str, ...] = ()
    each_realm: bool = False

    @property
    def problem(self) -> str:
        """Why the hook cannot be loaded in any realm, or nothing if it can."""
        return self.problems.get(ROOT, "")


@dataclass(frozen=True)
class Plan:
    """Everything that a runtime needs to know before it starts."""

    home: Path
    settings: Settings
    specs: dict[str, Spec]

    def config_of(self, hook: str) -> HookConfig:
        """Return a hook's settings in the root realm. Raises `ConfigError` if its table is wrong."""
        if problem := self.specs[hook].problem:
            raise ConfigError(problem)
        return self.specs[hook].configs[ROOT]


importing: dict[str, str] = {}
"""Hook names by module name, filled in before the import so that a module which hangs in it can be named."""


def load_plan(
    home: Path,
    suite: Suite,
    *,
    config: Table | None = None,
    row: Table | None = None,
    skip: Mapping[str, str] | None = None,
) -> Plan:
    """Read the home's `config.toml`, or `config` in its place, and import its hooks. The flat keys of `row` win.

    A fault in the file as a whole raises `ConfigError`. A hook whose table or module is wrong, or which is in `skip`
    with a reason, only gets a `problem`.
    """
    file = ConfigFile(home, suite, config=config, row=row)
    specs = {}
    for name in file.names if file.settings.enabled else ():
        spec = specs[name] = Spec(name, {realm: file.switches_of(name, realm) for realm in file.realms_of(name)})
        if skip and name in skip:
            spec.problems[ROOT] = skip[name]
        elif name in suite.hooks or any(each.enabled for each in spec.configs.values()):
            _load(spec, file, home)  # somebody else's module is not even imported unless it is on somewhere
    return Plan(home, file.settings, specs)


def _load(spec: Spec, file: ConfigFile, home: Path) -> None:
    """Fill in a spec from its module and its tables, and note whatever is wrong with them."""
    try:
        with contextlib.redirect_stdout(sys.stderr):  # a command's own output may be JSON
            cls = _examine(spec, _import(spec.name, file.source_of(spec.name)))
    except (Exception, SystemExit) as error:
        spec.problems[ROOT] = phrase_of(error) if type(error) is ConfigError else f"{type(error).__name__}: {error}"
        return
    for realm in spec.configs:
        try:
            config = file.config_of(spec.name, cls, realm)
            root = spec.configs[ROOT]
            if realm and spec.provides and config not in (root, msgspec.structs.replace(root, enabled=False)):
                cause = texts.SHARED_HOOK.fill(key=key_of(realm, spec.name).rstrip("."), hook=spec.name)
                raise ConfigError(texts.IN_FILE.fill(path=config_path(home), cause=cause))
            spec.configs[realm] = config
        except ConfigError as error:
            spec.problems[realm] = phrase_of(error)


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


def _examine(spec: Spec, module: ModuleType) -> type[HookConfig]:
    """Copy what a hook module declares into its spec, and return its `Config` class."""
    apply = getattr(module, "apply", None)
    if not callable(apply) or inspect.iscoroutinefunction(apply) or not takes(apply, 2):
        raise TypeError("a hook module needs a plain `def apply(ctx, config)`")
    cls = getattr(module, "Config", HookConfig)
    if not (isinstance(cls, type) and issubclass(cls, HookConfig)):
        raise TypeError("`Config` must be a subclass of HookConfig")
    read_fields(cls, {})  # a field of a type that cannot be checked fails here
    spec.apply = apply
    spec.inject = _service_names(module, "inject")
    spec.provides = _service_names(module, "provides")
    spec.each_realm = bool(getattr(module, "each_realm", False))
    return cls


def _service_names(module: ModuleType, key: str) -> tuple[str, ...]:
    names = getattr(module, key, ())
    if not isinstance(names, tuple | list) or not all(isinstance(each, str) for each in names):
        raise TypeError(f'`{key}` must be a tuple of service names, such as ("notes",)')
    return tuple(names)


def takes(function: Callable[..., object], count: int) -> bool:
    """Return whether the function can be called with so many positional arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True
