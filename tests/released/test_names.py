"""Every public name of the released version keeps its members and arguments, and every command its options."""

import inspect
import re
from pkgutil import resolve_name

import pytest

from dsh_hooks.cli import main
from tests.released.record import members


def takes_every_call(now, before):
    """Whether `now` takes what `before` took, at the same places and under the same names, and needs no more."""
    old, new = before.parameters.values(), now.parameters.values()
    places, new_places = ([each.name for each in some if each.kind < each.VAR_POSITIONAL] for some in (old, new))
    named = [each for each in old if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    try:
        for given in (named, [each for each in named if each.default is each.empty]):
            by_place = [0 for each in given if each.kind is each.POSITIONAL_ONLY]
            now.bind(*by_place, **{each.name: 0 for each in given[len(by_place) :]})
    except TypeError:
        return False
    open_ended = {each.kind for each in old if each not in named}
    return new_places[: len(places)] == places and open_ended <= {each.kind for each in new}


def fault_in(line):
    """What has become of a line of names.txt, such as `dsh_realms.Step:add(self, name, text)`; None if it holds."""
    name, member, parameters = re.fullmatch(r"([\w.]+)(?::(\w+))?(?:\((.*)\))?", line).groups()
    try:
        value = resolve_name(name)
    except (ImportError, AttributeError):
        return "is gone"
    if member:
        if not (hasattr(value, member) or member in members(value)):
            return "is gone"
        value = getattr(value, member, None)
    if parameters is None:
        return None
    now = inspect.signature(value)
    return None if takes_every_call(now, inspect.signature(eval(f"lambda {parameters}: 0"))) else f"now takes {now}"


def test_the_public_names_keep_their_members_and_arguments(released):
    lines = (released / "names.txt").read_text().splitlines()
    assert [f"{line} {fault}" for line in lines if (fault := fault_in(line))] == []


@pytest.mark.parametrize(
    "line",
    [
        "dsh_realms.Leap",
        "dsh_realms.Step:subtract",
        "dsh_realms.Step:add(self, text, name)",
        "dsh_realms.Step:add(self, name)",
        "dsh_realms.Step:add(self, name, text=...)",
        "dsh_realms.Step:add(self, name, text, *, colour=...)",
    ],
)
def test_each_kind_of_break_would_be_noticed(line):
    assert fault_in(line)


def test_the_commands_keep_their_options(released, capsys):
    for command, *options in map(str.split, (released / "commands.txt").read_text().splitlines()):
        with pytest.raises(SystemExit):
            main([command, "--help"])
        assert set(options) <= set(re.findall(r"--[a-z-]+", capsys.readouterr().out)), command
