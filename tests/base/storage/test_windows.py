"""What Windows needs of our files. Its rules for paths are tested everywhere, since Wine does not enforce them."""

import sys
import threading
from pathlib import PureWindowsPath

import pytest

from dsh_base.storage import Flags, escape_id, files, openable, paths, session_file, unescape_id, write_atomically
from dsh_hooks.archive import find_session, list_sessions, root_of
from tests.support.logs import Log
from tests.support.rig import cli

HOME = PureWindowsPath(r"C:\Users\某位用户\.dsh")
PROJECT = "--C-Users-" + escape_id("某位用户的文档里一个名字相当长的项目文件夹") * 2 + "--"
TRANSCRIPT = HOME / "sessions" / PROJECT / ("session-" + "0" * 36) / "session.v4.jsonl.zstd"


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr(paths, "ON_WINDOWS", True)


def test_a_path_past_the_limit_gets_the_prefix_and_each_file_has_one_spelling(on_windows):
    assert len(str(TRANSCRIPT)) > 260
    assert openable(TRANSCRIPT) == openable(openable(TRANSCRIPT)) == rf"\\?\{TRANSCRIPT}"
    assert openable(PureWindowsPath(openable(TRANSCRIPT)).parents[2]) == str(HOME / "sessions")
    shared = rf"\\server\share\{PROJECT}\{PROJECT}"
    assert openable(shared) == openable(openable(shared)) == rf"\\?\UNC\server\share\{PROJECT}\{PROJECT}"


@pytest.mark.parametrize("length", range(140, 201, 5))
def test_no_file_of_a_session_is_too_long_to_open(on_windows, length):
    path = session_file(HOME / "context-budget/rollover/claims", "x" * length, ".123456.99999.0123456789ab.claim")
    assert path.startswith("\\\\?\\") or len(path) < 248
    assert not (path.startswith("\\\\?\\") and "/" in path), "the prefix turns off the reading of / as a separator"


@pytest.mark.parametrize("session_id", ["con", "NUL", "aux.1", "com3", "Lpt9", "console"])
def test_an_id_never_names_a_device(on_windows, session_id):
    path = PureWindowsPath(session_file(HOME, session_id, ".jsonl"))
    assert path.name.partition(".")[0].upper() not in ("CON", "NUL", "AUX", "COM3", "LPT9")
    assert unescape_id(path.stem) == session_id
    assert (path.stem == session_id) == (session_id == "console")


def test_a_flag_for_such_an_id_is_posted_claimed_and_finished(tmp_path):
    flags = Flags(tmp_path)
    for session_id in ("nul", "x" * 200):
        flags.post(session_id, {"ts": 1})
        assert flags.waiting() == [session_id]
        with flags.claim(session_id) as claim:
            assert [each for each, _ in flags.claimed()] == [session_id]
            claim.finish()
    assert flags.claimed() == []


def test_a_session_in_a_folder_with_a_long_name_is_found(tmp_path):
    root = tmp_path / "sessions"
    Log(root, "main").user("hello")
    (project,) = root.iterdir()
    project.rename(openable(root / PROJECT))
    (listed,) = list_sessions(root)
    assert listed == find_session(root, "main") and root_of(listed.path) == root
    assert str(listed.path).startswith("\\\\?\\") == (sys.platform == "win32")
    assert "hello" in cli(tmp_path, "search", "hello").stdout


def test_a_file_is_replaced_once_its_reader_has_let_go(tmp_path, monkeypatch):
    path, waiting = tmp_path / "flag", threading.Event()
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        monkeypatch.setattr(files.time, "sleep", lambda _: (waiting.set(), reader.close()))
        write_atomically(path, b"new")
    assert (path.read_bytes(), waiting.is_set()) == (b"new", sys.platform == "win32")


def test_a_command_prints_utf_8_whatever_the_code_page_and_spells_out_no_line_end(tmp_path, monkeypatch):
    Log(tmp_path / "sessions", "main").user("第一行\r\n第二行\rend")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "第一行\n第二行\\rend" in cli(tmp_path, "read", "main").stdout
    assert "第二行" in cli(tmp_path, "export", "main").stdout
