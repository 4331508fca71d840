"""The process dies after each write to notes, flags and caches; or the disk fills at each byte."""

import asyncio
import errno
import itertools
import multiprocessing
import os
import sys

import pytest

from dsh_base.storage.flags import Flags
from dsh_hooks.flags import rollover_flags
from dsh_hooks.notebook import Note, Notebook
from dsh_hooks.suite import SUITE
from dsh_realms.testing import ScriptedModel, Sim, call
from tests.faults.rig import notes_of, outcomes_of
from tests.support.commands import run_command
from tests.support.full_disk import room_for

WRITES = {"write", "writelines", "flush", "fsync", "truncate", "replace", "rename", "unlink", "mkdir"}
WRITERS = ("notebook.py", "flags.py", "files.py", "cache.py", "pathlib.py", "_local.py")
SCRIPT = [
    call("work"),
    call("context_notes", action="write", text="first note"),
    call("context_history_search", query="needle"),
    call("context_new_window", checkpoint="second note"),
]


def host(home, workspace="work", **options):
    tools = {"work": lambda: "hay " * 2000 + "needle"}
    return Sim(home, home / workspace, ScriptedModel(), suite=SUITE, tools=tools, **options)


def die_after_a_write(home, left):
    def count(frame, event, function):
        nonlocal left
        if event == "c_return" and function.__name__ in WRITES and frame.f_code.co_filename.endswith(WRITERS):
            left -= not isinstance(function.__self__, str)
            if not left:
                os._exit(9)

    async def turn():
        async with host(home) as sim:
            sim.model.queue(lambda _: sys.setprofile(count) or SCRIPT[0], *SCRIPT[1:])
            await sim.run("Go.")

    asyncio.run(turn())


def in_a_process(function, *arguments):
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload([__name__, *SUITE.hooks.values(), "filelock"])
    process = context.Process(target=function, args=arguments)
    process.start()
    process.join()
    return process.exitcode


async def test_death_after_any_write_loses_no_acknowledged_note_and_leaves_no_request_open(tmp_path, capsys):
    endings = set()
    for count in itertools.count(1):
        home = tmp_path / str(count)
        status = in_a_process(die_after_a_write, home, count)
        (transcript,) = home.rglob("session.v4.jsonl")
        acknowledged = transcript.read_text("utf-8").count('"tool/result"')
        flags = rollover_flags(home)
        requested = bool(flags.waiting() or flags.claimed() or outcomes_of(home, "main"))
        assert requested or acknowledged < 4

        async with host(home, config={"hooks": {"rollover": {"expireAfterSeconds": 2}}}) as sim:
            await sim.clock.advance(15)
        assert run_command(capsys, home, "notes", "main", "--add", "afterwards").status == 0
        texts = [note.text for note in notes_of(home, "main") if note.is_checkpoint]
        assert texts[-1] == "afterwards" and texts[:-1] == ["first note", "second note"][: len(texts) - 1]
        assert len(texts) - 1 >= acknowledged // 2
        assert (len(outcomes_of(home, "main")), flags.waiting(), flags.claimed()) == (requested, [], [])
        hits = run_command(capsys, home, "search", "hay needle", "--json").json["hits"]
        assert [hit["type"] for hit in hits] == ["tool/result"] * bool(acknowledged)
        endings.update(outcomes_of(home, "main"))
        if status != 9:
            break
    assert status == 0 and count > 30 and endings == {"expired", "failed", "done"}


def test_a_note_torn_at_any_byte_is_an_error_and_does_not_spoil_the_next(tmp_path):
    notebook, torn = Notebook(tmp_path), Note(ts=1, source="model", text="撕裂 torn")
    for room in range(40):
        notebook.append(str(room), Note(ts=1, source="model", text="before"))
        with pytest.raises(OSError, match=os.strerror(errno.EFBIG)), room_for(notebook.size(str(room)) + room):
            notebook.append(str(room), torn)
        notebook.append(str(room), Note(ts=1, source="model", text="after"))
        pages = notebook.read(str(room))
        assert ([note.text for note in pages.notes], pages.warnings) == (["before", "after"], [])


def test_a_flag_that_does_not_fit_leaves_the_waiting_one_and_no_draft(tmp_path):
    flags = Flags(tmp_path)
    flags.post("s1", {"ts": 1})
    with pytest.raises(OSError, match=os.strerror(errno.EFBIG)), room_for(4):
        flags.post("s1", {"ts": 2})
    assert flags.peek("s1") == {"ts": 1} and not list(tmp_path.glob("*.tmp"))


async def test_on_a_full_disk_the_model_is_told_the_window_is_kept_and_search_still_works(tmp_path):
    async with host(tmp_path) as sim:
        offload = sim.clock.offload

        def cramped(work):
            with room_for(10):
                return work()

        sim.clock.offload = lambda work: offload(lambda: cramped(work))
        sim.model.queue(*SCRIPT)
        assert (await sim.run("Go.")).reason == "completed"
        note, search, window = (step.results[0] for step in sim.model.steps()[2:])
        assert note.is_error and window.is_error and os.strerror(errno.EFBIG) in note.text
        assert "hay needle" in search.text and "hay hay" in sim.model.steps()[-1].text
        sim.clock.offload = offload
        sim.model.queue(*SCRIPT[1:])
        await sim.run("There is room again.")
    assert [note.text for note in notes_of(tmp_path, "main") if note.is_checkpoint] == ["first note", "second note"]
    assert outcomes_of(tmp_path, "main") == ["done"]
