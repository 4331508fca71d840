"""The files in config/ say what the code does. Those of the older plugins are tried in test_migrate_real.py."""

import tomllib
from pathlib import Path

import msgspec

from dsh_hooks.suite import SUITE
from dsh_realms import load_plan
from tests.support import corpus
from tests.support.rig import Chat, brief_in, launch, ours

CONFIG = Path(__file__).parents[3] / "config"


def profile(name):
    return (CONFIG / f"{name}.toml").read_text("utf-8")


def test_default_toml_has_every_key_at_its_default(tmp_path):
    plan = load_plan(tmp_path, SUITE, config={})
    expected = msgspec.json.decode(msgspec.json.encode(plan.settings))
    del expected["realms"]
    for name, spec in plan.specs.items():
        expected["hooks"][name] = table = msgspec.json.decode(msgspec.json.encode(spec.configs[""]))
        assert table.pop("enabled") and not spec.problem
    assert tomllib.loads(profile("default")) == expected


def test_the_profile_without_a_summariser_needs_no_checkpoint(tmp_path):
    with launch(tmp_path, profile("no-summariser")) as dsh:
        chat = Chat(dsh)
        *_, first = chat.turn("mend it", chat.show(corpus.english(8_000)), ours("new_window"))
    assert "mend it" in brief_in(first) and not chat.summaries
