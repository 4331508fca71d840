"""What `migrate` shows and writes. test_migrate_real.py boots DSH on the result."""

import pytest

from dsh_hooks.setup import install
from dsh_hooks.setup.configured import flat_keys
from dsh_hooks.setup.migrating import plan_migration
from dsh_hooks.setup.predecessors import rivals
from dsh_realms import Refusal, config_path
from tests.hooks.setup.homes import add_budget_row, add_window_bundle, contents, write
from tests.support.logs import Log


def test_it_shows_the_changes_first_and_makes_exactly_those_once(home, run):
    patch = add_budget_row(home, "{reminderRemainingPct: 40}")
    add_window_bundle(home, "web", "{presets: [200000]}")
    before = contents(home)
    shown = run("migrate")
    assert shown.status == 0 and contents(home) == before
    assert "dsh plugin --profile web remove @rayadesu/dsh-window" in shown.out

    assert run("migrate", "--yes").status == 0
    assert rivals(home) == [] and flat_keys(home) == {"reminderRemainingPct": 40, "presets": [200_000]}
    assert patch.read_text("utf-8").startswith("# my settings\n") and "id: budget  # mine" in patch.read_text("utf-8")
    after = contents(home)
    for path, old in before.items():
        for line in set(after[path].decode().splitlines()) - set(old.decode().splitlines()):
            assert f"\n+{line}\n" in shown.out
    assert "nothing to move" in run("migrate", "--yes").out and contents(home) == after


@pytest.mark.parametrize(
    ("config", "carried", "remark"),
    [
        ("{maxSearchHits: 100}", {"maxSearchHits": 50}, "goes from 100 to 50"),
        ("{maxSearchHits: '100'}", {"maxSearchHits": 50}, "goes from 100 to 50"),
        ("{maxSearchHits: many, injectBudgetLine: false}", {"injectBudgetLine": False}, "'many'"),
        ("{colour: red}", {}, "colour of dsh-context-budget is left behind"),
        ("{notesDir: !!js process.env.NOTES}", {}, "only DSH can evaluate"),
        ("!!js settings()", {}, "only DSH can evaluate"),
        ("{notesDir: mine}", {"notesDir": "mine"}, "Check that your notes are there"),
        ("{enabled: false}", {}, "All of dsh-hooks is on"),
    ],
)
def test_a_setting_that_cannot_stay_as_it_was_is_named(home, run, config, carried, remark):
    add_budget_row(home, config)
    assert remark in run("migrate", "--yes").out
    assert flat_keys(home) == carried and run("hooks").status == 0


def test_notes_in_a_relative_folder_are_found_again(home, run, tmp_path, monkeypatch):
    write(tmp_path / "mine/s1.jsonl", '{"text": "an old note"}')
    monkeypatch.chdir(tmp_path)
    add_budget_row(home, "{notesDir: mine}")
    run("migrate", "--yes")
    assert flat_keys(home) == {"notesDir": str(tmp_path / "mine")}


def test_no_note_is_written_while_only_dsh_knows_their_folder(home, run):
    Log(home / "sessions").user("hello")
    write(home / "cordis.patch.yml", "- insert: [{id: dsh-hooks, config: {notesDir: !!js where()}}]")
    for command in (("notes", "s1", "--add", "a rule"), ("pin", "s1", "a rule"), ("forget", "s1", "hello", "--yes")):
        assert "only DSH can evaluate" in run(*command).err
    assert not list(home.rglob("s1.json*"))


def test_settings_that_were_already_made_in_dsh_hooks_stay(home, run):
    add_budget_row(home, "{reminderRemainingPct: 40, maxSearchHits: 5}")
    install(home, profile="web", config={"maxSearchHits": 9})
    write(config_path(home), "[hooks.budget]\nreminderRemainingPct = 15")
    said = run("migrate", "--yes").out
    assert "is 40, but stays 15" in said and "is 5, but stays 9" in said and "takes over its settings" in said
    assert flat_keys(home) == {"maxSearchHits": 9}


@pytest.mark.parametrize(
    "text",
    [
        "- insert: [{id: a, name: dsh-context-budget, disabled: false}]\r\n",
        "- insert: [{id: a, name: dsh-context-budget, disabled: true}]\n- {id: a, disabled: false}\n",
        "- insert: [{id: a, name: dsh-context-budget, disabled: !!js off()}]\n",
        "- id: preset\n  config:\n    plugins:\n    - name: dsh-context-window-picker\n",
    ],
)
def test_an_old_row_is_switched_off_wherever_it_is_switched_on(home, run, text):
    write(home / "profiles/web/cordis.patch.yml", text)
    assert rivals(home) and run("migrate", "--yes").status == 0
    assert rivals(home) == []


def test_a_config_that_would_cost_the_picker_is_pointed_out_and_never_replaced(home, run):
    add_window_bundle(home, "web", "{}")
    write(config_path(home), "[hooks.window]\nenabled = false")
    before = contents(home)
    assert "you lose the picker" in run("migrate").out
    refused = run("migrate", "--as-before", "--yes")
    assert refused.status == 2 and "dsh-window.toml" in refused.err and contents(home) == before


def test_one_file_that_cannot_be_read_stops_the_move_before_any_is_written(home, run):
    add_budget_row(home)
    broken = write(home / "profiles/web/cordis.patch.yml", "{")
    before = contents(home)
    ran = run("migrate", "--yes")
    assert ran.status == 2 and str(broken) in ran.err and contents(home) == before


def test_an_edit_made_meanwhile_is_not_overwritten_and_the_move_can_be_finished(home, run):
    add_budget_row(home)
    patch = add_window_bundle(home, "web", "{presets: [200000]}")
    migration = plan_migration(home)
    write(patch, patch.read_text() + "# new\n")
    with pytest.raises(Refusal, match="run migrate again"):
        migration.carry_out()
    assert run("migrate", "--yes").status == 0
    assert "# new" in patch.read_text() and rivals(home) == [] and flat_keys(home) == {"presets": [200_000]}
