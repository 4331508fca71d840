"""Works out what DSH mounts once it has applied a home's patch files: our row, and any older plugin beside it."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from dsh_hooks.setup.parsing import Js
from dsh_hooks.setup.patchfile import chosen_profiles, patch_path, read_patches
from dsh_hooks.setup.rows import Row, inserted, is_main, is_ours, settings
from dsh_realms import Refusal

PREDECESSORS = {
    "dsh-context-budget": "the model would get two sets of context tools and two budget lines",
    "dsh-window": "both would change the window of each request",
    "dsh-context-window-picker": "both would change the window of each request",
}


class Mount(NamedTuple):
    """Our row, and where it comes from."""

    path: Path
    """The file that inserts the row."""
    row: Row
    """With later patches applied."""


class Rival(NamedTuple):
    """An older context plugin that DSH would load beside ours."""

    problem: str
    fix: str


def find_mount(home: Path, profile: str | None = None) -> Mount | None:
    """Find our row as `profile` gets it. With no profile, find the home's row, or else the first profile's."""
    for name in chosen_profiles(home, profile):
        mount = None
        for path, patch in _layers(home, name):
            for row in filter(is_main, inserted([patch])):
                mount = Mount(path, row)
            if mount and _targets(patch, mount.row):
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
    computed = [key for key, value in config.items() if any(isinstance(each, Js) for each in _values(value))]
    if warn and (computed or isinstance(mount.row.get("config"), Js)):
        warn(f"{mount.path}: only DSH can evaluate the !!js value of {', '.join(computed) or 'config'}; ignored here.")
    return {key: value for key, value in config.items() if key not in computed}


def rivals(home: Path, profile: str | None = None) -> list[Rival]:
    """List the older context plugins that DSH would load on `profile`, or on any."""
    found: list[Rival] = []
    for name in chosen_profiles(home, profile):
        try:
            found += _rivals(home, name)
        except Refusal as error:
            found.append(Rival(f"Could not look for other context plugins in {error}", "Mend that file."))
    return list(dict.fromkeys(found))


def named_rows(patch: Row) -> Iterator[Row]:
    """Yield each row that a patch brings, at any depth, those in a preset's `plugins` included."""
    return (each for each in _values(list(patch.values())) if isinstance(each, dict) and "name" in each)


def _rivals(home: Path, profile: str | None) -> Iterator[Rival]:
    found: list[tuple[Row, str, str]] = []
    if profile:
        manifest = patch_path(home, profile).with_name("package.json")
        for bundle in _bundles(manifest):
            fix = f"Run: dsh plugin --profile {profile} remove {bundle}"
            found.append(({"id": bundle.rpartition("/")[2], "name": bundle}, f"as a bundle in {manifest}", fix))
    for path, patch in _layers(home, profile):
        found = [(row | patch if _targets(patch, row) else row, where, fix) for row, where, fix in found]
        found += [(row, f"in {path}", "Delete its row, or add `disabled: true` to it.") for row in named_rows(patch)]
    for row, where, fix in found:
        words = {str(row.get("id")), *re.split(r"[/\\]|\.[cm]?[jt]s$", str(row["name"]))}
        if row.get("disabled") is not True and not is_ours(row):
            for name in sorted(words & PREDECESSORS.keys()):
                yield Rival(f"{name} is also mounted, {where}: {PREDECESSORS[name]}.", fix)


def _bundles(manifest: Path) -> list[str]:
    try:
        match json.loads(manifest.read_bytes()):
            case {"dsh": {"profile": {"bundles": list(bundles)}}}:
                return [str(each) for each in bundles]
    except FileNotFoundError:
        pass
    except (OSError, ValueError, RecursionError) as error:
        raise Refusal(f"{manifest}: {error}") from None
    return []


def _layers(home: Path, profile: str | None) -> Iterator[tuple[Path, Row]]:
    """Yield each patch with its file, in DSH's order: the profile's first, and the home's, which wins, last."""
    for path in ([patch_path(home, profile)] if profile else []) + [patch_path(home)]:
        yield from ((path, patch) for patch in read_patches(path) or [])


def _targets(patch: Row, row: Row) -> bool:
    """Whether the patch changes this row."""
    same_name = patch.get("name") in (None, row.get("name"))
    return not patch.get("insert") and "id" in patch and patch["id"] == row.get("id") and same_name


def _values(data: Any) -> Iterator[Any]:
    """Yield a value and all the values nested in it."""
    yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _values(each)
