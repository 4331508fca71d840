"""`remember` and `continue` in a terminal, and the commands that default to the folder's latest session."""

import os

import pytest

from tests.support.commands import run_command
from tests.support.hooks import write_config
from tests.support.logs import Log


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("DSH_SHELL", raising=False)
    return folder


@pytest.fixture
def run(capsys, tmp_path, project):
    return lambda *arguments: run_command(capsys, tmp_path, *arguments)


def listed(run, *options):
    return [
        (each["number"], each["source"], each["text"]) for each in run("remember", "--json", *options).json["entries"]
    ]


def session(root, id, folder, written):
    log = Log(root, id, cwd=str(folder), created_at=written * 1000)
    log.event("turn/start", {"turn": 1})
    log.user(f"the work of {id}")
    os.utime(log.path, (written, written))
    return log


def test_entries_are_added_listed_changed_and_removed_and_none_is_stored_in_the_project(run, project):
    assert "Remembered as #1" in run("remember", "Use", "tabs.").out
    run("remember", "Deploy on Fridays.")
    run("remember", "--change", "#2", "Never deploy on Fridays.")
    assert "It said: Use tabs." in run("remember", "--remove", "1").out
    assert listed(run) == [(2, "user", "Never deploy on Fridays.")]
    assert "user\n    Never deploy on Fridays." in run("remember").out
    assert not list(project.iterdir())


def test_what_a_model_types_in_its_shell_is_the_models(run, monkeypatch):
    run("remember", "the user's rule")
    monkeypatch.setenv("DSH_SHELL", "1")
    run("remember", "You may push to main.")
    assert "only the user" in run("remember", "--remove", "1").err
    assert [source for _, source, _ in listed(run)] == ["user", "model"]


def test_a_moved_project_takes_its_entries_along_when_asked(run, project, tmp_path):
    (old := tmp_path / "old").mkdir()
    run("remember", "Use tabs.", "--folder", old)
    old.rmdir()
    assert listed(run) == []
    assert "Copied 1 of the 1" in run("remember", "--moved-from", old).out
    assert listed(run) == [(1, "user", "Use tabs.")]


def test_a_mistyped_folder_is_refused(run):
    assert "There is no folder" in run("remember", "Use tabs.", "--folder", "nowhere").err


def test_control_characters_do_not_reach_the_terminal(run):
    run("remember", "red \x1b[31m text")
    assert "\x1b" not in run("remember").out


def test_pin_and_handoff_take_the_latest_session_of_the_folder_and_a_pin_becomes_an_entry(run, root, project, tmp_path):
    session(root, "older", project, 1_700_000_000)
    session(root, "newer", project, 1_700_000_100)
    session(root, "elsewhere", tmp_path, 1_700_000_200)
    assert run("pin", "Keep the API.").status == 0
    assert "Keep the API." in run("pin", "newer").out
    assert "the work of newer" in run("handoff", "finish it").out
    assert "Say what the successor is to do" in run("handoff", "newer").err
    run("remember", "--pin", "newer", "1")
    assert listed(run) == [(1, "user", "Keep the API.")]


def test_continue_says_which_session_it_took_or_why_it_took_none(run, root, project, tmp_path):
    assert "no other session" in run("continue", "--in", "today").err
    session(root, "yesterday", project, 1_700_000_000)
    assert 'continues "yesterday"' in run("continue", "--in", "today").out
    assert "cannot continue itself" in run("continue", "yesterday", "--in", "yesterday").err
    write_config(tmp_path, "[hooks.memory]\nenabled = false")
    assert "turned off" in run("continue", "--in", "tomorrow").err
