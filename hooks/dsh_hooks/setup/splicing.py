"""Edits YAML text in place. Dumping it again would respell the user's quotes, indentation and line ends."""

import json
import re
from collections.abc import Mapping
from typing import Any

from dsh_hooks.setup.parsing import GAP, YamlNode

_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def spell(value: Any) -> str:
    """Write a value on one line with every string quoted, so that no path can be read as syntax."""
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def spell_entry(key: str, value: Any) -> str:
    """Write one `key: value` of a mapping."""
    return f"{key if re.fullmatch(r'[A-Za-z]+', key) else spell(key)}: {spell(value)}"


def set_key(text: str, mapping: YamlNode, key: str, value: Any) -> str:
    """Give `key` this value. The text comes back unchanged if the mapping is only an alias."""
    if entry := mapping.entry(key):
        name, old = entry
        anchor = f"&{old.anchor} " if old.anchor else ""
        return f"{text[: name.end]}: {anchor}{spell(value)}{text[old.end :]}"
    if mapping.children:
        first = mapping.children[0].start
        gap = ", " if mapping.flow else _line_end(text) + " " * _column(text, first)
        return text[:first] + spell_entry(key, value) + gap + text[first:]
    if mapping.flow:
        return text[: mapping.end - 1] + spell_entry(key, value) + text[mapping.end - 1 :]
    return text


def append_item(text: str, root: YamlNode | None, lines: list[str], data: Mapping[str, Any]) -> str:
    """Add an item to the top-level list: as `lines`, or as `data` in a list that is written in brackets."""
    eol = _line_end(text)
    if root and root.flow and root.children:
        end = root.children[-1].end
        return f"{text[:end]}, {spell(data)}{text[end:]}"
    if root and root.flow:
        return _fill_empty_list(text, root, lines)
    indent = " " * _column(text, _dash(text, root, 0)) if root else ""
    block = eol.join(indent + line for line in lines)
    closing = re.compile(r"(?<![^\r\n])\.\.\.(?!\S)").search(text, root.end if root else 0)
    head, rest = (text[: closing.start()], text[closing.start() :]) if closing else (text, "")
    return head + block + eol + rest if head.endswith(("\n", "\r")) or not head else head + eol + block


def remove_item(text: str, items: YamlNode, index: int) -> str:
    """Undo `append_item`, or take an item out of any other list. A comment after the item stays."""
    item = items.children[index]
    if items.flow:
        if index and re.fullmatch(r"\s*,\s*", text[items.children[index - 1].end : item.start]):
            return text[: items.children[index - 1].end] + text[item.end :]
        comma = re.compile(f"({GAP}),").match(text, item.end)
        return text[: item.start] + (comma[1] + text[comma.end() :] if comma else text[item.end :])
    dash = _dash(text, items, index)
    if len(items.children) == 1:
        # Under a key, a dash may stand in the key's own column, but a bracket may not.
        nested = re.search(f":{GAP}\\Z", text[:dash]) and not re.fullmatch(f"{GAP}(?:---)?{GAP}", text[:dash])
        return text[:dash] + ("  []" if nested else "[]") + text[item.end :]
    before, after = text[: dash - _column(text, dash)], text[item.end :].lstrip(" \t")
    if after.startswith("#"):
        return text[:dash] + after
    if after:
        return before + re.sub(r"\A(?:\r\n?|\n)", "", after)
    return before.removesuffix("\n").removesuffix("\r")


def _fill_empty_list(text: str, root: YamlNode, lines: list[str]) -> str:
    """Put `lines` in the place of `[]`, after any comments that stood between the brackets."""
    eol = _line_end(text)
    head, column = text[: root.start], _column(text, root.start)
    if head[len(head) - column :].strip():  # as in `--- []`
        head, column = head + eol, 0
    comments = re.findall(r"#[^\r\n]*", text[root.start : root.end])
    return head + (eol + " " * column).join(comments + lines) + text[root.end :]


def _dash(text: str, items: YamlNode, index: int) -> int:
    """Find the dash of an item in a block list: the first one after the item before, comments aside."""
    start = items.children[index - 1].end if index else items.start
    if not index and text[start - 1 : start] == "-" and text[start].isspace():
        return start - 1  # ruamel starts a list that is not indented under its key after the dash
    found = re.compile(rf"(?:{GAP}[&!]\S*)*{GAP}-").match(text, start)
    return found.end() - 1 if found else start


def _column(text: str, index: int) -> int:
    return index - max(text.rfind("\n", 0, index), text.rfind("\r", 0, index)) - 1


def _line_end(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"
