"""Point out settings that are valid, but cannot do what their author meant."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dsh_base import ROOT, Plan, Refusal, show_size
from dsh_hooks.setup.mounts import named_rows
from dsh_hooks.setup.patchfile import chosen_profiles, patch_path, read_patches
from dsh_hooks.setup.rows import settings
from dsh_hooks.window import WindowConfig

_SHIPPED_PRESETS = ("standard", "ptc", "minimal", "cordis")


class Advice(NamedTuple):
    """A setting that has no effect, and what to do about it."""

    problem: str
    fix: str


def ineffective_settings(plan: Plan, profile: str | None = None) -> Iterator[Advice]:
    """Yield advice on window presets that the picker will never offer, and on realms that no session will be in."""
    window = plan.specs["window"].configs[ROOT] if "window" in plan.specs else None
    if isinstance(window, WindowConfig) and (small := [size for size in window.presets if not window.allows(size)]):
        least = show_size(window.minimum_window)
        sizes = ", ".join(map(show_size, small))
        problem = f"The picker will not offer {sizes}: presets below minimumWindow ({least}) are left out."
        yield Advice(problem, "Under [hooks.window], lower minimumWindow or change presets.")
    presets = _preset_names(plan.home, profile) if plan.settings.realms else []
    for realm in plan.settings.realms:
        if realm.strip().lower() not in map(str.lower, presets):
            problem = f"[realms.{realm}] applies to no session, unless a bundle brings a preset of that name."
            yield Advice(problem, f"Name one of the presets: {', '.join(presets)}.")


def _preset_names(home: Path, profile: str | None) -> list[str]:
    """List DSH's own agent presets, and the presets and isolate groups that the home's patch files define."""
    names = list(_SHIPPED_PRESETS)
    for name in dict.fromkeys([None, *chosen_profiles(home, profile)]):
        with contextlib.suppress(Refusal):  # `doctor` reports a patch file that cannot be read
            for patch in read_patches(patch_path(home, name)) or []:
                for row in named_rows(patch):
                    if str(row["name"]).endswith("dsh-agent-preset"):
                        names.append(str(settings(row).get("id")))
                    elif settings(row).get("realmRollover") is True:
                        names.append(str(row.get("id")))
    return list(dict.fromkeys(names))
