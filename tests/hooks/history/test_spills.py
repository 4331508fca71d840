"""Results that DSH cut are restored from its own store, and from nowhere else."""

import os
from hashlib import sha256
from pathlib import PureWindowsPath

import pytest

from dsh_hooks.caches import cache_root, sweep_caches
from dsh_hooks.history import spills
from dsh_hooks.history.index import IndexPool
from dsh_hooks.suite import SUITE
from dsh_realms.testing import ScriptedModel, Sim
from tests.support.hooks import write_config

START = "the first lines\n" * 20
END = "the last lines\n" * 20
WHOLE = f"{START}the ibis valve is stuck\n{END}"


def save(folder, name):
    folder.mkdir(mode=0o700, parents=True)
    (folder / name).write_bytes(WHOLE.encode())
    return folder / name


def saved_result(store, session_id="s1"):
    return save(store / f"session-{sha256(session_id.encode()).hexdigest()[:12]}", "0123456789ab-bash.txt")


def log_cut(log, path):
    notice = f"(Omitted 24 bytes. Full formatted result stored at: {path}. Use read to see it.)"
    return log.tool("bash", {}, f"{START}…{END}\n\n{notice}")[1]


@pytest.mark.parametrize("match", ["exact", "ranked"])
def test_the_middle_of_a_result_and_the_start_of_a_stream_are_found(tmp_path, log, find, match):
    log_cut(log, saved_result(tmp_path))
    stream = save(tmp_path / "dsh-subprocess-Ab12Cd", "dsh-subprocess-7-1-0123456789ab-stdout.log")
    log.tool("bash", {}, f"{END}\n[output truncated; full output: {stream}]")
    found = find(log, "ibis", match=match)
    assert ([hit.length for hit in found.hits], found.warnings) == ([len(WHOLE)] * 2, [])


def test_a_fork_finds_what_was_saved_for_its_parent(tmp_path, log, seqs):
    seq = log_cut(log, saved_result(tmp_path))
    assert seqs(log.fork("child"), "ibis") == [seq]


def replaced(path, make):
    private = path.rename(path.parents[1] / "private.txt")
    make(private, path)
    return path


def linked_folder(path):
    path.parent.symlink_to(path.parent.rename(path.parents[1] / "elsewhere"))
    return path


NOT_DSHS = {
    "any file": lambda store: save(store / "private", "keys.txt"),
    "another name in the store": lambda store: save(saved_result(store).parent / "more", "keys.txt"),
    "another session's": lambda store: saved_result(store, "stranger"),
    "a relative path": lambda store: saved_result(store).relative_to(store),
    "a symbolic link": lambda store: replaced(saved_result(store), os.symlink),
    "a hard link": lambda store: replaced(saved_result(store), os.link),
    "a linked folder": lambda store: linked_folder(saved_result(store)),
}
if os.name == "posix":  # Windows has neither pipes among its files nor these modes
    NOT_DSHS["a pipe"] = lambda store: replaced(saved_result(store), lambda _, path: os.mkfifo(path))
    NOT_DSHS["an ordinary folder"] = lambda store: ((path := saved_result(store)).parent.chmod(0o755), path)[1]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(each, marks=[pytest.mark.symlink] * (each in ("a symbolic link", "a linked folder")))
        for each in NOT_DSHS
    ],
)
def test_a_printed_path_makes_us_read_no_other_file(tmp_path, log, seqs, monkeypatch, case):
    monkeypatch.chdir(tmp_path)
    path = NOT_DSHS[case](tmp_path)
    cut = log_cut(log, path)
    _, streamed = log.tool("bash", {}, f"{END}\n[output truncated; full output: {path}]")
    assert seqs(log, "ibis", match="auto") == []
    assert seqs(log, "last lines") == [cut, streamed]


@pytest.mark.parametrize(
    ("folder", "is_own"),
    [
        (r"c:\users\ann\AppData\Local\Temp\dsh-spill-Ab12Cd", True),
        (r"D:\Scratch\dsh-spill-Ab12Cd", True),
        (r"C:\Users\Anna", False),
        (r"C:\Users\Ann\..\Bo", False),
        (r"\\server\share\Users\Ann", False),
    ],
)
def test_on_windows_a_file_must_be_in_the_users_profile_or_temporary_folder(monkeypatch, folder, is_own):
    for name, value in {"USERPROFILE": r"C:\Users\Ann", "TEMP": r"D:\Scratch", "TMP": ""}.items():
        monkeypatch.setenv(name, value)
    assert spills._lies_in_own_folder(PureWindowsPath(folder, "session-0123456789ab", "0123456789ab-a.txt")) is is_own


@pytest.mark.parametrize("match", ["exact", "ranked"])
@pytest.mark.parametrize("restart", [False, True], ids=["same process", "new process"])
def test_a_file_that_has_gone_gives_a_warning_and_leaves_the_cache(tmp_path, log, pool, find, match, restart):
    path = saved_result(tmp_path)
    seq = log_cut(log, path)
    assert find(log, "ibis", match=match).total == 1
    path.unlink()
    found = find(log, "ibis", match=match, using=IndexPool(tmp_path) if restart else pool)
    [warning] = found.warnings
    assert found.total == 0 and f"seq {seq} " in warning and "gone" in warning
    assert not any(b"ibis" in file.read_bytes() for file in cache_root(tmp_path).glob("*/*"))


def log_running_job(tmp_path, log):
    stream = save(tmp_path / "dsh-subprocess-Ab12Cd", "dsh-subprocess-7-1-0123456789ab-stdout.log")
    notice = f"[some output was dropped from memory; full output: {stream}]"
    return log.tool("job_output", {}, f"{END}{notice}\n[status: running]")[1]


def cached(home, words):
    return any(words in file.read_bytes() for file in cache_root(home).glob("*/*"))


@pytest.mark.parametrize("match", ["exact", "ranked"])
def test_the_file_of_a_job_is_searched_only_where_no_hook_may_rewrite_results(tmp_path, log, find, match):
    log_running_job(tmp_path, log)
    assert find(log, "ibis", match=match).total == 1
    write_config(tmp_path, "[hooks.mask]\npath = 'mask.py'")
    assert find(log, "ibis", match=match, using=IndexPool(tmp_path)).total == 0
    assert not cached(tmp_path, b"ibis")


@pytest.mark.parametrize("searched_again", [False, True])
def test_a_cache_of_an_earlier_release_is_removed_with_what_it_copied(tmp_path, log, find, searched_again):
    log_running_job(tmp_path, log)
    find(log, "ibis", match="ranked")
    (stamp,) = cache_root(tmp_path).glob("*/checked")
    stamp.unlink()
    assert cached(tmp_path, b"ibis")
    write_config(tmp_path, "[hooks.mask]\npath = 'mask.py'")
    if searched_again:
        find(log, "last lines", using=IndexPool(tmp_path))
    else:
        sweep_caches(tmp_path, "search")
    assert not cached(tmp_path, b"ibis")


async def test_such_a_cache_is_also_removed_when_the_hooks_start(tmp_path):
    for name, files in (("old", ["source", "text"]), ("new", ["checked", "source", "text"])):
        (folder := cache_root(tmp_path) / name).mkdir(parents=True)
        for file in files:
            (folder / file).touch()
    async with Sim(tmp_path, tmp_path / "work", ScriptedModel(), suite=SUITE) as sim:
        await sim.run("Hello.")
    assert [folder.name for folder in cache_root(tmp_path).iterdir()] == ["new"]
