"""The files in config/ say what the code does."""

import tomllib
from pathlib import Path

import msgspec

from dsh_hooks.suite import SUITE
from dsh_realms import load_plan
from dsh_realms.testing import Reply, call
from tests.support import corpus
from tests.support.rig import Chat, brief_in, cli, launch, ours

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


def test_the_profile_for_dsh_context_budget_keeps_its_tool_names(tmp_path):
    with launch(tmp_path, profile("dsh-context-budget")) as dsh:
        chat = Chat(dsh)
        roll = call("_dsh_external_dsh_context_budget_new_window", checkpoint="plan")
        requests = chat.turn("work", chat.show(corpus.english(8_000)), roll)
    assert all("[context]" in each.tail for each in requests)
    assert (chat.outcomes, len(chat.summaries)) == (["done"], 1)


def test_the_profile_for_dsh_window_narrows_and_adds_nothing(tmp_path):
    with launch(tmp_path, profile("dsh-window")) as dsh:
        chat = Chat(dsh)
        chat.turn("hello", chat.show(corpus.english(8_000)))
        assert cli(dsh.home, "window", chat.id, "300K").returncode == 0
        *_, last = chat.turn("work", Reply(calls=chat.show("more").calls, prompt_tokens=310_000))
    assert last.max_tokens == 76_800 and len(chat.summaries) == 1
    assert not [tool for tool in last.tools if tool.startswith("context_")] and "[context" not in last.text
    assert "dsh-hooks:" not in dsh.log


def test_the_profile_without_a_summariser_needs_no_checkpoint(tmp_path):
    with launch(tmp_path, profile("no-summariser")) as dsh:
        chat = Chat(dsh)
        *_, first = chat.turn("mend it", chat.show(corpus.english(8_000)), ours("new_window"))
    assert "mend it" in brief_in(first) and not chat.summaries
