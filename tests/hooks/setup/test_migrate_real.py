"""The real DSH after `migrate`: from each older plugin, and from both."""

import json

from dsh_realms.testing import Dsh, Reply, ScriptedModel, call
from dsh_realms.testing.web import WebDsh
from tests.hooks.setup.homes import OLD_TOOLS, add_budget_row, add_window_bundle, budget_plugin, write
from tests.support import corpus
from tests.support.rig import Chat, ours

OLD_PREFIX = "_dsh_external_dsh_context_budget_"
OWN_GROUP = """
- {id: compaction-basic, disabled: true}
- {id: command-compact, disabled: true}
- insert:
    - id: own
      name: cordis:group
      group: true
      isolate: {compaction: true}
      config:
        - {id: own-engine, name: '@deepseek-ai/dsh-compaction-basic'}
        - {id: own-consumer, name: PLUGIN, config: {realmRollover: true}}
"""
OWN_PRESET = """
- insert:
    - id: preset-mine
      name: '@deepseek-ai/dsh-agent-preset'
      config:
        id: mine
        plugins:
          - id: compaction
            name: cordis:group
            group: true
            isolate: {compaction: true}
            config:
              - {id: compaction-basic, name: '@deepseek-ai/dsh-compaction-basic'}
              - {id: consumer, name: PLUGIN, config: {realmRollover: true}}
"""


def test_from_dsh_context_budget_its_notes_settings_and_consumer_row_carry_over(home, tmp_path, run):
    write(tmp_path / "old notes/main.jsonl", '{"ts": 1700000000000, "text": "the harbour code is 7391"}\n')
    config = {"notesDir": str(tmp_path / "old notes"), "injectBudgetLine": False, "maxSearchHits": 100}
    add_budget_row(home, json.dumps(config))
    write(home / "profiles/sdk/cordis.patch.yml", OWN_GROUP.replace("PLUGIN", budget_plugin(home)))
    assert run("migrate", "--yes").status == 0
    with Dsh(home, tmp_path / "work", ScriptedModel()) as dsh:
        chat = Chat(dsh, "main")
        assert "7391" in chat.use("notes", action="read").text
        *_, renewed = chat.turn("work", chat.show(corpus.english(8_000)), ours("new_window", checkpoint="plan"))
    assert "[new window: done]" in renewed.tail and "tokens used" not in renewed.text
    assert "context_history_search" in renewed.tools and not OLD_TOOLS & set(renewed.tools)


def test_from_dsh_window_as_before_narrows_by_its_settings_and_adds_nothing(home, tmp_path, run):
    add_window_bundle(home, "sdk", "{completionRatio: 0.125}")
    assert run("migrate", "--as-before", "--yes").status == 0
    with Dsh(home, tmp_path / "work", ScriptedModel()) as dsh:
        chat = Chat(dsh)
        chat.turn("hello", chat.show(corpus.english(8_000)))
        assert run("window", chat.id, "300K").status == 0
        *_, last = chat.turn("work", Reply(calls=chat.show("more").calls, prompt_tokens=310_000))
    assert last.max_tokens == 38_400 and len(chat.summaries) == 1
    assert not [tool for tool in last.tools if tool.startswith(("context_", "old_"))] and "[context" not in last.text
    assert "dsh-hooks:" not in dsh.log


def test_from_both_as_before_the_old_tool_names_and_the_picker_stay(home, tmp_path, run):
    add_budget_row(home)
    patch = add_window_bundle(home, "web", "{presets: [204800]}")
    write(patch, patch.read_text() + OWN_PRESET.replace("PLUGIN", budget_plugin(home)))
    with WebDsh(home, tmp_path / "work", ScriptedModel()) as web:
        [before] = Chat(web, web.create_session()).turn("hello")
    assert OLD_TOOLS.issubset(before.tools)

    assert run("migrate", "--as-before", "--yes").status == 0
    with WebDsh(home, tmp_path / "work", ScriptedModel()) as web:
        chat = Chat(web, web.create_session("mine"))
        assert "200K" in web.http("GET", f"/dsh-window/api/state?sessionId={chat.id}&language=en").text
        assert web.http("POST", "/dsh-window/api/set", {"sessionId": chat.id, "window": 204_800}).status == 200
        roll = call(f"{OLD_PREFIX}new_window", checkpoint="plan")
        chat.turn("Say a lot.", Reply(corpus.english(8_000), calls=call(f"{OLD_PREFIX}remaining").calls))
        requests = chat.turn("work", roll)
    assert all("[context]" in each.tail and each.max_tokens == 51_200 for each in requests)
    assert (chat.outcomes, len(chat.summaries)) == (["done"], 1) and not OLD_TOOLS & set(requests[0].tools)
