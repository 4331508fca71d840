"""What `install` and `uninstall` do to a user's files."""

import json
import os
import stat
import sys

import pytest

from dsh_base.errors import Refusal
from dsh_hooks.cli import main
from dsh_hooks.setup import install, row_config, uninstall
from dsh_hooks.setup.installing import PLUGIN
from dsh_hooks.setup.parsing import Js
from dsh_hooks.setup.patchfile import MAX_BYTES, read_patches
from tests.hooks.setup.samples import WITH_ROWS, WITHOUT_ROWS

OLD = "/old/lib/dsh_realms/hosts/dsh/plugin/index.mjs"
ROW = {"id": "dsh-hooks", "name": str(PLUGIN), "config": {"python": sys.executable}}
PRESET = f"""\
- insert:
  - id: preset-mine
    name: '@deepseek-ai/dsh-agent-preset'
    config:
      plugins:
      - {{id: roll, name: {OLD}, config: {{realmRollover: true}}}}  # offers the engine
"""


@pytest.fixture
def patch(tmp_path):
    return tmp_path / "cordis.patch.yml"


def profile_file(home, name, text, bundles=()):
    folder = home / "profiles" / name
    folder.mkdir(parents=True)
    (folder / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": list(bundles)}}}))
    (folder / "cordis.patch.yml").write_text(text)
    return folder / "cordis.patch.yml"


@pytest.mark.parametrize("name", [*WITH_ROWS, *WITHOUT_ROWS])
def test_install_adds_one_row_and_uninstall_gives_back_the_same_bytes(tmp_path, patch, name):
    original = (WITH_ROWS | WITHOUT_ROWS)[name]
    patch.write_bytes(original)
    before = read_patches(patch)
    assert install(tmp_path).written == [patch]
    assert read_patches(patch) == [*before, {"insert": [ROW]}]
    assert install(tmp_path).written == []
    assert uninstall(tmp_path).written == [patch]
    assert patch.read_bytes() == original
    assert uninstall(tmp_path).written == []


def test_the_row_takes_the_line_ends_of_the_file(tmp_path, patch):
    patch.write_bytes(WITH_ROWS["windows"])
    install(tmp_path)
    assert patch.read_bytes().count(b"\n") == patch.read_bytes().count(b"\r\n")


def test_uninstall_removes_a_file_that_install_created(tmp_path, patch):
    install(tmp_path)
    assert row_config(tmp_path) == {"python": sys.executable}
    uninstall(tmp_path)
    assert not patch.exists()
    assert row_config(tmp_path) == {}


@pytest.mark.parametrize("text", ["", "# only a comment", "---\n# nothing\n"])
def test_a_file_with_no_list_gets_one_and_keeps_it(tmp_path, patch, text):
    patch.write_text(text)
    install(tmp_path)
    uninstall(tmp_path)
    assert patch.read_text().startswith(text)
    assert read_patches(patch) == []


def test_a_new_install_moves_the_paths_and_keeps_the_users_keys(tmp_path, patch):
    text = f"""\
- insert:
  - id: dsh-hooks
    name: {OLD} # ours
    config:
      # earlier than the default
      reminderRemainingPct: 45
      python: '/old/bin/python'
      notesDir: !!js dshHomePath('notes')
"""
    patch.write_text(text)
    install(tmp_path)
    moved = text.replace(OLD, json.dumps(str(PLUGIN))).replace("'/old/bin/python'", json.dumps(sys.executable))
    assert patch.read_text() == moved
    assert read_patches(patch)[0]["insert"][0]["config"]["notesDir"] == Js("dshHomePath('notes')")


@pytest.mark.parametrize(
    "row",
    [
        "- id: dsh-hooks",
        "- id: dsh-hooks\n    config:\n    disabled: false",
        "- id: dsh-hooks\n    config: {}",
        "- id: dsh-hooks\n    config:\n      python:\n      enabled: true",
        "- {id: dsh-hooks, config: {enabled: true}}",
        f"- id: renamed\n    name: >-\n      {OLD}\n",
        "- id: mine\n    group: true\n    config:\n    - id: dsh-hooks",
    ],
)
def test_a_row_written_by_hand_is_completed_and_not_doubled(tmp_path, patch, row):
    patch.write_text(f"- insert:\n  {row}\n")
    install(tmp_path)
    assert row_config(tmp_path)["python"] == sys.executable
    assert patch.read_text().count("index.mjs") == 1
    uninstall(tmp_path)
    assert row_config(tmp_path) == {}


def test_a_later_patch_of_our_config_wins_and_is_given_the_python(tmp_path, patch):
    install(tmp_path, config={"maxSearchHits": 5})
    patch.write_text(patch.read_text() + "- id: dsh-hooks\n  config: {notesDir: /n}\n")
    assert row_config(tmp_path) == {"notesDir": "/n"}
    install(tmp_path)
    assert row_config(tmp_path) == {"notesDir": "/n", "python": sys.executable}


def test_a_js_value_is_reported_and_not_taken_for_text(tmp_path, patch):
    patch.write_text("- insert: [{id: dsh-hooks, config: {notesDir: !!js where(), maxSearchHits: 7}}]")
    warnings = []
    assert row_config(tmp_path, warn=warnings.append) == {"maxSearchHits": 7}
    assert "notesDir" in warnings[0]


def test_realm_rollover_rows_follow_the_plugin_in_every_file(tmp_path, patch):
    patch.write_text(PRESET)
    web = profile_file(tmp_path, "web", PRESET.replace(OLD, f"'file://{OLD}'"))
    assert install(tmp_path).written == [patch, web]
    assert patch.read_text().startswith(PRESET.replace(OLD, json.dumps(str(PLUGIN))))
    assert web.read_text() == PRESET.replace(OLD, json.dumps(PLUGIN.as_uri()))


def test_a_path_shared_through_an_anchor_moves_in_both_rows(tmp_path, patch):
    patch.write_text(f"- insert: [{{id: dsh-hooks, name: &us {OLD}}}]\n" + PRESET.replace(OLD, "*us "))
    install(tmp_path)
    assert read_patches(patch)[1]["insert"][0]["config"]["plugins"][0]["name"] == str(PLUGIN)


def test_an_edit_that_would_reach_another_row_through_an_alias_is_refused(tmp_path, patch):
    text = "- insert:\n  - {id: dsh-hooks, config: {python: &py /old}}\n  - {id: other, config: {python: *py }}\n"
    patch.write_text(text)
    for command in (install, uninstall):
        with pytest.raises(Refusal, match="by hand"):
            command(tmp_path)
    assert patch.read_text() == text


def test_uninstall_keeps_the_users_rows_and_says_what_is_left_and_lost(tmp_path, patch):
    ours = "  - {id: dsh-hooks, config: {python: p, notesDir: /n}}\n"
    patch.write_text(PRESET + ours)
    lost, left = uninstall(tmp_path).warnings
    assert patch.read_text() == PRESET
    assert "notesDir: /n" in lost
    assert "still has a row" in left


def test_one_profile_can_have_the_row_alone(tmp_path, patch):
    web = profile_file(tmp_path, "web", "[]\n")
    assert install(tmp_path, profile="web", config={"presets": (200_000,)}).written == [web]
    assert not patch.exists()
    assert row_config(tmp_path, "sdk") == {}
    assert row_config(tmp_path)["presets"] == [200_000]
    assert "uninstall --profile web" in install(tmp_path).warnings[0]
    assert uninstall(tmp_path).written == [patch, web]
    assert web.read_text() == "[]\n"


@pytest.mark.parametrize("name", ["wbe", "../elsewhere", ""])
def test_an_unknown_profile_is_refused_with_the_known_ones(tmp_path, name):
    with pytest.raises(Refusal, match="sdk-minimal, web"):
        install(tmp_path, profile=name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.symlink
def test_a_link_stays_a_link_and_its_target_keeps_its_mode(tmp_path, patch):
    target = tmp_path / "dotfiles.yml"
    target.write_text("[]\n")
    target.chmod(0o666)
    patch.symlink_to(target)
    install(tmp_path)
    assert patch.is_symlink()
    assert "dsh-hooks" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o666


def test_a_read_only_file_is_left_alone(tmp_path, patch):
    patch.write_text("[]\n")
    patch.chmod(0o444)
    with pytest.raises(Refusal, match="read-only"):
        install(tmp_path)


@pytest.mark.symlink
def test_the_interpreter_is_named_by_its_link(tmp_path, monkeypatch):
    link = tmp_path / ("虚拟 #env 'x'" if sys.platform == "win32" else '虚拟 #env: "x"') / "python"
    link.parent.mkdir()
    link.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", os.fspath(link))
    install(tmp_path)
    assert row_config(tmp_path)["python"] == str(link)


@pytest.mark.parametrize(
    ("text", "bundles", "named"),
    [
        ("- insert: [{id: budget, name: /opt/dsh-context-budget/lib/index.js}]", [], "dsh-context-budget"),
        ("- insert: [{id: w, name: '@rayadesu/dsh-window'}]", [], "dsh-window"),
        ("- insert: [{id: g, config: {plugins: [{name: dsh-context-budget}]}}]", [], "dsh-context-budget"),
        ("[]", ["@rayadesu/dsh-window"], "bundle @rayadesu/dsh-window"),
        ("[]", ["dsh-context-window-picker"], "dsh-context-window-picker"),
        ("- {id: dsh-window, disabled: true}", ["@rayadesu/dsh-window"], None),
        ("- insert: [{id: dsh-window, name: x, disabled: true}]", [], None),
        ("# dsh-window\n- insert: [{id: a, name: dsh-windows-acl}]", [], None),
    ],
)
def test_install_warns_of_a_predecessor_that_would_load(tmp_path, text, bundles, named):
    profile_file(tmp_path, "web", text, bundles)
    assert [named in warning for warning in install(tmp_path).warnings] == ([True] if named else [])


def test_a_broken_file_of_another_profile_is_only_a_warning(tmp_path, patch):
    broken = profile_file(tmp_path, "old", "{")
    change = install(tmp_path)
    assert change.written == [patch]
    assert str(broken) in change.warnings[0]


BOMB = "- a0: &a0 [x, x]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
REFUSED = {
    "line 2": b"[]\n- id: after-the-list\n",
    "expected a list": b"id: x\n",
    "expected a patch": b"- id: x\n- insert: {id: y}\n",
    "twice": b"- id: x\n  id: y\n",
    "second document": b"- id: x\n---\n- id: y\n",
    "!!js": b"- id: !js x\n",
    "no anchor": b"- id: *x\n",
    "escape": b'- name: "C:\\Users\\me"\n',
    "UTF-8": "- id: x\n".encode("utf-16"),
    "larger than": b"#" * (MAX_BYTES + 1),
    "levels deep": b"[" * 100_000,
    "aliases expanded": BOMB.encode(),
}


@pytest.mark.parametrize("cause", REFUSED)
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_bad_file_is_left_alone_with_a_message_that_names_the_cause(tmp_path, patch, capsys, command, cause):
    patch.write_bytes(REFUSED[cause])
    assert main([command, "--home", str(tmp_path)]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert message.startswith(f"dsh-hooks: {patch}: ")
    assert cause in message.partition("cordis.patch.yml")[2]
    assert patch.read_bytes() == REFUSED[cause]
