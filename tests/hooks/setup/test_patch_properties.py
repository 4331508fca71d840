"""Edits of generated patch files, judged by ruamel's own loader, which shares none of our splicing."""

import contextlib
import io
import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from dsh_base.errors import Refusal
from dsh_hooks.setup.parsing import parse
from dsh_hooks.setup.rows import PLUGIN_FILE, with_row, without_row

seeded = settings(derandomize=True, max_examples=150, deadline=None)
PLUGIN = Path("/new", PLUGIN_FILE)
words = st.text("ab 中-:#[]{},'\"\\\n&*!|", max_size=8)
keys = st.sampled_from(["a", "b", "config", "group", "x y"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=4,
)
rows = st.fixed_dictionaries({"id": words, "config": values})
patch_lists = st.lists(rows | st.fixed_dictionaries({"insert": st.lists(rows, min_size=1, max_size=2)}), max_size=3)


def load(text):
    return YAML(typ="safe", pure=True).load(text)


@st.composite
def spelled(draw, data):
    yaml, out = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = draw(st.sampled_from([False, False, None, True]))
    yaml.explicit_end, yaml.width = draw(st.booleans()), 4096
    yaml.indent(sequence=4, offset=draw(st.sampled_from([0, 2])))
    yaml.dump(data, out)
    text = draw(st.sampled_from(["", "# - head: []\n", "---\n"])) + out.getvalue()
    text = draw(st.sampled_from([text, text.rstrip("\n"), text + "\n# - tail\n"]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@seeded
@given(patch_lists.flatmap(spelled), st.text(st.characters(codec="utf-8")))
def test_install_only_adds_the_row_and_uninstall_undoes_it_exactly(text, python):
    installed = with_row(text, PLUGIN, {"python": python})
    row = {"id": "dsh-hooks", "name": str(PLUGIN), "config": {"python": python}}
    assert load(installed) == [*load(text), {"insert": [row]}]
    assert with_row(installed, PLUGIN, {"python": python}) == installed
    assert without_row(installed) == text


@seeded
@given(st.data(), patch_lists, patch_lists, st.lists(rows, max_size=2), st.dictionaries(keys, values, max_size=2))
def test_our_row_is_updated_and_removed_wherever_it_stands(data, before, after, siblings, own):
    place = data.draw(st.integers(0, len(siblings)))

    def holding(*ours):
        members = [*siblings[:place], *ours, *siblings[place:]]
        return [*before, *([{"insert": members}] if members else []), *after]

    text = data.draw(spelled(holding({"id": "dsh-hooks", "name": "old", "config": own})))
    updated = {"id": "dsh-hooks", "name": str(PLUGIN), "config": own | {"python": "p"}}
    assert load(with_row(text, PLUGIN, {"python": "p"})) == holding(updated)
    assert load(without_row(text)) == holding()


PIECES = ["- ", "insert:", "id: dsh-hooks", "config:", "\n", "\n  ", "\n    ", " ", "\t", "\r", "a", "? ", ": ", ", "]
PIECES += ["[", "]", "{", "}", "&x ", "*x ", "!!js ", "!!int ", "|", "#", "'", "---", "...", "%YAML 1.3", "\0", "0x_"]


@settings(seeded, max_examples=1000)
@given(st.sampled_from(["", "- ", "- insert:\n  - id: dsh-hooks"]), st.lists(st.sampled_from(PIECES), max_size=10))
def test_any_text_is_edited_soundly_or_refused(start, pieces):
    with contextlib.suppress(Refusal):
        installed = with_row(start + "".join(pieces), PLUGIN, {"python": "p"})
        assert PLUGIN_FILE in re.sub(r"\\+", "/", str(parse(installed).data))
        assert PLUGIN_FILE not in str(parse(without_row(installed)).data)
