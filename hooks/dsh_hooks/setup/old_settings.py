"""Turns the settings of the older plugins' rows into those of ours."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dsh_base import Refusal, changed_values, configured_path, load_plan
from dsh_hooks.config import MAX_HITS
from dsh_hooks.setup.configured import current_plan, flat_keys
from dsh_hooks.setup.mounts import is_computed
from dsh_hooks.setup.predecessors import OldRow
from dsh_hooks.setup.rows import Row, settings
from dsh_hooks.setup.splicing import spell
from dsh_hooks.suite import SUITE


def carry_over(home: Path, rows: Iterable[OldRow], remarks: list[str]) -> Row:
    """Return the keys for our row. Each setting that does not carry over as it was adds a sentence to `remarks`.

    A setting that the user has already made in dsh-hooks stays, and so does the first of two that differ.
    """
    plan = current_plan(home)
    config = flat_keys(home)
    ours = {key: changed_values(plan.config_of(hook)).get(key) for key, hook in SUITE.row_keys.items()}
    for old in rows:
        if is_computed(old.row.get("config")) and not settings(old.row):
            remarks.append(f"The config of {old.plugin} is left behind: only DSH can evaluate a !!js value.")
        for key, value in settings(old.row).items():
            subject = f"{key} of {old.plugin}"
            if key == "enabled":
                if value is not True:
                    remarks.append(f"{old.plugin} may have been turned off by `enabled`. All of dsh-hooks is on.")
                continue
            if key == "maxSearchHits" and str(value).strip().isdecimal() and float(value) > MAX_HITS:
                remarks.append(f"{subject} goes from {value} to {MAX_HITS}, the most hits that one reply holds.")
                value = MAX_HITS
            if key == "notesDir" and isinstance(value, str) and not is_computed(value):
                value = _where_notes_lie(home, value)
            if cause := _why_refused(home, key, value):
                remarks.append(f"{subject} is left behind: {cause}")
                continue
            if ours[key] is None:
                ours[key] = config[key] = value
            elif ours[key] != value:
                remarks.append(f"{subject} is {spell(value)}, but stays {spell(ours[key])}, as it is set elsewhere.")
            if key == "notesDir" and not Path(str(value)).is_absolute():
                remarks.append(
                    f"{subject} now means {configured_path(home, str(value))}. Check that your notes are there."
                )
    return config


def _where_notes_lie(home: Path, given: str) -> str:
    """Spell out a relative `notesDir` if its notes lie under the present folder or the home, and not under ours."""
    folders = (configured_path(home, given), Path.cwd() / given, home / given)
    found = next((folder for folder in folders if given.strip() and any(folder.glob("*.jsonl"))), folders[0])
    return given if found == folders[0] else str(found)


def _why_refused(home: Path, key: str, value: Any) -> str:
    """Say why our row would not take a setting, or nothing if it would."""
    if key not in SUITE.row_keys:
        return "dsh-hooks has no such setting."
    if is_computed(value):
        return "only DSH can evaluate a !!js value. Set it in config.toml."
    try:
        return load_plan(home, SUITE, config={}, row={key: value}).specs[SUITE.row_keys[key]].problem
    except Refusal as error:
        return str(error)
