"""On the real DSH: the child dies or freezes inside a hook. No turn hangs, and no tool runs twice."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dsh_realms.testing import Call, Reply, call
from tests.faults.rig import await_restarts, child_of, eventually, last_request
from tests.support.hooks import write_config
from tests.support.rig import launch, shell

MORTAL = f"[hooks.mortal]\npath = {json.dumps(str(Path(__file__).with_name('mortal.py')))}\n"
GUARD_DOWN = "a required hook is not working. Tell the user. mortal: Python "


def run_once(dsh, session):
    """The result of a command, and how many times it ran."""
    (result,) = last_request(dsh, "go", session, shell(f"echo ran >> {session}; echo raw output")).results
    marks = dsh.workspace / session
    return result, marks.read_text().count("ran") if marks.exists() else 0


@pytest.mark.parametrize(
    "sessions", [("freeze-after", "die-after", "die-before"), ("freeze-stopping", "die-stopping", "die-opened")]
)
def test_without_its_hook_a_call_runs_once_and_keeps_its_result(tmp_path, sessions):
    with launch(tmp_path, f"{MORTAL}required = false") as dsh:
        for restarts, session in enumerate(sessions, 1):
            result, runs = run_once(dsh, session)
            assert (runs, result.is_error) == (1, False)
            assert ("raw output" in result.text) or not session.endswith("after")
            await_restarts(dsh, restarts)
        assert run_once(dsh, "healthy") == (("bash", "Seen by the hook.", False), 1)


def test_the_calls_of_a_required_hook_fail_with_the_cause(tmp_path):
    with launch(tmp_path, MORTAL) as dsh:
        cases = [("freeze-before", "was silent", 0), ("die-before", "exited", 0), ("die-after", "exited", 1)]
        for restarts, (session, cause, expected_runs) in enumerate(cases, 1):
            result, runs = run_once(dsh, session)
            assert result.is_error and GUARD_DOWN + cause in result.text
            assert runs == expected_runs and "raw output" not in result.text
            await_restarts(dsh, restarts)
        assert run_once(dsh, "healthy") == (("bash", "Seen by the hook.", False), 1)


@pytest.mark.parametrize("required", [True, False])
def test_a_required_hook_guards_even_when_python_never_starts(tmp_path, required):
    (tmp_path / "site").mkdir()
    with launch(tmp_path, MORTAL, env={"PYTHONPATH": str(tmp_path / "site")}) as dsh:
        write_config(dsh.home, f"{MORTAL}required = {json.dumps(required)}")
        last_request(dsh, "go", "first")
        (tmp_path / "site" / "sitecustomize.py").write_text("import os; os._exit(3)")
        dsh.restart()
        result, runs = run_once(dsh, "unguarded")
        assert (GUARD_DOWN + "exited with status 3" in result.text, runs) == (required, 0 if required else 1)
        assert not last_request(dsh, "go", "other", call("glob", pattern="*")).results[0].is_error


def test_without_python_a_hook_that_never_loaded_is_a_guard_until_the_user_opts_out(tmp_path):
    with launch(tmp_path, MORTAL, row={"python": str(tmp_path / "gone")}) as dsh:
        result, runs = run_once(dsh, "guarded")
        assert GUARD_DOWN in result.text and runs == 0
        assert all("required = false under [hooks.mortal]" in text for text in (result.text, dsh.log))
        write_config(dsh.home, f"{MORTAL}required = false")
        assert run_once(dsh, "opted-out")[1] == 1
        write_config(dsh.home, "[hooks.budget]\nreminderRemainingPct = 40")
        assert run_once(dsh, "built-in")[1] == 1


def test_a_call_that_no_hook_names_does_not_wait_for_python(tmp_path):
    """The child is frozen from before the first call until the second has run. Asking it would get it replaced."""
    with launch(tmp_path, MORTAL) as dsh:
        child = child_of(dsh)
        thawed = dsh.workspace / "thaw"

        def freeze(_):
            child.suspend()
            return Reply(calls=[Call("glob", {"pattern": "*"}), Call("write", {"file_path": "thaw", "content": "now"})])

        with ThreadPoolExecutor() as pool:
            request = pool.submit(last_request, dsh, "go", "main", freeze)
            eventually(thawed.exists)
            child.resume()
        assert [result.is_error for result in request.result().results] == [False, False]
        assert child_of(dsh) == child
