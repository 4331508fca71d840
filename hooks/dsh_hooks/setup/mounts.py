"""Works out what DSH mounts once it has applied a home's patch files and its bundles."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from dsh_base import Refusal
from dsh_hooks.setup.bundle import BUNDLE_NAME
from dsh_hooks.setup.parsing import Js
from dsh_hooks.setup.patchfile import chosen_profiles, manifest_path, patch_path, read_patches
from dsh_hooks.setup.rows import Row, inserted, is_main, settings


class Mount(NamedTuple):
    """Our row, and where it comes from."""

    path: Path
    """The file that inserts the row."""
    row: Row
    """With later patches applied."""

    @property
    def is_bundled(self) -> bool:
        """Whether our bundle brings the row, and not a patch file of the user's."""
        return self.path.parent.name == BUNDLE_NAME


def find_mount(home: Path, profile: str | None = None) -> Mount | None:
    """Find our row as `profile` gets it. With no profile, find the home's row, or else the first profile's."""
    for name in chosen_profiles(home, profile):
        mount = None
        bundled = bundle_patches(home, name, BUNDLE_NAME) if name and BUNDLE_NAME in bundles_of(home, name) else []
        for path, patch in [*bundled, *user_patches(home, name)]:
            for row in filter(is_main, inserted([patch])):
                mount = Mount(path, row)
            if mount and targets(patch, mount.row):
                mount = Mount(mount.path, mount.row | patch)
        if mount:
            return mount
    return None


def row_config(home: Path, profile: str | None = None, *, warn: Callable[[str], None] | None = None) -> Row:
    """Return the config of our row, whose flat keys win over `config.toml`. It is empty if we are not installed.

    A `!!js` value is left out and reported to `warn`, since only DSH can evaluate it.
    """
    if not (mount := find_mount(home, profile)):
        return {}
    config = settings(mount.row)
    computed = [key for key, value in config.items() if is_computed(value)]
    if warn and (computed or isinstance(mount.row.get("config"), Js)):
        warn(f"{mount.path}: only DSH can evaluate the !!js value of {', '.join(computed) or 'config'}; ignored here.")
    return {key: value for key, value in config.items() if key not in computed}


def named_rows(patch: Row) -> Iterator[Row]:
    """Yield each row that a patch brings, at any depth, those in a preset's `plugins` included."""
    return (each for each in _values(list(patch.values())) if isinstance(each, dict) and "name" in each)


def is_computed(value: Any) -> bool:
    """Whether a value is, or holds, a `!!js` expression."""
    return any(isinstance(each, Js) for each in _values(value))


def bundles_of(home: Path, profile: str | None) -> list[str]:
    """List the names of the bundles that a profile has switched on."""
    match _read_manifest(manifest_path(home, profile)) if profile else None:
        case {"dsh": {"profile": {"bundles": list(bundles)}}}:
            return [str(each) for each in bundles]
    return []


def bundle_patches(home: Path, profile: str, bundle: str) -> list[tuple[Path, Row]]:
    """List each patch of a bundle that was added to a profile, with its file."""
    folder = manifest_path(home, profile).parent / "node_modules" / bundle
    match _read_manifest(folder / "package.json"):
        case {"dsh": {"bundle": {"patch": files}}}:
            paths = [folder / str(name) for name in (files if isinstance(files, list) else [files])]
            return [(path, patch) for path in paths for patch in read_patches(path) or []]
    return []


def user_patches(home: Path, profile: str | None) -> Iterator[tuple[Path, Row]]:
    """Yield each patch with its file, in DSH's order: the profile's first, and the home's, which wins, last."""
    for path in ([patch_path(home, profile)] if profile else []) + [patch_path(home)]:
        yield from ((path, patch) for patch in read_patches(path) or [])


def targets(patch: Row, row: Row) -> bool:
    """Whether the patch changes this row."""
    same_name = patch.get("name") in (None, row.get("name"))
    return not patch.get("insert") and "id" in patch and patch["id"] == row.get("id") and same_name


def _read_manifest(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError) as error:
        raise Refusal(f"{path}: {error}") from None


def _values(data: Any) -> Iterator[Any]:
    """Yield a value and all the values nested in it."""
    yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _values(each)
