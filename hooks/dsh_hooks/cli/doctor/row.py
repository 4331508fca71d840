"""Checks our row in DSH's patch files: that it is there and alone, and that its Python starts."""

import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from dsh_base import Refusal, find_home
from dsh_hooks import __version__
from dsh_hooks.cli.doctor.findings import Finding, failed, ok, output_of, warning
from dsh_hooks.setup.mounts import Mount, find_mount
from dsh_hooks.setup.parsing import Js
from dsh_hooks.setup.patchfile import chosen_profiles, patch_path, read_patches
from dsh_hooks.setup.predecessors import rivals
from dsh_hooks.setup.rows import settings

_START = """
import importlib, dsh_hooks.child, dsh_hooks.history.search, dsh_hooks.setup.installing
for module in dsh_hooks.child.SUITE.hooks.values():
    importlib.import_module(module)
print(dsh_hooks.__version__, dsh_hooks.setup.installing.PLUGIN, sep="\\n")
"""


def check_rows(home: Path, profile: str | None, working: list[Mount]) -> Iterator[Finding]:
    """Check each different row that a profile would get, and add those that pass to `working`."""
    names = chosen_profiles(home, profile)
    for path in dict.fromkeys(patch_path(home, name) for name in (None, *names)):
        if read_patches(path) is None:
            yield failed("row", f"{path} is empty or holds only comments, so DSH will not start.", "Add a line: []")
    mounts = {str(mount): mount for name in names if (mount := find_mount(home, name))}.values()
    if not mounts:
        yield failed("row", f"The plugin is not installed in {home}.", _reinstall(home, patch_path(home, profile)))
    for mount in mounts:
        findings = list(_check_row(home, mount))
        if all(finding.status != "failed" for finding in findings):
            working.append(mount)
        yield from findings


def check_rivals(home: Path, profile: str | None) -> Iterator[Finding]:
    """Check that no older context plugin is mounted."""
    findings = [failed("predecessors", rival.problem, rival.fix) for rival in rivals(home, profile)]
    yield from findings or [ok("predecessors", "None is mounted.")]


def plugin_of(mount: Mount) -> Path:
    """Return the file that a row loads."""
    name = str(mount.row.get("name"))
    return Path(url2pathname(urlparse(name).path)) if name.startswith("file:") else mount.path.parent / name


def python_of(mount: Mount) -> str:
    """Return the Python that a row starts."""
    return str(settings(mount.row).get("python") or ("python" if sys.platform == "win32" else "python3"))


def _check_row(home: Path, mount: Mount) -> Iterator[Finding]:
    plugin = plugin_of(mount)
    python = python_of(mount)
    reinstall = _reinstall(home, patch_path(home)) + " --bundle" if mount.is_bundled else _reinstall(home, mount.path)
    if mount.row.get("disabled") is True:
        yield failed("row", f"The row from {mount.path} is switched off.", "Delete `disabled: true` for id dsh-hooks.")
    elif not plugin.is_file():
        yield failed("row", f"The row in {mount.path} loads {plugin}, which is not there.", reinstall)
    else:
        yield ok("row", f"In {mount.path}")
    if isinstance(settings(mount.row).get("python"), Js):
        yield failed("python", "The row's `python` is a !!js value, which only DSH can evaluate.", reinstall)
        return
    try:
        # With -P, as the plugin starts it: a module in the working folder must not stand in for a missing one.
        version, _, its_plugin = output_of([python, "-P", "-X", "utf8", "-c", _START]).partition("\n")
    except Refusal as error:
        yield failed("python", f"The row's Python does not load dsh-hooks. {error}", reinstall)
        return
    if plugin.is_file() and Path(its_plugin).resolve() != plugin.resolve():
        yield failed("python", f"{python} and {plugin} belong to different copies of dsh-hooks.", reinstall)
    elif version != __version__:
        yield warning("python", f"DSH runs dsh-hooks {version} from {python}; this is {__version__}.", reinstall)
    else:
        yield ok("python", f"{python} loads dsh-hooks {version}.")


def _reinstall(home: Path, patch_file: Path) -> str:
    """Spell the command that writes the row in this file anew."""
    where = "" if home == find_home() else f' --home "{home}"'
    profile = "" if patch_file == patch_path(home) else f" --profile {patch_file.parent.name}"
    return f"Run: dsh-hooks install{where}{profile}"
