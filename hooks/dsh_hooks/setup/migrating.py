"""Plans and makes the move from the older plugins. Their rows are switched off and not deleted, so it can be undone."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from dsh_base import (
    ROOT,
    ConfigFile,
    Refusal,
    changed_values,
    config_path,
    configured_path,
    load_plan,
    write_atomically,
)
from dsh_hooks.config import MAX_HITS
from dsh_hooks.setup.configured import current_plan, flat_keys
from dsh_hooks.setup.installing import PLUGIN, home_lock
from dsh_hooks.setup.mounts import find_mount, is_computed
from dsh_hooks.setup.patchfile import chosen_profiles, edit, patch_path, read_text
from dsh_hooks.setup.predecessors import BUDGET_PLUGIN, OldRow, old_rows, predecessor_of
from dsh_hooks.setup.rows import Row, repointed, settings, with_row, with_switch, with_values
from dsh_hooks.setup.splicing import spell
from dsh_hooks.suite import SUITE


@dataclass
class Migration:
    """What the move would do. Nothing is written before `carry_out`."""

    home: Path
    plugins: list[str]
    """The older plugins that are switched on. With none, there is nothing to do."""
    texts: dict[Path, tuple[str, str]] = field(default_factory=dict)
    """The text of each file that changes, before and after, in the order of writing."""
    remarks: list[str] = field(default_factory=list)
    """What does not carry over as it was, and what is left for the user to do."""

    def carry_out(self) -> None:
        """Write the files. Our row comes before any profile's file, so a move that is cut short can be run again."""
        with home_lock(self.home):
            for path, (before, after) in self.texts.items():
                if path == config_path(self.home):
                    write_atomically(path, after.encode())
                else:
                    edit(path, partial(_replace, before, after))


def plan_migration(home: Path, *, as_before: bool = False) -> Migration:
    """Work out the move for every profile. `as_before` adds a `config.toml` that behaves like the older plugins."""
    by_profile = {name: old_rows(home, name) for name in chosen_profiles(home, None)}
    found = [old for rows in by_profile.values() for old in rows]
    migration = Migration(home, sorted({old.plugin for old in found}))
    if not found:
        return migration
    if as_before:
        _add_profile(migration, BUDGET_PLUGIN if BUDGET_PLUGIN in migration.plugins else "dsh-window")
    python = {"python": sys.executable}
    # A profile's rows come first, since they have its own patches applied.
    config = carry_over(home, [old for old in reversed(found) if not _offers_engine(old.row)], migration.remarks)

    def home_file(text: str) -> str:
        return with_row(_retire(text, found), PLUGIN, python | config)

    def profile_file(rows: list[OldRow], text: str) -> str:
        text = _retire(text, rows)
        for old in rows:
            if old.bundle:
                text = with_switch(text, str(old.row.get("id")))
        return repointed(text, PLUGIN, python)

    for name, rows in by_profile.items():
        _add_edit(migration, patch_path(home, name), partial(profile_file, rows) if name else home_file)
    migration.remarks += _left_to_do(home, found)
    migration.remarks = list(dict.fromkeys(migration.remarks))
    return migration


def _offers_engine(row: Row) -> bool:
    return settings(row).get("realmRollover") is True


def _retire(text: str, found: list[OldRow]) -> str:
    """Switch off the older plugins' rows in one file. One that only offers its group's engine becomes ours."""
    ids = [old.row["id"] for old in found if "id" in old.row]

    def changes(row: Row) -> Row:
        if "name" in row and predecessor_of(row) and row.get("disabled") is not True:
            # Inside a preset DSH imports the name as it stands, and would take a drive's letter for a URL's scheme.
            name = PLUGIN.as_uri() if PLUGIN.drive else str(PLUGIN)
            return {"name": name} if _offers_engine(row) else {"disabled": True}
        return {"disabled": True} if "disabled" in row and "name" not in row and row.get("id") in ids else {}

    return with_values(text, changes)


def _add_edit(migration: Migration, path: Path, change: Callable[[str], str]) -> None:
    before = read_text(path)
    try:
        after = change(before)
    except Refusal as error:
        raise Refusal(f"{path}: {error}") from None
    if after != before:
        migration.texts[path] = (before, after)


def _replace(before: str, after: str, text: str) -> str:
    if text != before:
        raise Refusal("it has just been changed by another program; run migrate again")
    return after


def _add_profile(migration: Migration, name: str) -> None:
    """Plan a `config.toml` that is a copy of a ready profile. A wheel has those beside this file."""
    here = Path(__file__).parent
    source = (here / "profiles" if (here / "profiles").is_dir() else here.parents[2] / "config") / f"{name}.toml"
    path = config_path(migration.home)
    if not path.exists():
        migration.texts[path] = ("", source.read_text("utf-8"))
    elif path.read_bytes() != source.read_bytes():
        raise Refusal(f"{path} exists, and --as-before would replace it. Copy what you want into it from {source}")


def _left_to_do(home: Path, found: list[OldRow]) -> list[str]:
    remarks = [
        f"Once you are content, remove the old package: dsh plugin --profile {old.path.parent.name} remove {old.bundle}"
        for old in found
        if old.bundle
    ]
    if (mount := find_mount(home)) and mount.path != patch_path(home):
        remarks.append(f"The new row wins over the one in {mount.path}, and takes over its settings.")
    had_picker = any(old.plugin != BUDGET_PLUGIN for old in found)
    if had_picker and not ConfigFile(home, SUITE).switches_of("window", ROOT).enabled:
        remarks.append(f"{config_path(home)} switches [hooks.window] off. Switch it on, or you lose the picker.")
    return remarks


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
