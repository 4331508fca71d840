"""Reads a patch file as DSH does, and keeps each value's place so that an edit can leave every other byte alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from dsh_base import Refusal

MAX_DEPTH = 64
MAX_VALUES = 100_000
"""Counted with aliases expanded, since a few lines of them can stand for billions."""

GAP = r"(?:\s|#[^\r\n]*)*+"
"""What may stand between two tokens."""

_COLON = re.compile(GAP + ":")
_TAG = "tag:yaml.org,2002:"
_SPACING_TABS = re.compile(r"(?<![ \t])[ \t]++(?=#|\r|$)|(?<=[:,])[ \t]+", re.MULTILINE)
_ORDINARY_TO_DSH = re.compile("[\x7f-\x9f\u2028\u2029\udc80-\udcff]")


@dataclass(frozen=True)
class Js:
    """A `!!js` expression, which only DSH can evaluate."""

    source: str


@dataclass
class YamlNode:
    """A value and the span of text that spells it. An alias has the `data` of its target, and no children."""

    data: Any
    start: int
    end: int
    anchor: str | None = None
    flow: bool = False
    children: list["YamlNode"] = field(default_factory=list)
    """A list's items, or a mapping's keys and values in turn."""
    size: int = 1
    height: int = 0

    def entry(self, key: str) -> tuple["YamlNode", "YamlNode"] | None:
        """Return the nodes of a key and its value, if this is a mapping that has the key."""
        pairs = zip(self.children[::2], self.children[1::2], strict=True) if isinstance(self.data, dict) else ()
        return next((pair for pair in pairs if pair[0].data == key), None)

    def walk(self) -> Iterator["YamlNode"]:
        """Yield this node and all the nodes below it."""
        yield self
        for child in self.children:
            yield from child.walk()


def parse(text: str) -> YamlNode | None:
    """Read the list of patches, or None if there are only comments. What would stop DSH is a `Refusal`."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.reader import ReaderError

    yaml = YAML(typ="safe", pure=True)
    try:
        root = _Reader(yaml, _for_ruamel(text)).document()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise _at(text, mark.index, str(error.problem or error.context)) from None
    except ReaderError as error:
        raise _at(text, error.position, "a control character; is the file saved as UTF-8?") from None
    except (ValueError, OverflowError, AssertionError) as error:  # such as an escape past the last character
        raise Refusal(f"not valid YAML: {error}") from None
    if root is None or (root.data is None and root.start == root.end):
        return None
    if not isinstance(root.data, list):
        raise _at(text, root.start, "expected a list of patches, each starting with '- '")
    for patch in root.children:
        rows = (patch.data.get("insert") or []) if isinstance(patch.data, dict) else None
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise _at(text, patch.start, "expected a patch, such as '- id: ...' or '- insert:' with a list of rows")
    return root


def _for_ruamel(text: str) -> str:
    """Replace, one for one, the characters that DSH's parser passes over and ruamel trips on."""
    text = _SPACING_TABS.sub(lambda match: " " * len(match[0]), _ORDINARY_TO_DSH.sub("\ufffd", text))
    return text if text.endswith(("\n", "\r")) else text + "\n"


def _at(text: str, index: int, problem: str) -> Refusal:
    """Make the error for a place. It quotes the line with escapes, so that a pasted no-break space shows."""
    number = text.count("\n", 0, index) + 1
    line = text[text.rfind("\n", 0, index) + 1 :].partition("\n")[0]
    return Refusal(f"line {number}, {line[:40]!r}: {problem}")


class _Reader:
    """Builds nodes from ruamel's events. Its own nodes do not say where an alias stands, and have no limits."""

    def __init__(self, yaml: Any, text: str) -> None:
        self._yaml, self._text = yaml, text
        self._events = type(yaml)(typ="safe", pure=True).parse(text)  # apart, as DSH ignores a %YAML version
        self._anchors: dict[str, YamlNode] = {}

    def document(self) -> YamlNode | None:
        """Read the file's one document, if it has any."""
        root = None
        for event in self._events:
            if type(event).__name__ == "DocumentStartEvent":
                if root:
                    raise _at(self._text, event.start_mark.index, "a second document; DSH reads only one")
                root = self._node(next(self._events), 0)
        return root

    def _node(self, event: Any, depth: int) -> YamlNode:
        node = YamlNode(None, event.start_mark.index, event.end_mark.index)
        kind = type(event).__name__
        if kind == "AliasEvent":
            if (target := self._anchors.get(event.anchor)) is None:
                raise _at(self._text, node.start, f"the alias *{event.anchor} has no anchor before it")
            node.data, node.size, node.height = target.data, target.size, target.height
        elif kind == "ScalarEvent":
            node.data = self._scalar(event)
            node.end = node.start + len(self._text[node.start : node.end].rstrip(" \r\n"))
        elif depth < MAX_DEPTH:
            self._fill(node, event, depth)
        if max(depth + 1, depth + node.height) > MAX_DEPTH:
            raise _at(self._text, node.start, f"nested more than {MAX_DEPTH} levels deep")
        if kind != "AliasEvent" and event.anchor:
            node.anchor = event.anchor
            self._anchors[event.anchor] = node
        return node

    def _fill(self, node: YamlNode, opening: Any, depth: int) -> None:
        if opening.tag not in (None, _TAG + "seq", _TAG + "map"):
            raise _at(self._text, node.start, f"DSH knows no tag {opening.tag} for a list or a mapping")
        is_mapping = type(opening).__name__ == "MappingStartEvent"
        while not type(event := next(self._events)).__name__.endswith("EndEvent"):
            child = self._node(event, depth + 1)
            if child.start == child.end and is_mapping and len(node.children) % 2:
                key_end = node.children[-1].end  # ruamel places an empty value at whatever comes next
                colon = _COLON.match(self._text, key_end)
                child.start = child.end = colon.end() if colon else key_end
            node.children.append(child)
            node.size += child.size
            node.height = max(node.height, child.height + 1)
            if node.size > MAX_VALUES:
                raise _at(self._text, child.start, f"more than {MAX_VALUES:,} values, with aliases expanded")
        node.flow = bool(opening.flow_style)
        node.end = event.end_mark.index if node.flow else node.children[-1].end
        if not is_mapping:
            node.data = [child.data for child in node.children]
            return
        node.data = {}
        for key, value in zip(node.children[::2], node.children[1::2], strict=True):
            if str(key.data) in node.data:
                raise _at(self._text, key.start, f"the key {key.data!r} is there twice")
            node.data[str(key.data)] = value.data

    def _scalar(self, event: Any) -> Any:
        from ruamel.yaml.nodes import ScalarNode

        tag = str(event.tag or self._yaml.resolver.resolve(ScalarNode, event.value, event.implicit))
        kind = tag.removeprefix(_TAG)
        if kind == "js":
            return Js(event.value)
        if kind in ("null", "bool", "int", "float"):
            try:
                return self._yaml.constructor.construct_object(ScalarNode(tag, event.value))
            except (ValueError, LookupError):
                pass  # such as `0x_`, which is text to DSH
        elif event.tag and kind not in ("str", "!"):
            raise _at(self._text, event.start_mark.index, f"DSH knows no tag {tag}; an expression takes !!js")
        return event.value
