"""On the real DSH: the child is missing, dead, frozen or silent."""

import contextlib
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from dsh_realms.testing import Dsh, DshError, Reply, call
from tests.faults.rig import await_restarts, child_of, eventually, has_ended, last_request, outcomes_of, place

WORK = call("unruly", do="work")


def with_python_that(folder, code):
    (folder / "site").mkdir()
    (folder / "site" / "sitecustomize.py").write_text(code)
    return Dsh(*place(folder), env={"PYTHONPATH": str(folder / "site")})


def frozen(folder):
    with Dsh(*place(folder)) as dsh:
        child = child_of(dsh)

        def freeze(_):
            child.suspend()
            return call("bash", command="true", description="Nothing")

        last_request(dsh, "go", "main", WORK, freeze, call("context_new_window", checkpoint="Thawed."))
        return dsh, has_ended(child)


def blocked(folder):
    with Dsh(*place(folder)) as dsh:
        last_request(dsh, "block", "main")
        return dsh, last_request(dsh, "hello", "main")


def silent(folder):
    with with_python_that(folder, "import time; time.sleep(600)") as dsh:
        child, request = child_of(dsh), last_request(dsh, "go", "main")
    return dsh, request, child


@pytest.fixture(scope="module")
def waited(tmp_path_factory):
    """Each of these sits out the 5 s of silence, so they do it side by side."""
    with ThreadPoolExecutor() as pool:
        yield {each: pool.submit(each, tmp_path_factory.mktemp("waited")) for each in (frozen, blocked, silent)}


def test_a_frozen_child_is_replaced_and_the_turn_goes_on(waited):
    dsh, ended = waited[frozen].result()
    assert ended and "Python was silent for 5 s" in dsh.log
    assert outcomes_of(dsh.home, "main") == ["done"] and "Thawed." in dsh.model.steps()[-1].text


def test_a_hook_that_blocks_the_process_is_named(waited):
    dsh, request = waited[blocked].result()
    assert "hook unruly is blocking the process" in dsh.log and "[context]" in request.tail


def test_a_python_that_never_answers_holds_dsh_up_for_5_seconds_and_is_not_left_behind(waited):
    dsh, request, child = waited[silent].result()
    assert "Python has been silent for 5 s" in dsh.log and "context_notes" not in request.tools
    eventually(lambda: has_ended(child))


def test_without_python_the_turn_goes_on_and_the_log_says_why(tmp_path):
    with Dsh(*place(tmp_path, python=tmp_path / "gone")) as dsh:
        assert "context_notes" not in last_request(dsh, "go", "main").tools
    assert dsh.log.count(f"Python could not be started from {tmp_path / 'gone'}") == 1


def test_a_python_that_dies_at_once_has_its_last_words_in_the_log(tmp_path):
    with with_python_that(tmp_path, "import os; os.write(2, b'No such module.\\n'); os._exit(3)") as dsh:
        last_request(dsh, "go", "main")
    assert "dsh-hooks: No such module." in dsh.log and dsh.log.count("Python exited with status 3") == 1


@pytest.mark.parametrize(
    ("settings", "row", "message"),
    [
        ("langauge = 'zh'", {}, "config.toml: langauge is not known. The nearest valid key is language"),
        ("", {"realmRollover": "no"}, 'realmRollover in cordis.patch.yml must be true or false, not "no"'),
    ],
)
def test_a_bad_setting_turns_us_off_with_one_message(tmp_path, settings, row, message):
    with Dsh(*place(tmp_path, settings, **row)) as dsh:
        assert "context_notes" not in last_request(dsh, "go", "main").tools
    assert dsh.log.count("dsh-hooks:") == 1 and message in dsh.log


def test_a_child_killed_in_a_step_or_a_tool_comes_back_ever_later_with_the_same_tools(tmp_path):
    with Dsh(*place(tmp_path)) as dsh:
        last_request(dsh, "die", "main")
        await_restarts(dsh, 1)
        assert last_request(dsh, "late-die", "main").text.count("late-die") == 1
        await_restarts(dsh, 2)
        (result,) = last_request(dsh, "go", "main", call("unruly", do="die")).results
        assert result.is_error and "Python exited" in result.text
        await_restarts(dsh, 3)
        assert "Unruly was here." in last_request(dsh, "hello", "main").tail
    assert re.findall(r"next try in (\S+) s", dsh.log) == ["0", "0.5", "1"]
    assert all(later.extends(earlier) for earlier, later in pairwise(dsh.model.steps()))


@pytest.mark.shell
def test_requests_for_a_new_window_are_settled_once_whenever_the_child_is_killed(tmp_path):
    def kill(restarts):
        child_of(dsh).kill()
        await_restarts(dsh, restarts)

    with Dsh(*place(tmp_path)) as dsh:
        dsh.model.summary = lambda _: kill(1) or "Summarised."
        last_request(dsh, "go", "compacting", WORK, call("context_new_window"))
        assert last_request(dsh, "go on", "compacting").text.count("[new window: done]") == 1

        gate = call("bash", command="touch waiting; until [ -e go ]; do sleep 0.02; done", description="Wait")
        both = Reply(calls=[*call("context_new_window", checkpoint="Survivor.").calls, *gate.calls])
        with ThreadPoolExecutor() as pool:
            request = pool.submit(last_request, dsh, "go", "waiting", WORK, both)
            eventually((dsh.workspace / "waiting").exists)
            kill(2)
            (dsh.workspace / "go").touch()
        assert "[new window: done]" in request.result().tail and "Survivor." in request.result().text
    assert [outcomes_of(dsh.home, each) for each in ("compacting", "waiting")] == [["done"], ["done"]]
    assert len(dsh.model.summaries) == 1


def test_no_child_is_left_when_dsh_exits_or_is_killed(tmp_path):
    def get_stuck():
        with contextlib.suppress(DshError):
            dsh.run("block")

    with Dsh(*place(tmp_path)) as dsh, ThreadPoolExecutor() as pool:
        children = [child_of(dsh)]
        dsh.restart()
        children.append(child_of(dsh))
        pool.submit(get_stuck)
        dsh.wait_for_log("unruly: blocking")
        dsh.restart(kill=True)
        children.append(child_of(dsh))
        dsh._process.stop(kill=True)
        eventually(lambda: all(map(has_ended, children)))
