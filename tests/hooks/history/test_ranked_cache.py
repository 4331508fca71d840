"""The database of ranked search is a cache too: it is built on first use, in parts, and never changes a result."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from dsh_hooks.caches import cache_root, sweep_caches
from dsh_hooks.history import index, word_index
from dsh_hooks.history.index import IndexPool
from tests.support import corpus
from tests.support.logs import Log

SEARCH = """
import os, sys
from dsh_hooks.cli import main
from dsh_hooks.history.word_index import WordTables

if sys.argv[2] == "dies":
    add = WordTables.add
    WordTables.add = lambda self, entries: (self._run("PRAGMA cache_size = 1"), add(self, entries), os._exit(9))
sys.exit(main(["--home", sys.argv[1], "search", "herons", "--match", "ranked"]))
"""


@pytest.fixture
def filled(log):
    return [log.user(f"heron {number}") for number in range(12)]


@pytest.fixture
def anew(tmp_path, seqs):
    """Search as a new process would."""
    return lambda log, query="herons": seqs(log, query, match="ranked", using=IndexPool(tmp_path))


def words_file(home):
    [path] = cache_root(home).glob("*/words.db")
    return path


def start_search(home, fate="lives"):
    return subprocess.Popen([sys.executable, "-c", SEARCH, home, fate], stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_it_is_built_by_the_first_ranked_query_and_is_private_and_goes_with_its_session(tmp_path, log, pool, find):
    log.user("heron")
    find(log, "heron", match="auto")
    assert not list(cache_root(tmp_path).glob("*/words.db"))
    find(log, "herons", match="auto")
    path = words_file(tmp_path)
    if os.name == "posix":  # on Windows the folder has the access rights of the user's profile
        assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    shutil.rmtree(log.path.parent)
    sweep_caches(tmp_path, "search")
    assert not list(cache_root(tmp_path).iterdir())


def test_a_new_process_indexes_only_what_was_appended(log, filled, anew, monkeypatch):
    anew(log)
    indexed = []
    monkeypatch.setattr(word_index, "spell_out", lambda text: indexed.append(text) or text)
    added = log.user("heron added")
    assert anew(log) == [*filled, added]
    assert indexed == ["heron added"]


def overwrite_keeping_the_date(path):
    before = path.stat()
    path.write_bytes(path.read_bytes()[:4096].ljust(before.st_size, b"x"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "its folder deleted": lambda path: shutil.rmtree(path.parent),
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "altered": lambda path: path.write_bytes(path.read_bytes().replace(b"heron", b"egret")),
    "no database": lambda path: path.write_bytes(b"junk" * 999),
    "bad pages": overwrite_keeping_the_date,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("restart", [False, True], ids=["same process", "new process"])
def test_damage_changes_no_result(tmp_path, log, filled, pool, find, damage, restart):
    before = find(log, "herons", match="ranked")
    DAMAGE[damage](words_file(tmp_path))
    assert find(log, "herons", match="ranked", using=IndexPool(tmp_path) if restart else pool) == before
    assert before.total == len(filled)


def test_a_cache_that_cannot_be_written_costs_only_a_warning(tmp_path, log, filled, find):
    find(log, "herons", match="ranked", using=IndexPool(tmp_path))
    (path := words_file(tmp_path)).unlink()
    path.mkdir()
    for count in (len(filled), len(filled) + 1):
        found = find(log, "herons", match="ranked")
        assert found.total == count and "could not be written" in found.warnings[0]
        log.user("one more heron")


def test_words_that_were_edited_out_of_the_transcript_leave_it(tmp_path, root, anew):
    log = Log(root, compressed=False)
    seq = log.user("key hunter2")
    assert anew(log, "hunter2") == [seq]
    log.path.write_bytes(log.path.read_bytes().replace(b"hunter2", b"REMOVED"))
    (words_file(tmp_path).parent / "index").unlink()
    assert (anew(log, "hunter2"), anew(log, "removed")) == ([], [seq])
    assert b"hunter2" not in words_file(tmp_path).read_bytes()


def test_a_process_that_dies_while_writing_spoils_nothing(tmp_path, log, filled, anew):
    anew(log)
    for _ in range(200):
        log.user("padding " * 100)
    with start_search(tmp_path, "dies") as process:
        assert process.wait() == 9
    assert anew(log) == filled


def test_several_processes_can_build_it_at_once(tmp_path, log):
    for number in range(1000):
        log.user(f"heron {number} " * 9)
    [(out, err)] = {process.communicate() for process in [start_search(tmp_path) for _ in range(3)]}
    assert b"20 of 100 hits" in out and not err


def test_when_time_is_up_and_another_process_has_it_the_exact_hits_come_with_a_warning(tmp_path, log, find):
    log.user("grey heron")
    log.user("heron, grey")
    find(log, "grey heron", match="auto")
    with closing(sqlite3.connect(words_file(tmp_path))) as other:
        other.execute("BEGIN EXCLUSIVE")
        found = find(log, "grey heron", match="auto", progress=lambda done: True)
    assert found.total == 1 and "Another process" in found.warnings[0]
    assert find(log, "grey heron", match="auto").total == 2


@pytest.mark.parametrize("match", ["exact", "ranked"])
def test_when_time_is_up_it_answers_from_what_it_has_and_each_search_gets_further(log, find, monkeypatch, match):
    filled = [log.system(f"heron {corpus.english(300_000, number)}") for number in range(9)]
    monkeypatch.setattr(index, "_ROWS_AT_ONCE", 2)
    totals = []
    while (found := find(log, "heron", match=match, progress=lambda done: True)).warnings:
        assert all("still being indexed" in warning for warning in found.warnings)
        assert found.total > max(totals, default=0)
        totals.append(found.total)
    assert len(totals) > 1 and found.total == len(filled)


def test_when_time_is_up_the_sessions_that_were_left_out_are_counted(root, find):
    logs = [Log(root, id) for id in "abc"]
    for log in logs:
        log.user("heron")
    found = find(logs, "herons", match="auto", progress=lambda done: True)
    assert found.total == 1 and "the 2 oldest sessions" in found.warnings[0]
