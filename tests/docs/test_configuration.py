"""config/default.toml, which the page about configuration gives as the list of keys, is complete and true."""

import re
import tomllib

import msgspec

from dsh_hooks.suite import SUITE
from dsh_realms import ROOT as ROOT_REALM
from dsh_realms import HookConfig, load_plan
from tests.docs.pages import ROOT

DEFAULTS = (ROOT / "config" / "default.toml").read_text("utf-8")


def as_table(struct, without):
    """A struct as TOML would hold it, which has no way to write None."""
    values = msgspec.json.decode(msgspec.json.encode(struct))
    return {key: value for key, value in values.items() if key not in without and value is not None}


def test_it_has_every_key_at_its_default(tmp_path):
    plan = load_plan(tmp_path, SUITE, config={})
    expected = as_table(plan.settings, ("prices", "realms"))
    for name in plan.specs:
        expected["hooks"][name] = as_table(plan.config_of(name), HookConfig.__struct_fields__)
    assert tomllib.loads(DEFAULTS) == expected


def test_a_key_without_a_default_is_there_as_a_comment_that_loads(tmp_path):
    uncommented = re.sub(r"(?m)^# (?=\w+ = )", "", DEFAULTS.partition("# Prices")[0])
    plan = load_plan(tmp_path, SUITE, config=tomllib.loads(uncommented))
    for spec in plan.specs.values():
        assert not spec.problem
        assert None not in msgspec.structs.astuple(spec.configs[ROOT_REALM]), spec.name


def test_the_page_names_exactly_the_keys_that_the_row_takes():
    page = (ROOT / "docs" / "configuration.md").read_text("utf-8")
    listed = re.search(r"they win over the file: (.*?)\. ", page, re.DOTALL)[1]
    assert set(re.findall(r"`(\w+)`", listed)) == {"enabled", *SUITE.row_keys}
