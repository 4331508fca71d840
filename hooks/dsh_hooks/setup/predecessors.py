"""Finds the older context plugins that DSH would load beside ours."""

import re
from pathlib import Path
from typing import NamedTuple

from dsh_base import Refusal
from dsh_hooks.setup.mounts import bundle_patches, bundles_of, named_rows, targets, user_patches
from dsh_hooks.setup.patchfile import chosen_profiles, manifest_path
from dsh_hooks.setup.rows import Row, is_ours

BUDGET_PLUGIN = "dsh-context-budget"
_CLASHES = {
    BUDGET_PLUGIN: "the model would get two sets of context tools and two budget lines",
    "dsh-window": "both would change the window of each request",
    "dsh-context-window-picker": "both would change the window of each request",
}
_MIGRATE = "Run: dsh-hooks migrate"


class OldRow(NamedTuple):
    """A row of an older plugin that is switched on."""

    plugin: str
    row: Row
    """With later patches applied."""
    path: Path
    """The patch file that has the row, or the profile's `package.json` if a bundle brings it."""
    bundle: str | None = None


class Rival(NamedTuple):
    """What is wrong with an older plugin beside ours, and what to do about it."""

    problem: str
    fix: str


def predecessor_of(row: Row) -> str | None:
    """Name the older plugin that a row loads, if it loads one."""
    words = {str(row.get("id")), *re.split(r"[/\\]|\.[cm]?[jt]s$", str(row["name"]))}
    return None if is_ours(row) else min(words & _CLASHES.keys(), default=None)


def old_rows(home: Path, profile: str | None) -> list[OldRow]:
    """List the rows of older plugins that one profile loads, or with None those of the home's own patch file."""
    found: list[OldRow] = []
    for bundle in bundles_of(home, profile):
        if profile and (plugin := predecessor_of({"name": bundle})):
            rows = [row for _, patch in bundle_patches(home, profile, bundle) for row in named_rows(patch)]
            assumed = [{"id": plugin, "name": bundle}]  # for a bundle whose files are not in the profile's folder
            found += [OldRow(plugin, row, manifest_path(home, profile), bundle) for row in rows or assumed]
    for path, patch in user_patches(home, profile):
        found = [old._replace(row=old.row | patch) if targets(patch, old.row) else old for old in found]
        found += [OldRow(plugin, row, path) for row in named_rows(patch) if (plugin := predecessor_of(row))]
    return [old for old in found if old.row.get("disabled") is not True]


def rivals(home: Path, profile: str | None = None) -> list[Rival]:
    """Describe the older plugins that DSH would load on `profile`, or on any."""
    found: list[Rival] = []
    for name in chosen_profiles(home, profile):
        try:
            found += map(_describe, old_rows(home, name))
        except Refusal as error:
            found.append(Rival(f"Could not look for other context plugins in {error}", "Mend that file."))
    return list(dict.fromkeys(found))


def _describe(old: OldRow) -> Rival:
    where = f"as the bundle {old.bundle} in {old.path}" if old.bundle else f"in {old.path}"
    return Rival(f"{old.plugin} is also mounted, {where}: {_CLASHES[old.plugin]}.", _MIGRATE)
