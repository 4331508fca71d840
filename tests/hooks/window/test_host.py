"""A chosen window, as the real DSH sends and logs it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_hooks.cli import main
from dsh_hooks.setup import install
from dsh_hooks.window.choices import window_flags
from dsh_realms import read_status_files
from dsh_realms.testing.dsh import Dsh, run_headless
from dsh_realms.testing.model import ScriptedModel, call
from tests.support.windows import children, sent, until


def ask(home, session, size):
    assert main(["--home", str(home), "window", session, size]) == 0


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("window")
    install(folder / "home")
    with Dsh(folder / "home", folder / "work", ScriptedModel()) as running:
        yield running


@pytest.mark.parametrize(("explicit", "usual"), [(None, 256_000), (40_000, 40_000)])
def test_three_interleaved_sessions_keep_their_own_windows_and_get_the_default_back(tmp_path, explicit, usual):
    home = tmp_path / "home"
    install(home)
    with Dsh(home, tmp_path / "work", ScriptedModel(), agent_max_tokens=explicit) as dsh:

        def round_of_turns():
            together = threading.Barrier(3)
            dsh.model.script = lambda request: (together.wait(60), "done")[1]
            with ThreadPoolExecutor(3) as pool:
                assert {turn.reason for turn in pool.map(lambda name: dsh.run("go", name), "abc")} == {"completed"}
            return [sent(dsh, name) for name in "abc"]

        def header(name):
            return [each["data"]["header"] for each in dsh.events(name) if each["type"] == "request/header"][-1]

        ask(home, "a", "300K")
        stock, narrow, narrower = (1_000_000, usual), (307_200, min(usual, 76_800)), (131_072, 32_768)
        assert round_of_turns() == [narrow, stock, stock]
        ask(home, "b", "128k")
        assert round_of_turns() == [narrow, narrower, stock]
        ask(home, "a", "default")
        ask(home, "b", "307,200")
        assert round_of_turns() == [stock, narrow, stock]
        ask(home, "b", "1M")
        assert round_of_turns() == [stock, stock, stock]
        assert header("a") == header("b") == header("c")
        assert window_flags(home).waiting() == []

        ask(home, "a", "128K")
        assert round_of_turns() == [narrower, stock, stock]
        dsh.restart()
        for name in "abc":
            dsh.resume(name)
        assert round_of_turns() == [narrower, stock, stock]
        ask(home, "a", "default")
        assert round_of_turns() == [stock, stock, stock]
        assert header("a") == header("c")


def test_a_request_made_during_a_step_applies_from_the_next_step(dsh):
    def ask_meanwhile(request):
        ask(dsh.home, "running", "300K")
        return call("bash", command="true", description="nothing")

    dsh.model.queue(ask_meanwhile, session="running")
    dsh.run("go", "running")
    assert [step.max_tokens for step in dsh.model.steps("running")] == [256_000, 76_800]


def test_an_engine_at_root_compacts_a_narrowed_session_too(dsh):
    dsh.model.queue("the " * 150_000, session="full")
    dsh.run("go", "full")
    ask(dsh.home, "full", "128K")
    dsh.run("go on", "full")
    dsh.run("and on", "full")
    assert dsh.model.steps("full")[-1].prompt_tokens < 131_072
    assert sum(event["type"] == "compaction/summary" for event in dsh.events("full")) == 1


def test_no_hook_of_ours_costs_a_step_the_round_trip_of_a_request(dsh):
    (posting,) = read_status_files(dsh.home)
    heard = {each["event"] for realm in posting.realms for hook in realm["hooks"] for each in hook["events"]}
    assert "PreStep" in heard and "Request" not in heard


def test_a_subagent_starts_at_the_default(dsh):
    ask(dsh.home, "parent", "300K")
    known = {step.session_id for step in dsh.model.steps()}
    task = call("subagent", description="look", prompt="Look around.")
    dsh.model.queue(task, session="parent")
    dsh.run("delegate", "parent")
    (child,) = until(lambda: {step.session_id for step in dsh.model.steps()} - known - {"parent"}, "the subagent")
    assert {step.max_tokens for step in dsh.model.steps("parent")} == {76_800}
    assert {step.max_tokens for step in dsh.model.steps(child)} == {256_000}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"window": "2M"}', "128K (131,072) to 1M (1,000,000)"),
        ('{"window": true}', "is not a size"),
        ("300K", "should hold JSON"),
    ],
)
def test_a_refused_flag_is_logged_and_noted_and_changes_nothing(dsh, content, cause):
    session = f"refused-{len(content)}-{len(cause)}"
    ask(dsh.home, session, "300K")
    dsh.run("go", session)
    window_flags(dsh.home).path(session).write_text(content)
    dsh.run("go on", session)
    assert sent(dsh, session) == (307_200, 76_800)
    dsh.wait_for_log(cause)
    (note,) = (dsh.home / "context-budget" / "notes" / f"{session}.jsonl").read_text().splitlines()
    assert cause in json.loads(note)["text"]
    assert not window_flags(dsh.home).is_raised(session)


def test_a_window_holds_while_the_child_is_down_and_is_handed_back(tmp_path):
    home, gate = tmp_path / "home", tmp_path / "gate"
    hook = "import os\nif os.path.exists(%r): os._exit(1)\ndef apply(ctx, config): pass\n" % str(gate)  # noqa: UP031
    install(home)
    (home / "context-budget" / "gate.py").write_text(hook)
    (home / "context-budget" / "config.toml").write_text('[hooks.gate]\npath = "gate.py"\n')
    with Dsh(home, tmp_path / "work", ScriptedModel()) as dsh:
        ask(home, "main", "300K")
        dsh.run("go")
        gate.touch()
        (child,) = children(dsh)
        child.kill()
        dsh.wait_for_log("next try in 0.5 s")
        dsh.run("go on")
        assert sent(dsh, "main") == (307_200, 76_800)

        gate.unlink()
        dsh.wait_for_log("Python is running again")
        dsh.model.queue(call("context_remaining"))
        dsh.run("how much is left?")
        assert sent(dsh, "main") == (307_200, 76_800)
        assert "307,200" in dsh.model.steps("main")[-1].results[0].text


def test_a_headless_session_takes_its_flag(tmp_path):
    home, model = tmp_path / "home", ScriptedModel()
    install(home)
    assert run_headless(home, tmp_path / "work", model, "begin").returncode == 0
    session = model.steps()[0].session_id
    ask(home, session.removeprefix("session-")[:8], "300K")
    assert run_headless(home, tmp_path / "work", model, "go on", session=session).returncode == 0
    assert [step.max_tokens for step in model.steps(session)] == [256_000, 76_800]
