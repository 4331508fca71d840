"""Lets a feature's package stand for its hook module, without importing the bus before the hook is needed."""

from collections.abc import Callable
from importlib import import_module

_HOOK_NAMES = ("apply", "Config", "inject", "provides", "each_realm")


def hook_on_first_use(package: str, *services: str) -> Callable[[str], object]:
    """Return a module `__getattr__` that takes the hook's names, and `services`, from the package's `hook` module.

    `dsh-hooks search` uses the plain parts of several features, and importing the bus would double its start-up time.
    """

    def find(name: str) -> object:
        if name not in (*_HOOK_NAMES, *services):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.hook"), name)

    return find
