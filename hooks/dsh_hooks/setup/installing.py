"""Installs and uninstalls the plugin. A file is replaced whole or not at all, and a second run is harmless."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dsh_base
from dsh_base import Refusal, file_lock, state_dir
from dsh_hooks.setup.bundle import BUNDLE_NAME, write_bundle
from dsh_hooks.setup.mounts import bundles_of, find_mount, named_rows
from dsh_hooks.setup.patchfile import chosen_profiles, edit, patch_path, profiles, read_patches
from dsh_hooks.setup.predecessors import rivals
from dsh_hooks.setup.rows import PLUGIN_FILE, inserted, is_main, is_ours, repointed, settings, with_row, without_row

PLUGIN = Path(dsh_base.__file__).absolute().parent.parent / PLUGIN_FILE
LOCK_SECONDS = 30


@dataclass
class SetupResult:
    """What `install` or `uninstall` did."""

    written: list[Path] = field(default_factory=list)
    """Empty if everything was already as asked."""
    warnings: list[str] = field(default_factory=list)


def install(home: Path, *, profile: str | None = None, config: Mapping[str, Any] | None = None) -> SetupResult:
    """Mount this copy of the plugin, run by this Python, on every profile or on one.

    `config` adds keys to the row. The interpreter's path is not resolved: in a virtual environment it is a link, and
    its target cannot import us.
    """
    path = patch_path(home, profile)
    change = SetupResult()
    python = {"python": sys.executable}
    wanted = json.loads(json.dumps(python | dict(config or {}), default=os.fspath))
    with home_lock(home):
        if edit(path, lambda text: with_row(text, PLUGIN, wanted)):
            change.written.append(path)
        # A `realmRollover` row in a profile's file must load the same copy as the main row, or it would not find it.
        for other in [] if profile else [patch_path(home, name) for name in profiles(home)]:
            with _as_warning(change):
                if edit(other, lambda text: repointed(text, PLUGIN, python)):
                    change.written.append(other)
                if any(map(is_main, inserted(read_patches(other) or []))):
                    change.warnings.append(_doubled(other, path))
    with _as_warning(change):
        mount = find_mount(home, profile)
        if mount and mount.path != path:
            change.warnings.append(_doubled(path, mount.path))
        if mount and (mount.row.get("disabled") is True or settings(mount.row).get("enabled") is False):
            change.warnings.append(f"The row is switched off in {mount.path}, and was left so.")
    change.warnings += _bundle_removals(home, profile, "The row now wins over the bundle. To keep just the row")
    change.warnings += map(" ".join, rivals(home, profile))
    return change


def install_bundle(home: Path, *, profile: str | None = None) -> SetupResult:
    """Write the bundle for `dsh plugin add`, which mounts this copy of the plugin. No patch file is changed."""
    change = SetupResult([write_bundle(home, PLUGIN, sys.executable)])
    with _as_warning(change):
        if (mount := find_mount(home, profile)) and not mount.is_bundled:
            change.warnings.append(f"The row in {mount.path} wins over the bundle. Run `dsh-hooks uninstall` first.")
    change.warnings += map(" ".join, rivals(home, profile))
    return change


def uninstall(home: Path, *, profile: str | None = None) -> SetupResult:
    """Take the row out of every patch file, or of one profile's. Notes and `config.toml` stay."""
    paths = [path for name in chosen_profiles(home, profile) if (path := patch_path(home, name)).exists()]
    change = SetupResult()
    with home_lock(home) if paths else contextlib.nullcontext():
        for path in paths:
            with contextlib.nullcontext() if path == patch_path(home, profile) else _as_warning(change):
                _take_out(path, change)
    with _as_warning(change):
        if profile and (mount := find_mount(home, profile)) and not mount.is_bundled:
            change.warnings.append(f"{mount.path} mounts it on every profile. Run uninstall without --profile.")
    change.warnings += _bundle_removals(home, profile, "The bundle still mounts it. To remove that")
    return change


def _bundle_removals(home: Path, profile: str | None, reason: str) -> Iterator[str]:
    """Yield the command that takes our bundle out of each profile that has it. Only DSH edits that list."""
    for name in chosen_profiles(home, profile):
        with contextlib.suppress(Refusal):  # `doctor` reports a package.json that cannot be read
            if BUNDLE_NAME in bundles_of(home, name):
                yield f"{reason}, run: dsh plugin --profile {name} remove {BUNDLE_NAME}"


def _take_out(path: Path, change: SetupResult) -> None:
    """Remove our row from one file, and warn of what went with it or stays behind."""
    patches = read_patches(path) or []
    if edit(path, without_row):
        change.written.append(path)
    for row in filter(is_main, inserted(patches)):
        if own := [f"{key}: {value}" for key, value in settings(row).items() if key != "python"]:
            change.warnings.append(f"Your settings in the row went with it: {'; '.join(own)}")
    if any(is_ours(row) for patch in read_patches(path) or [] for row in named_rows(patch)):
        change.warnings.append(f"{path} still has a row of yours that loads the plugin. Delete it before dsh-hooks.")


def _doubled(profile_file: Path, home_file: Path) -> str:
    fix = f"dsh-hooks uninstall --profile {profile_file.parent.name}"
    return f"The row in {home_file} wins over the one in {profile_file}. To keep just one, run: {fix}"


@contextlib.contextmanager
def _as_warning(change: SetupResult) -> Iterator[None]:
    """Turn a refusal into a warning, for a file that the user did not ask about."""
    try:
        yield
    except Refusal as error:
        change.warnings.append(f"Skipped {error}")


def home_lock(home: Path) -> contextlib.AbstractContextManager[object]:
    """Return the lock that is held while a home's patch files are edited."""
    return file_lock(state_dir(home) / "install.lock", LOCK_SECONDS)
