"""Import the hook modules that a config names, and check each with its settings before anything runs."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

import msgspec

from dsh_base.config import texts
from dsh_base.config.modules import WatchedFiles
from dsh_base.config.own_hooks import suspected_guards
from dsh_base.config.settings import HookConfig, Settings, config_path
from dsh_base.config.tables import ConfigFile, Suite, Table, key_of
from dsh_base.config.values import read_fields
from dsh_base.errors import ConfigError
from dsh_base.events import ROOT
from dsh_base.i18n import phrase_of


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
    source: str = ""
    """The file or module of one of the user's own hooks. It is empty for a built-in one."""
    may_guard: bool = False
    """Whether it counts as a guard while it is not loaded, unless it is known to hear no tool calls."""
    names_tool_events: bool = False
    """Whether its file, which cannot be loaded, has a word of tool calls. What it heard before then proves nothing."""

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
    problem: str = ""
    """Why the config as a whole cannot be used. There are then no specs."""
    suspected_guards: tuple[str, ...] = ()
    """The hooks that such a config seems to have as guards, so that no tool call may run until it is mended."""
    loader: "Loader | None" = None
    """What made the plan. A runtime asks it for a new one after an edit."""

    def config_of(self, hook: str) -> HookConfig:
        """Return a hook's settings in the root realm. Raises `ConfigError` if its table is wrong."""
        if problem := self.specs[hook].problem:
            raise ConfigError(problem)
        return self.specs[hook].configs[ROOT]


class Loader:
    """Reads the plan of a home, and can read it again after an edit.

    `config` stands in for the home's `config.toml`, and the flat keys of `row` win over it. A hook that is in `skip`
    is not imported, and gets the reason given there as its problem.
    """

    def __init__(
        self,
        home: Path,
        suite: Suite,
        *,
        config: Table | None = None,
        row: Table | None = None,
        skip: Mapping[str, str] | None = None,
    ) -> None:
        self.sources = WatchedFiles()
        self._home = home
        self._suite = suite
        self._config = config
        self._row = row
        self._skip = skip or {}

    def load(self) -> Plan:
        """Return the plan. A fault in the config as a whole raises `ConfigError`; any other is one hook's problem."""
        if self._config is None:
            self.sources.watch(config_path(self._home))
        file = ConfigFile(self._home, self._suite, config=self._config, row=self._row)
        specs = {name: self._spec(name, file) for name in file.names} if file.settings.enabled else {}
        return Plan(self._home, file.settings, specs, loader=self)

    def load_or_fault(self) -> Plan:
        """Return the plan, or one with no hooks and a `problem` if the config cannot be read."""
        try:
            return self.load()
        except (ConfigError, OSError) as error:
            guards = suspected_guards(self._home, self._suite.hooks)
            return Plan(self._home, Settings(), {}, phrase_of(error), guards, self)

    def _spec(self, name: str, file: ConfigFile) -> Spec:
        spec = Spec(name, {realm: file.switches_of(name, realm) for realm in file.realms_of(name)})
        spec.may_guard = file.may_guard(name)
        built_in = name in self._suite.hooks
        is_on = any(each.enabled for each in spec.configs.values())
        try:
            source = file.source_of(name)
        except ConfigError as error:
            # A misspelt name must be reported even with `enabled = false`, since the hook that was meant is still on.
            configs = spec.configs if is_on else {ROOT: HookConfig(required=False)}
            return Spec(name, configs, {ROOT: phrase_of(error)}, may_guard=spec.may_guard)
        spec.source = "" if built_in else str(source)
        if name in self._skip:
            spec.problems[ROOT] = self._skip[name]
        elif built_in or is_on:  # somebody else's module is not even imported while it is off
            try:
                with contextlib.redirect_stdout(sys.stderr):  # a command's own output may be JSON
                    cls = _examine(spec, self.sources.module(name, source, editable=not built_in))
                self._configure(spec, cls, file)
            except (Exception, SystemExit) as error:
                spec.problems[ROOT] = f"{type(error).__name__}: {error}"
        spec.names_tool_events = bool(spec.problems) and isinstance(source, Path) and _names_tool_events(source)
        return spec

    def _configure(self, spec: Spec, cls: type[HookConfig], file: ConfigFile) -> None:
        """Read a hook's table for each realm into its spec, or note what is wrong with it."""
        for realm in spec.configs:
            try:
                config = file.config_of(spec.name, cls, realm)
                root = spec.configs[ROOT]
                if realm and spec.provides and config not in (root, msgspec.structs.replace(root, enabled=False)):
                    cause = texts.SHARED_HOOK.fill(key=key_of(realm, spec.name).rstrip("."), hook=spec.name)
                    raise ConfigError(texts.IN_FILE.fill(path=config_path(self._home), cause=cause))
                spec.configs[realm] = config
            except ConfigError as error:
                spec.problems[realm] = phrase_of(error)


def load_plan(home: Path, suite: Suite, *, config: Table | None = None, row: Table | None = None) -> Plan:
    """Read a home's config and import its hooks, as `Loader.load` does."""
    return Loader(home, suite, config=config, row=row).load()


def _names_tool_events(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        code = path.read_bytes()
        return b"BeforeTool" in code or b"AfterTool" in code
    return False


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
