"""The cache saves time and never changes a result."""

import errno
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from dsh_base.errors import Refusal
from dsh_base.storage import files, paths
from dsh_hooks import caches
from dsh_hooks.caches import Cache, cache_root, sweep_caches
from dsh_hooks.history import folding, index
from dsh_hooks.history.index import IndexPool
from tests.support.logs import Log

pytestmark = pytest.mark.usefixtures("small_segments")


@pytest.fixture
def filled(log):
    return [log.user(f"word {number}, and some padding after it") for number in range(12)]


@pytest.fixture
def anew(tmp_path, seqs):
    """Search as a new process would."""
    return lambda log, query="word": seqs(log, query, using=IndexPool(tmp_path))


def cached(home, name):
    [path] = cache_root(home).glob(f"*/{name}")
    return path


def test_a_new_process_folds_only_what_was_appended(log, filled, anew, monkeypatch):
    anew(log)
    folded, add = [], folding.FoldedText.add
    monkeypatch.setattr(folding.FoldedText, "add", lambda self, text: folded.append(text) or add(self, text))
    added = log.user("word added")
    assert anew(log) == [*filled, added]
    assert folded == ["word added"]


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "altered": lambda path: path.write_bytes(path.read_bytes().replace(b"word", b"ward").replace(b"seqs", b"seqz")),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("name", ["index", "text", "source"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_changes_no_result(tmp_path, log, filled, seqs, anew, name, damage):
    seqs(log, "word")
    DAMAGE[damage](cached(tmp_path, name))
    assert anew(log) == seqs(log, "word") == filled


def test_an_edit_that_keeps_size_and_date_is_noticed_and_its_old_words_leave_the_cache(tmp_path, root, seqs):
    log = Log(root, compressed=False)
    first, *_ = [log.user(text) for text in ["key hunter2", *["padding " * 20] * 9]]
    assert seqs(log, "hunter2") == [first]
    before = log.path.stat()
    log.path.write_bytes(log.path.read_bytes().replace(b"hunter2", b"REMOVED"))
    os.utime(log.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (seqs(log, "hunter2"), seqs(log, "removed")) == ([], [first])
    assert b"hunter2" not in cached(tmp_path, "text").read_bytes() + cached(tmp_path, "index").read_bytes()


def test_where_files_have_no_time_of_change_a_new_process_notices_such_an_edit_too(root, anew, monkeypatch):
    monkeypatch.setattr(caches, "_HAS_CHANGE_TIME", False)  # as on Windows
    log = Log(root, compressed=False)
    first, _ = log.user("key hunter2"), log.system("padding " * 50_000)
    os.utime(log.path, (1e9, 1e9))
    assert anew(log, "hunter2") == [first]
    log.path.write_bytes(log.path.read_bytes().replace(b"hunter2", b"REMOVED"))
    os.utime(log.path, (1e9, 1e9))
    assert (anew(log, "removed"), anew(log, "hunter2")) == ([first], [])


@pytest.mark.parametrize("reader", [None, "another"])
def test_its_paths_are_short_whatever_the_project_and_the_session_are_called(tmp_path, root, find, reader):
    log = Log(root, "s" * 100, cwd="/" + "project-" * 12)
    log.user("word")
    assert find(log, "words", match="ranked", reader=reader).total == 1
    lengths = [len(str(path.relative_to(tmp_path))) for path in cache_root(tmp_path).glob("*/*")]
    assert len(lengths) == 5 and max(lengths) <= 53


@pytest.mark.parametrize("match", ["exact", "ranked"])
def test_no_file_stays_open_or_mapped_after_a_search_so_that_windows_can_remove_it(tmp_path, log, filled, find, match):
    assert find(log, "word", match=match).total == len(filled)
    process = psutil.Process()
    in_use = process.open_files() + (process.memory_maps() if hasattr(process, "memory_maps") else [])
    assert not [each.path for each in in_use if each.path.startswith(str(tmp_path))]


def test_removal_waits_for_a_file_that_another_process_is_reading(tmp_path, log, filled, find, monkeypatch):
    find(log, "word")
    remove, refusals = shutil.rmtree, [PermissionError()] * 3

    def remove_once_closed(folder):
        if refusals:
            raise refusals.pop()
        remove(folder)

    with monkeypatch.context() as patch:
        patch.setattr(files, "_PAUSE_SECONDS", 0)
        patch.setattr(paths, "ON_WINDOWS", True)
        patch.setattr(shutil, "rmtree", remove_once_closed)
        caches.remove_caches(tmp_path)
    assert not list(cache_root(tmp_path).iterdir())


def test_a_migrated_session_is_indexed_with_its_new_seqs(root, anew):
    old, new = Log(root, version=0), Log(root, version=4)
    seqs = [log.assistant("word") for log in (old, new)]
    assert seqs[0] != seqs[1]
    assert anew(old) + anew(new) == seqs


@pytest.mark.parametrize("writes", [0, 1, 3, 6, 7])
def test_a_full_disk_costs_only_a_warning(log, filled, find, anew, monkeypatch, writes):
    real, left = Cache.open, iter(range(writes))

    def open_until_full(self, name):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(self, name)

    with monkeypatch.context() as patch:
        patch.setattr(Cache, "open", open_until_full)
        found = find(log, "word")
    assert found.total == len(filled)
    assert "No space left" in found.warnings[0]
    assert anew(log) == filled


def test_text_that_fits_neither_the_cache_nor_memory_is_refused(tmp_path, log, find, monkeypatch):
    monkeypatch.setattr(index, "MAX_MEMORY", 1 << 20)
    (tmp_path / "context-budget").write_text("in the way")
    log.system("word " * 300_000)
    with pytest.raises(Refusal, match="more than 1 MiB of memory, because the cache cannot be written"):
        find(log, "word")


SEARCH = """
import itertools, os, sys
from dsh_hooks.cli import main
from dsh_hooks import caches
from dsh_hooks.history import folding

folding.SEGMENT, real, count = 64, caches.Cache.open, itertools.count()

def open_or_die(self, name):
    file = real(self, name)
    if next(count) == int(sys.argv[2]):
        file.write(b"half")
        file.flush()
        os._exit(9)
    return file

caches.Cache.open = open_or_die
sys.exit(main(["--home", sys.argv[1], "search", "word"]))
"""


def start_search(home, dying_at=-1):
    return subprocess.Popen([sys.executable, "-c", SEARCH, home, str(dying_at)], stdout=subprocess.PIPE)


@pytest.mark.parametrize("write", [0, 3, 6, 7], ids=["first text", "later text", "cut", "index"])
def test_a_process_that_dies_while_writing_spoils_nothing(tmp_path, log, filled, anew, write):
    with start_search(tmp_path, write) as process:
        assert process.wait() == 9
    assert anew(log) == filled


def test_several_processes_can_build_one_cache_at_once(tmp_path, log, anew):
    expected = [log.user(f"word {number} " * 9) for number in range(1000)]
    outputs = [process.communicate()[0] for process in [start_search(tmp_path) for _ in range(4)]]
    assert len(set(outputs)) == 1
    assert b"20 of 1000 hits" in outputs[0]
    assert anew(log) == expected[-50:]


def test_the_cache_of_a_deleted_session_is_removed(tmp_path, root, pool, log, filled, find):
    other = Log(root, "other")
    find([log, other], "word")
    shutil.rmtree(log.path.parent)
    sweep_caches(tmp_path, "search")
    assert cached(tmp_path, "source").read_bytes() == os.fsencode(other.path)


def test_a_search_leaves_the_transcript_and_its_folder_untouched(log, filled, find):
    before = log.path.read_bytes(), log.path.stat().st_mtime_ns, list(log.path.parent.iterdir())
    find(log, "word")
    assert (log.path.read_bytes(), log.path.stat().st_mtime_ns, list(log.path.parent.iterdir())) == before


def test_kept_indexes_are_dropped_under_the_cap(tmp_path, root, find):
    pool, logs = IndexPool(tmp_path, max_kept=20_000), [Log(root, f"s{number}") for number in range(30)]
    for log in logs:
        log.user("word")
    assert find(logs, "word", using=pool).total == 30
    assert 10_000 < pool.memory <= 20_000


def test_a_session_being_indexed_does_not_hold_up_another(root, pool, log, find):
    other, busy, go_on = Log(root, "other"), threading.Event(), threading.Event()
    other.user("word")
    with ThreadPoolExecutor() as threads:
        held = threads.submit(pool.use, log.path, lambda _: (busy.set(), go_on.wait(30))[1], print)
        busy.wait(30)
        assert find(other, "word").total == 1
        go_on.set()
        assert held.result()
