"""The settings of a home as DSH would load them, for a command that runs outside it."""

import re
from pathlib import Path
from typing import Any

import msgspec

from dsh_base import Plan, Refusal, load_plan
from dsh_hooks.config import NotesConfig, or_default
from dsh_hooks.notebook import Notebook
from dsh_hooks.setup import row_config
from dsh_hooks.suite import SUITE


def flat_keys(home: Path, profile: str | None = None) -> dict[str, Any]:
    """Return the settings on the plugin's row, without the keys that only the JavaScript reads."""
    return {key: value for key, value in row_config(home, profile).items() if key not in ("python", "realmRollover")}


def current_plan(home: Path, profile: str | None = None) -> Plan:
    """Load `config.toml` and the row's flat keys. The plan has each hook's settings even while the plugin is off."""
    row = flat_keys(home, profile)
    plan = load_plan(home, SUITE, row=row)
    if plan.settings.enabled:
        return plan
    switched_on = load_plan(
        home, SUITE, row={k: v for k, v in row.items() if k.lower() != "enabled"} | {"enabled": True}
    )
    return Plan(home, msgspec.structs.replace(switched_on.settings, enabled=False), switched_on.specs)


def notebook_of(plan: Plan) -> Notebook:
    """Return the notebook in the folder that the settings name. Raises `Refusal` if only DSH can tell which that is."""
    computed: list[str] = []
    row_config(plan.home, warn=computed.append)
    if any(re.search(r"value of (config;|.*\bnotes_?dir\b)", each, re.IGNORECASE) for each in computed):
        raise Refusal("The plugin's row sets notesDir by !!js, which only DSH can evaluate. Write the path out.")
    return Notebook(or_default(plan.config_of("notes"), NotesConfig).folder(plan.home), plan.home)
