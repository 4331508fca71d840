"""`install` and `uninstall` when the process dies, the disk is full or another one runs."""

import errno
import itertools
import os
import subprocess
import sys

import pytest

from dsh_hooks.cli import main
from dsh_hooks.setup import install, row_config
from dsh_hooks.setup.patchfile import read_patches
from tests.hooks.setup.samples import WITH_ROWS

ORIGINAL = WITH_ROWS["block"]

DIE_AT_A_WRITE = """
import os, sys
from pathlib import Path
from dsh_hooks import setup
import filelock, ruamel.yaml

command, home, left = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])

def die_in_time(frame, event, function):
    global left
    writes = ("open", "write", "flush", "fsync", "replace", "chmod", "chown")
    if event == "c_return" and function.__name__ in writes and function.__self__.__class__ is not str:
        left -= 1
        if not left:
            os._exit(9)

sys.setprofile(die_in_time)
getattr(setup, command)(home)
"""


@pytest.fixture
def patch(tmp_path):
    path = tmp_path / "cordis.patch.yml"
    path.write_bytes(ORIGINAL)
    return path


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_death_after_any_write_leaves_the_old_file_or_the_new(tmp_path, patch, command):
    install(tmp_path)
    installed, seen = patch.read_bytes(), set()
    for count in itertools.count(1):
        patch.write_bytes(ORIGINAL if command == "install" else installed)
        status = subprocess.run([sys.executable, "-c", DIE_AT_A_WRITE, command, tmp_path, str(count)]).returncode
        if status != 9:
            break
        seen.add(patch.read_bytes())
    assert status == 0
    assert seen == {ORIGINAL, installed}


def test_a_full_disk_leaves_the_file_and_no_draft(tmp_path, patch, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert main(["install", "--home", str(tmp_path)]) == 2
    assert f"{patch}: No space left" in capsys.readouterr().err
    assert patch.read_bytes() == ORIGINAL
    assert [path for path in tmp_path.iterdir() if path.is_file()] == [patch]


def test_installs_at_the_same_time_make_one_row_and_lose_no_key(tmp_path, patch):
    script = """
import pathlib, sys, filelock, ruamel.yaml
from dsh_hooks.setup import install
print(flush=True)
input()
install(pathlib.Path(sys.argv[1]), config={sys.argv[2]: 1})
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    children = [subprocess.Popen([sys.executable, "-c", script, tmp_path, key], **pipes) for key in "abcde"]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write(b"\n")
        child.stdin.flush()
    for child in children:
        child.communicate()
    assert row_config(tmp_path).keys() == {"python", *"abcde"}
    assert len(read_patches(patch)) == 3
