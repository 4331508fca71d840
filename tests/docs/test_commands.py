"""The pages about the command line hold: their examples run, and their tables match what the commands do."""

import argparse
import importlib
import re
import shlex

import pytest

from dsh_hooks.cli import COMMANDS
from dsh_hooks.cli.doctor import host
from tests.docs.pages import ROOT, blocks
from tests.support.commands import run_command
from tests.support.logs import Log

DOCS = ROOT / "docs"
COMMAND_TABLES, _, JSON_TABLE = (DOCS / "command-line.md").read_text("utf-8").partition("\n## JSON")


def examples(page):
    return [shlex.split(line, comments=True) for block in blocks(DOCS / page, "sh") for line in block.splitlines()]


def options_of(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"dsh_hooks.cli.{command}").configure(parser)
    return set(re.findall(r"--[a-z-]+", parser.format_usage()))


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(host, "try_features", lambda *args: ())  # it has tests of its own, and costs a boot of DSH
    log = Log(tmp_path / "sessions", "session-3fa9c2d1-0000-4000-8000-000000000000")
    while log.seq < 150:
        log.user("git push --force 之后出现超时")
    return lambda *arguments: run_command(capsys, tmp_path, *arguments)


@pytest.mark.parametrize(
    "page",
    ["command-line.md", "install.md", "memory.md", "search.md", "walk-through.md", "../README.md", "../README.zh.md"],
)
def test_the_examples_of_a_page_run_in_their_order(run, page):
    assert examples(page)
    for program, *arguments in examples(page):
        ran = run(*arguments)
        assert (program, ran.status, ran.err) == ("dsh-hooks", 0, ""), (arguments, ran.out)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_with_exactly_its_options(command):
    [usage] = re.findall(rf"^\| ((?:`\w+`, )?`{command}\b.*?) \| ", COMMAND_TABLES, re.MULTILINE)
    assert set(re.findall(r"--[a-z-]+", usage)) == options_of(command) - {"--json", "--sessions-dir"}


def test_json_has_exactly_the_keys_that_are_listed(run):
    rows = re.findall(r"^\| `(\w+)` \| (.*) \|(.*)\|$", JSON_TABLE, re.MULTILINE)
    assert {row[0] for row in rows} == {command for command in COMMANDS if "--json" in options_of(command)}
    arguments = {"doctor": []} | {command: rest for _, command, *rest in examples("command-line.md")}
    for command, keys, item_keys in rows:
        printed = run(command, *arguments[command], "--json").json
        assert list(printed) == re.findall(r"\w+", keys)
        if item_keys.strip():
            first_list = next(value for value in printed.values() if isinstance(value, list))
            assert list(first_list[0]) == re.findall(r"\w+", item_keys)
