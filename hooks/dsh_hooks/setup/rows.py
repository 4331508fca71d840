"""Finds, adds, changes and removes rows in the text of one patch file."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from dsh_base import Refusal
from dsh_hooks.setup.parsing import YamlNode, parse
from dsh_hooks.setup.splicing import append_item, remove_item, set_key, spell_entry

ROW_ID = "dsh-hooks"
PLUGIN_FILE = "dsh_realms/hosts/dsh/plugin/index.mjs"

_UNSAFE = "a row cannot be edited safely, perhaps because of an alias; edit or delete it by hand"

Row = dict[str, Any]
_Edit = tuple[YamlNode, str, Any]
"""A mapping, one of its keys, and the value to give it."""


def settings(row: Row) -> Row:
    """Return a row's config, or an empty one if it is not a mapping."""
    config = row.get("config")
    return config if isinstance(config, dict) else {}


def is_ours(row: Row) -> bool:
    """Whether the row loads this plugin, from wherever it was installed."""
    return str(row.get("name")).replace("\\", "/").endswith(PLUGIN_FILE)


def is_main(row: Row) -> bool:
    """Whether this is the row that starts Python, and not one that only offers a group's engine."""
    return (row.get("id") == ROW_ID or is_ours(row)) and settings(row).get("realmRollover") is not True


def inserted(patches: list[Row]) -> Iterator[Row]:
    """Yield each row that these patches insert, those in groups included."""
    for row in (row for patch in patches for row in patch.get("insert") or [] if isinstance(row, dict)):
        yield row
        if row.get("group") and isinstance(row.get("config"), list):
            yield from inserted([{"insert": row["config"]}])


def with_row(text: str, plugin: Path, config: Mapping[str, Any]) -> str:
    """Return the text with our row in it and these keys in its config. The user's other keys there stay."""
    root = parse(text)
    before = root.data if root else []
    if not any(map(is_main, inserted(before))):
        row = {"id": ROW_ID, "name": str(plugin), "config": dict(config)}
        lines = ["- insert:", f"    - id: {ROW_ID}", f"      {spell_entry('name', row['name'])}", "      config:"]
        lines += [f"        {spell_entry(key, value)}" for key, value in config.items()]
        text = append_item(text, root, lines, {"insert": [row]})
        _expect(text, [*before, {"insert": [row]}])
    return repointed(text, plugin, config)


def repointed(text: str, plugin: Path, config: Mapping[str, Any]) -> str:
    """Return the text with all our rows loading `plugin`, and with `config` set for the main row."""
    return _with_edits(text, lambda root: _repairs(root, plugin, config))


def with_values(text: str, changes: Callable[[Row], Row]) -> str:
    """Return the text with the keys that `changes` gives for each mapping in it set to their values."""

    def edits(root: YamlNode) -> Iterator[_Edit]:
        for node in root.walk():
            for key, value in changes(node.data).items() if isinstance(node.data, dict) else ():
                if node.data.get(key) != value:
                    yield node, key, value

    return _with_edits(text, edits)


def with_switch(text: str, row_id: str) -> str:
    """Return the text with a patch that switches off a row from an earlier layer, such as a bundle's."""
    root = parse(text)
    before = root.data if root else []
    if any(patch.get("id") == row_id and patch.get("disabled") is True for patch in before):
        return text
    patch = {"id": row_id, "disabled": True}
    text = append_item(text, root, [f"- {spell_entry('id', row_id)}", "  disabled: true"], patch)
    _expect(text, [*before, patch])
    return text


def without_row(text: str) -> str:
    """Return the text without the main row, and without an `insert` that held nothing else."""
    while (root := parse(text)) and (place := next(_main_places(root), None)):
        items, index = place
        text = remove_item(text, items, index)
        del items.data[index]
        _expect(text, root.data)
    return text


def _with_edits(text: str, find: Callable[[YamlNode], Iterator[_Edit]]) -> str:
    """Make the edits that `find` yields for a parsed text, until it yields none."""
    wanted = parse(text)
    if not wanted or not (edits := list(find(wanted))):
        return text
    for mapping, key, value in edits:
        mapping.data[key] = value
    for _ in edits:  # each edit moves what follows it, and one to an anchor also mends its aliases
        if edit := next(find(_reread(text)), None):
            text = set_key(text, *edit)
    _expect(text, wanted.data)
    return text


def _main_places(root: YamlNode) -> Iterator[tuple[YamlNode, int]]:
    """Yield the list and the index of each item whose removal takes a main row out."""
    mains = [id(row) for row in inserted(root.data) if is_main(row)]
    for index, patch in enumerate(root.data):
        if len(rows := patch.get("insert") or []) == 1 and id(rows[0]) in mains:
            yield root, index
    for node in root.walk():
        if isinstance(node.data, list):
            yield from ((node, index) for index, item in enumerate(node.children) if id(item.data) in mains)


def _repairs(root: YamlNode, plugin: Path, config: Mapping[str, Any]) -> Iterator[_Edit]:
    """Yield each edit that `repointed` still has to make."""
    mains = [id(row) for row in inserted(root.data) if is_main(row)]
    # A later patch replaces the row's whole config, so one that lacks `python` would leave the plugin without it.
    overrides = [id(patch) for patch in root.data if patch.get("id") == ROW_ID and "config" in patch]
    for node in root.walk():
        row = node.data
        if not isinstance(row, dict):
            continue
        if id(row) in mains or is_ours(row):
            name = plugin.as_uri() if str(row.get("name")).startswith("file:") else str(plugin)
            if row.get("name") != name:
                yield node, "name", name
        if id(row) in mains + overrides:
            entry = node.entry("config")
            for key, value in config.items():
                if key in settings(row) and row["config"][key] == value:
                    continue
                if entry and isinstance(row["config"], dict):
                    yield entry[1], key, value
                elif row.get("config") is None:
                    yield node, "config", dict(config)
                else:
                    raise Refusal(f"the config of the row {ROW_ID} is not a mapping; make it one, or delete the row")


def _reread(text: str) -> YamlNode:
    with contextlib.suppress(Refusal):
        if root := parse(text):
            return root
    raise Refusal(_UNSAFE)


def _expect(text: str, wanted: list[Row]) -> None:
    """Refuse an edit that does not read back as meant, since a wrong one could stop DSH from booting."""
    if _reread(text).data != wanted:
        raise Refusal(_UNSAFE)
