"""Each test here runs twice: on the simulated host, and on the real DSH."""

import asyncio
import contextlib
import inspect
import json
from pathlib import Path

import pytest

from dsh_base.config.settings import config_path
from dsh_base.storage.files import write_atomically
from dsh_hooks.setup import install
from dsh_hooks.suite import SUITE
from dsh_realms.testing import Dsh, ScriptedModel, Sim, WebDsh

SMALL = {"window": 60_000, "max_tokens": 4_000, "compaction": {"headroomTokens": 16_000}}


class Blocking:
    """A `Sim` whose methods block, as those of the real launchers do."""

    def __init__(self, sim, runner):
        self._sim, self._runner = sim, runner

    def __getattr__(self, name):
        member = getattr(self._sim, name)
        return (lambda *args: self._runner.run(member(*args))) if inspect.iscoroutinefunction(member) else member


@contextlib.contextmanager
def simulated(*arguments, **options):
    with asyncio.Runner() as runner:
        sim = runner.run(Sim(*arguments, suite=SUITE, **options).__aenter__())
        yield Blocking(sim, runner)
        runner.run(sim.__aexit__())


def launch(kind, *arguments, **options):
    return (simulated if kind == "sim" else Dsh)(*arguments, **options)


def prepare(folder, *hooks):
    """A home with only the named hooks of this folder, and a workspace with instructions."""
    home, workspace = folder / "home", folder / "work"
    tables = [f"[hooks.{name}]\nenabled = false" for name in SUITE.hooks]
    tables += [f"[hooks.{name}]\npath = {json.dumps(str(Path(__file__).with_name(f'{name}.py')))}" for name in hooks]
    write_atomically(config_path(home), "\n".join(tables).encode())
    write_atomically(workspace / "AGENTS.md", b"Indent with tabs.")
    install(home)
    return home, workspace, ScriptedModel()


@pytest.fixture(scope="module", params=["sim", "dsh"])
def host(request, tmp_path_factory):
    """An engine at root, which compacts at 40,000 tokens."""
    with launch(request.param, *prepare(tmp_path_factory.mktemp("root"), "probe"), **SMALL) as running:
        yield running
        assert "dsh-hooks:" not in running.log


@pytest.fixture(scope="module", params=["sim", "dsh"])
def presets(request, tmp_path_factory):
    """An engine in each preset's realm."""
    place = prepare(tmp_path_factory.mktemp("presets"), "probe")
    with simulated(*place, engines=["standard", "minimal"]) if request.param == "sim" else WebDsh(*place) as running:
        yield running


@pytest.fixture
def sid(request):
    return request.node.originalname
