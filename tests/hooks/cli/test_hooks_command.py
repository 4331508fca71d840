import json
import os
import subprocess
import sys

from dsh_hooks.cli import main
from dsh_hooks.flags import rollover_flags
from dsh_hooks.setup import install
from dsh_hooks.suite import SUITE
from dsh_realms.testing import ScriptedModel, WebDsh
from tests.docs.pages import ROOT
from tests.support.hooks import write_config

CONFIG = """
trace = "trace.jsonl"
[hooks.notes]
enabled = false
[hooks.mine]
path = "missing.py"
[realms.minimal.hooks.budget]
enabled = false
"""


def shown(home, capsys):
    main(["hooks", "--json", "--home", str(home)])
    (host,) = json.loads(capsys.readouterr().out)["hosts"]
    return host["pid"], {(realm["realm"], hook["name"]): hook for realm in host["realms"] for hook in realm["hooks"]}


def test_the_tree_has_each_hooks_state_order_and_reason(tmp_path, capsys):
    write_config(tmp_path, CONFIG)
    assert main(["hooks", "--home", str(tmp_path)]) == 1
    text = "\n".join(" ".join(line.split()) for line in capsys.readouterr().out.splitlines())
    root, minimal = text.split("realm minimal")
    assert root.startswith("No DSH is running") and "budget off enabled = false" in minimal
    for line in ("budget active Opening -300", "rollover waiting needs the service notes", "mine failed FileNotFound"):
        assert line in root


def test_it_shows_what_a_hook_listens_to_and_the_values_that_differ_from_the_defaults(tmp_path, capsys):
    guard = json.dumps(str(ROOT / "examples" / "protect.py"))
    write_config(
        tmp_path,
        f'language = "zh"\n[hooks.guard]\npath = {guard}\nrequired = false\n'
        '[hooks.history]\nmaxSearchHits = 7\nscope = "workspace"',
    )
    install(tmp_path)
    assert main(["hooks", "--home", str(tmp_path)]) == 0
    out, err = capsys.readouterr()
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert [line for line in lines if " = " in line] == [
        'Settings: language = "zh"',
        "maxSearchHits = 7",
        "required = false",
    ]
    assert "guard active BeforeTool[bash, pwsh], BeforeTool[edit, str_replace_editor, write]" in lines
    assert err == ""


def test_it_warns_of_settings_without_effect_and_of_a_missing_install(tmp_path, capsys):
    write_config(
        tmp_path, '[hooks.window]\npresets = ["64K", "300K"]\n[realms.minimul]\n[realms.Minimal]\n[realms.mine]'
    )
    preset = "- insert:\n    - name: '@deepseek-ai/dsh-agent-preset'\n      config: {id: mine}\n"
    (tmp_path / "cordis.patch.yml").write_text(preset)
    assert main(["hooks", "--home", str(tmp_path)]) == 0
    small, realm, missing = capsys.readouterr().err.splitlines()
    assert "will not offer 64K" in small and "minimumWindow (128K)" in small
    assert "[realms.minimul] applies to no session" in realm and "minimal, cordis, mine" in realm
    assert "not installed" in missing and "dsh-hooks install" in missing


def test_a_setting_that_was_added_below_the_prices_is_told_its_table(tmp_path, capsys):
    write_config(tmp_path, "[prices]\nm = {input = 1, output = 2}\nmaxSearchHits = 5")
    main(["hooks", "--home", str(tmp_path)])
    assert "prices.maxSearchHits is not known here. It belongs under [hooks.history]" in capsys.readouterr().err


def test_looking_changes_nothing_in_the_home(tmp_path, capsys):
    write_config(tmp_path, 'trace = "trace.jsonl"')
    rollover_flags(tmp_path).post("long-expired", {"ts": 1})
    before = sorted(tmp_path.rglob("*"))
    pid, hooks = shown(tmp_path, capsys)
    assert (pid, sorted(tmp_path.rglob("*"))) == (None, before)
    assert {name: hook["state"] for (_, name), hook in hooks.items()} == dict.fromkeys(SUITE.hooks, "active")


def test_the_rows_keys_count(tmp_path, capsys):
    install(tmp_path, config={"enabled": False, "maxSearchHits": 7})
    history = shown(tmp_path, capsys)[1]["root", "history"]
    assert (history["state"], history["config"]["maxSearchHits"]) == ("off", 7)


def test_a_running_dsh_is_shown_as_it_is(tmp_path, capsys):
    install(tmp_path)
    with WebDsh(tmp_path, tmp_path / "work", ScriptedModel()) as dsh:
        dsh.run("Hello.", dsh.create_session("standard"))
        pid, hooks = shown(tmp_path, capsys)
    assert pid and hooks["standard", "rollover_consumer"]["state"] == "active"
    assert hooks["root", "rollover_consumer"]["reason"] == "needs the service compaction"
    assert shown(tmp_path, capsys)[0] is None


def test_json_is_still_json_where_the_output_cannot_be_utf_8(tmp_path):
    write_config(tmp_path, '[hooks.notes]\nnotesDir = "笔记😀"')
    command = [sys.executable, "-m", "dsh_hooks", "hooks", "--json", "--home", tmp_path]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "笔记😀" in str(json.loads(printed))
