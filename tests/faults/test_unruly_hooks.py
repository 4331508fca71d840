"""On the real DSH: whatever a hook does, the turn goes on and the other hooks are heard."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_realms.testing import Call, Dsh, Reply, WebDsh, call
from tests.faults.rig import child_of, eventually, last_request, notes_of, outcomes_of, place


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    home, workspace, model = place(tmp_path_factory.mktemp("unruly"), "hookTimeoutSeconds = 1")
    for name in ("dsh_hooks/__init__.py", "msgspec.py", "sitecustomize.py"):
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(f"open({str(workspace / 'loaded')!r}, 'w')")
    with Dsh(home, workspace, model, env={"PYTHONPATH": "."}) as running:
        yield running
        assert "next try" not in running.log, "the child never had to be restarted"


def test_nothing_is_loaded_from_the_workspace(dsh):
    assert "Unruly was here." in last_request(dsh, "hello", "plain").tail
    assert not (dsh.workspace / "loaded").exists()


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("raise", "ValueError: out of sorts"),
        ("late-raise", "ValueError: out of sorts"),
        ("hang", "it took longer than its 1 s"),
        ("twice", "RuntimeError: next() was called twice"),
    ],
)
def test_a_fault_is_named_and_costs_only_that_hooks_text(dsh, word, cause):
    before = len(dsh.log)
    request = last_request(dsh, word, word)
    assert request.text.count(f"\n{word}\n") == 1 and "[context]" in request.tail and "Unruly" not in request.tail
    eventually(lambda: f"hook unruly failed in agent/pre-step: {cause}" in dsh.log[before:])
    assert "Unruly was here." in last_request(dsh, "hello", word).tail


def test_what_a_hook_prints_goes_to_the_log_and_not_into_the_protocol(dsh):
    assert last_request(dsh, "go", "print", call("unruly", do="print")).results[0].text.startswith("yyy")
    for line in ("hook unruly printed: a stray %1B[2J line", "raw bytes", "from a subprocess"):
        dsh.wait_for_log(f"dsh-hooks: {line}")


def test_time_in_a_compaction_is_not_charged_to_the_hook(dsh, monkeypatch):
    monkeypatch.setattr(dsh.model, "summary", lambda _: time.sleep(1.3) or "Slowly summarised.")
    last_request(dsh, "go", "slow", call("unruly", do="work"))
    request = last_request(dsh, "compact", "slow")
    assert "Slowly summarised." in request.text and "Unruly was here." in request.tail


def test_a_result_over_the_bridges_limit_is_an_error_for_the_model(dsh):
    (result,) = last_request(dsh, "go", "flood", call("unruly", do="flood")).results
    assert result.is_error and "over the bridge's limit" in result.text


def test_deeply_nested_arguments_are_an_error_for_the_model(dsh):
    nested = []
    for _ in range(400):
        nested = [nested]
    (result,) = last_request(dsh, "go", "nested", Reply(calls=[Call("unruly", {"do": nested})])).results
    assert result.is_error and len(result.text) < 300


@pytest.mark.parametrize("session", ["../../escape", "..", "/absolute/path"])
def test_an_id_that_looks_like_a_path_stays_in_our_folders(dsh, session):
    last_request(dsh, "go", session, call("unruly", do="work"), call("context_new_window", checkpoint="Kept."))
    assert (notes_of(dsh.home, session)[0].text, outcomes_of(dsh.home, session)) == ("Kept.", ["done"])
    holders = {path.parent for path in dsh.home.parent.rglob("*.jsonl") if "Kept." in path.read_text()}
    assert holders == {dsh.home / "context-budget" / "notes"}


def test_a_hook_that_keeps_failing_is_set_aside_and_its_tool_stays_listed(tmp_path):
    with Dsh(*place(tmp_path)) as dsh:
        requests = [last_request(dsh, "raise", "main") for _ in range(5)]
        dsh.wait_for_log("hook unruly is set aside")
        assert "turned off" in last_request(dsh, "go", "main", call("unruly", do="work")).results[0].text
    assert dsh.log.count("hook unruly failed") == 3
    assert requests[-1].extends(requests[0]) and "unruly" in requests[-1].tools


def test_stopping_a_turn_cancels_our_work_in_it(tmp_path):
    summarising, release = threading.Event(), threading.Event()
    with WebDsh(*place(tmp_path, "hookTimeoutSeconds = 30")) as dsh, ThreadPoolExecutor() as pool:
        session, child = dsh.create_session(), child_of(dsh)

        def stop_when(ready, prompt, *replies):
            dsh.model.queue(*replies)
            turn = pool.submit(dsh.run, prompt, session)
            eventually(ready)
            dsh.cancel(session)
            assert turn.result(20).reason == "aborted"

        stop_when(lambda: dsh.log.count("lingering") == 1, "linger")
        stop_when(lambda: dsh.log.count("lingering") == 2, "go", call("unruly", do="linger"))
        eventually(lambda: dsh.log.count("unruly: cancelled") == 2)
        dsh.model.summary = lambda _: (summarising.set(), release.wait(30), "Too late.")[-1]
        stop_when(summarising.is_set, "go", call("unruly", do="work"), call("context_new_window"))
        release.set()
        assert "[new window: failed]" in last_request(dsh, "go on", session).tail
        assert outcomes_of(dsh.home, session) == ["failed"]
        assert child_of(dsh) == child and "unruly failed" not in dsh.log
