import subprocess

import pytest

from dsh_hooks.brief.work import repository
from dsh_hooks.brief.work.repository import changes_since

pytestmark = pytest.mark.git


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    git(folder, "init", "-q")
    for name, text in (("kept.txt", "a"), ("removed.txt", "b"), (".gitignore", "*.log")):
        (folder / name).write_text(text)
    git(folder, "add", ".")
    return folder


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True)


def names(changes):
    return {change.path.name for change in changes}


def test_new_and_removed_files_count_and_ignored_ones_do_not(work):
    (work / "removed.txt").unlink()
    (work / "新 file.py").write_text("c")
    (work / "build.log").write_text("d")
    assert names(changes_since(work, 0)) == {".gitignore", "kept.txt", "removed.txt", "新 file.py"}


def test_what_was_changed_before_the_time_does_not_count(work):
    latest = max(change.time for change in changes_since(work, 0))
    assert changes_since(work, int(latest * 1000) + 1) == []


def test_nothing_that_the_repository_configures_is_run(work, tmp_path):
    witness = tmp_path / "ran"
    (work / ".gitattributes").write_text("* filter=mine")
    for key in ("core.fsmonitor", "filter.mine.clean", "core.pager"):
        git(work, "config", key, f"touch {witness}; cat")
    (work / "kept.txt").write_text("z")
    assert "kept.txt" in names(changes_since(work, 0))
    assert not witness.exists()
    subprocess.run(["git", "-C", work, "status"], capture_output=True)
    assert witness.exists()


def test_outside_a_repository_and_past_the_time_limit_the_answer_is_that_it_is_not_known(work, tmp_path, monkeypatch):
    assert changes_since(tmp_path, 0) is None
    monkeypatch.setattr(repository, "SECONDS", 0)
    assert changes_since(work, 0) is None
