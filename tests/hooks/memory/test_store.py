"""A project's entries on disk, and which folders make one project."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dsh_base import Refusal
from dsh_hooks.archive import project_of
from dsh_hooks.memory import MAX_CHARS, Memory
from dsh_hooks.memory.store import MAX_ENTRIES


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path / "home", tmp_path / "project")


def texts(memory):
    return [each.text for each in memory.entries()]


def test_a_text_is_stored_once_however_it_is_spaced(memory):
    first = memory.add("Use tabs.\nNever spaces.", "user", 1)
    assert memory.add("  Use  tabs.\r\nNever spaces. ", "user", 2) == first
    assert memory.add("Use tabs. Never spaces.", "model", 3) == first
    assert memory.entries() == [first]


def test_an_entry_of_the_model_becomes_the_users_when_the_user_repeats_it(memory):
    memory.add("Port 6000", "model", 1)
    assert [(each.number, each.source) for each in [memory.add("Port 6000", "user", 2)]] == [(1, "user")]


def test_the_model_can_change_and_remove_only_its_own(memory):
    memory.add("the user's", "user", 1)
    memory.add("the model's", "model", 1)
    for attempt in (lambda: memory.remove(1, "model"), lambda: memory.change("#1", "mine now", "model", 2)):
        with pytest.raises(Refusal, match="only the user"):
            attempt()
    memory.change(2, "changed", "model", 2)
    assert texts(memory) == ["the user's", "changed"]


def test_a_number_is_never_given_again(memory):
    memory.remove(memory.add("one", "user", 1).number, "user")
    assert memory.add("two", "user", 1).number == 2


def test_past_a_limit_an_entry_is_refused_and_the_model_cannot_use_up_the_users_room(memory):
    for number in range(MAX_ENTRIES):
        memory.add(f"fact {number}", "model", 1)
    with pytest.raises(Refusal, match=f"limit of {MAX_ENTRIES} entries"):
        memory.add("one more", "model", 1)
    memory.add("x" * MAX_CHARS, "user", 1)
    with pytest.raises(Refusal, match=f"the limit is {MAX_CHARS:,}"):
        memory.add("y", "user", 1)
    assert len(memory.entries()) == MAX_ENTRIES + 1


def test_a_credential_never_reaches_the_file(memory):
    key = "sk-" + "3f9a1c7e5b2d4086" * 2
    memory.add(f"The DeepSeek key is {key}", "user", 1)
    assert key not in memory.path.read_text("utf-8") and "The DeepSeek key is" in texts(memory)[0]


def test_a_file_saved_by_a_windows_editor_reads_the_same(memory):
    memory.add("用制表符", "user", 1)
    memory.path.write_bytes(b"\xef\xbb\xbf" + memory.path.read_bytes().replace(b"\n", b"\r\n"))
    assert texts(memory) == ["用制表符"]


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text.replace('"version": 1', '"version": 9')])
def test_a_file_that_cannot_be_understood_is_named_and_never_replaced(memory, damage):
    memory.add("precious", "user", 1)
    memory.path.write_text(damaged := damage(memory.path.read_text()))
    with pytest.raises(Refusal, match=memory.path.name):
        memory.add("new", "user", 2)
    assert memory.path.read_text() == damaged


def in_a_process(memory, home, code):
    start = "import os, sys; from pathlib import Path; from dsh_hooks.memory import Memory\n"
    start += "memory = Memory(*map(Path, sys.argv[1:]))\n"
    return subprocess.run([sys.executable, "-c", start + code, home, memory.project], timeout=120).returncode


def test_processes_that_write_at_once_lose_nothing(memory, tmp_path):
    def write(name):
        return in_a_process(memory, tmp_path / "home", f"for n in range(12): memory.add(f'{name} {{n}}', 'user', 1)")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, "abcd")) == [0] * 4
    assert sorted(texts(memory)) == sorted(f"{name} {n}" for name in "abcd" for n in range(12))
    assert [each.number for each in memory.entries()] == list(range(1, 49))


def test_a_crash_in_a_write_keeps_the_entries_and_frees_the_lock(memory, tmp_path):
    memory.add("before", "user", 1)
    crash = "os.fsync = lambda _: os._exit(9); memory.add('during', 'user', 2)"
    assert in_a_process(memory, tmp_path / "home", crash) == 9
    memory.add("after", "user", 3)
    assert texts(memory) == ["before", "after"]


def test_the_file_is_as_the_docs_describe_it(memory):
    memory.add("Use tabs.", "user", 5)
    entries = [{"number": 1, "ts": 5, "source": "user", "text": "Use tabs."}]
    stored = {"version": 1, "project": str(memory.project), "last": 1, "entries": entries}
    assert json.loads(memory.path.read_bytes()) == stored


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@t", *arguments], check=True)


@pytest.mark.git
def test_a_repository_is_one_project_with_its_subfolders_and_worktrees(tmp_path):
    main, tree, nested, copy = (tmp_path / name for name in ("main", "tree", "main/vendor/lib", "copy"))
    for each in (main, nested):
        each.mkdir(parents=True)
        git(each, "init", "-q")
    git(main, "commit", "-q", "--allow-empty", "-m", "start")
    git(main, "worktree", "add", "-q", tree)
    (tree / "src").mkdir()
    copy.mkdir()
    (copy / ".git").write_bytes((tree / ".git").read_bytes())
    assert {project_of(each) for each in (main, main / "vendor", tree, tree / "src")} == {main}
    assert [project_of(each) for each in (nested, copy, tmp_path)] == [nested, copy, tmp_path]


def test_a_repository_of_dotfiles_does_not_join_all_folders_under_the_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git" / "HEAD").touch()
    assert project_of(tmp_path / "notes") == Path(tmp_path / "notes")
