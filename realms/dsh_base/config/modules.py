"""Import hook modules, and notice when the files that a plan was read from have changed."""

import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

Stamp = tuple[int, ...] | None

importing: dict[str, str] = {}
"""Hook names by module name, filled in before the import so that a module which hangs in it can be named."""


class WatchedFiles:
    """The files that a plan is read from. A hook's file is run again only if it has changed."""

    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}
        self._modules: dict[tuple[str, str], tuple[Stamp, ModuleType]] = {}

    def watch(self, path: str | Path) -> Stamp:
        """Note the state of a file that is about to be read, and return it."""
        stamp = self._stamps[str(path)] = _stamp(str(path))
        return stamp

    def have_changed(self) -> bool:
        """Return whether a file has changed since it was read or last asked about. It costs one `stat` for each."""
        changed = [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]
        for path in changed:
            self.watch(path)
        return bool(changed)

    def module(self, hook: str, source: str | Path | ModuleType, *, editable: bool) -> ModuleType:
        """Return a hook's module, given its name or its file. The file of an `editable` one is watched."""
        if isinstance(source, ModuleType):
            return source
        name = source if isinstance(source, str) else f"dsh_hook_{hook}"
        importing[name] = hook
        spec = _find(name, source) if editable else None
        if not (spec and spec.origin and spec.origin.endswith(".py")):
            if isinstance(source, Path):
                raise ImportError(f"{source} is not a Python file")
            return importlib.import_module(name)
        stamp = self.watch(spec.origin)
        known = self._modules.get((name, spec.origin))
        if known and known[0] == stamp:
            return known[1]
        module = importlib.import_module(name) if isinstance(source, str) and not known else _run(spec, spec.origin)
        self._modules[name, spec.origin] = (stamp, module)
        return module


def _find(name: str, source: str | Path) -> ModuleSpec | None:
    if isinstance(source, Path):
        return importlib.util.spec_from_file_location(name, source)
    importlib.invalidate_caches()
    return sys.modules[name].__spec__ if name in sys.modules else importlib.util.find_spec(name)


def _run(spec: ModuleSpec, file: str) -> ModuleType:
    """Run a file as a new module. Python's bytecode cache is bypassed, as it misses two edits within one second."""
    code = compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    exec(code, vars(module))
    return module


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
