"""A home with every built-in hook and the unruly one, and ways to get at the child."""

import json
import time
from pathlib import Path

import psutil

from dsh_hooks.setup import install
from dsh_hooks.setup.configured import current_plan, notebook_of
from dsh_realms.testing import ScriptedModel
from tests.support.hooks import write_config
from tests.support.windows import children

UNRULY = json.dumps(str(Path(__file__).with_name("unruly.py")))


def place(folder, settings="", **row):
    """The first three arguments of a launcher."""
    write_config(folder / "home", f"{settings}\n[hooks.unruly]\npath = {UNRULY}\n")
    install(folder / "home", config=row)
    return folder / "home", folder / "work", ScriptedModel()


def child_of(dsh):
    (child,) = children(dsh)
    return child


def eventually(condition, seconds=30):
    """For what another process does in its own time."""
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def await_restarts(dsh, count):
    eventually(lambda: dsh.log.count("Python is running again") >= count)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def last_request(dsh, prompt, session, *replies):
    dsh.model.queue(*replies, session=session)
    assert dsh.run(prompt, session).reason == "completed"
    return dsh.model.steps(session)[-1]


def notes_of(home, session):
    return notebook_of(current_plan(home)).read(session).notes


def outcomes_of(home, session):
    return [note.outcome for note in notes_of(home, session) if note.outcome]
