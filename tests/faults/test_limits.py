"""Input past a limit is refused. Except on Windows, the process has too little memory to take it in."""

import subprocess
import sys

import pytest
import zstandard

from dsh_base.config.settings import config_path
from dsh_hooks.notebook import Notebook
from dsh_realms.hosts.dsh.pipe import MAX_MESSAGE_BYTES
from tests.support.hooks import write_config
from tests.support.logs import Log

GIB = 1 << 30
CAPPED = """
import runpy, sys
if sys.platform != "win32":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def command(home, *arguments, **options):
    argv = [sys.executable, "-c", CAPPED, "dsh_hooks", "--home", home, *arguments]
    done = subprocess.run(argv, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr
    return done


def hollow(path):
    """A file of 4 GiB that takes no room."""
    path.parent.mkdir(exist_ok=True, parents=True)
    path.touch()
    with path.open("r+b") as file:
        file.seek(4 * GIB)
        file.write(b"\0")
    return path


@pytest.fixture
def log(tmp_path):
    made = Log(tmp_path / "sessions")
    made.user("a needle")
    return made


def test_an_endless_note_is_refused(tmp_path, log):
    with hollow(tmp_path / "input").open() as endless:
        done = command(tmp_path, "notes", "s1", "--add", "-", stdin=endless)
    assert done.returncode == 2 and "40,000" in done.stderr


def test_a_huge_notes_file_is_refused(tmp_path, log):
    hollow(Notebook(tmp_path / "context-budget" / "notes").path("s1"))
    assert "reached the limit" in command(tmp_path, "notes", "s1").stderr


def test_a_deeply_nested_note_is_passed_over(tmp_path, log):
    path = Notebook(tmp_path / "context-budget" / "notes").path("s1")
    path.parent.mkdir(parents=True)
    path.write_text('{"text": "deep", "x": ' + "[" * 1_000_000 + '\n{"text": "shallow"}\n')
    done = command(tmp_path, "notes", "s1")
    assert "shallow" in done.stdout and "could not be read" in done.stdout + done.stderr


def test_a_long_query_is_refused(tmp_path, log):
    done = command(tmp_path, "search", "x" * 30_000)
    assert done.returncode == 2 and len(done.stderr) < 300


def test_a_huge_config_is_refused(tmp_path):
    write_config(tmp_path, "")
    hollow(config_path(tmp_path))
    assert "larger than the limit" in command(tmp_path, "hooks").stderr


def test_a_transcript_that_unpacks_to_gigabytes_is_refused(tmp_path, log):
    packer = zstandard.ZstdCompressor(level=1).compressobj()
    log.write_raw(b"".join(packer.compress(b"a" * (1 << 24)) for _ in range(128)) + packer.flush())
    done = command(tmp_path, "search", "needle")
    assert "unpacks to more than" in done.stderr


def test_the_child_refuses_deep_nesting_and_hangs_up_on_a_message_that_is_too_long():
    """The plugin never sends one that long, so whoever does is not the plugin."""
    head = b'{"jsonrpc":"2.0","id":%d,"method":"tool","params":'
    lines = [head % 1 + b"[" * 100_000, head % 2 + b'"' + b"x" * 2 * MAX_MESSAGE_BYTES + b'"}']
    argv = [sys.executable, "-c", CAPPED, "dsh_hooks.child"]
    done = subprocess.run(argv, input=b"\n".join([*lines, b""]), capture_output=True)
    (answer,) = done.stdout.splitlines()
    assert b"nested too deeply" in answer and (done.returncode, done.stderr) == (0, b"")
