"""The test kit against stock DSH: if these fail, no other real-host test means anything."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from dsh_realms.testing import Dsh, DshError, run_headless
from dsh_realms.testing.model import Call, Reply, ScriptedModel, call, say


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    with Dsh(folder / "home", folder / "work", ScriptedModel(), window=200_000, max_tokens=8_000) as running:
        yield running


def logged(dsh, session, kind):
    return [event["data"] for event in dsh.events(session) if event["type"] == kind]


def test_tools_run_without_approval_and_their_results_reach_the_model(dsh):
    calls = (Call("bash", {"command": 'echo "你好"', "description": "greet"}), Call("no_such_tool"))
    dsh.model.queue(Reply("Looking.", calls, reasoning="Hm."), "finished", session="tools")
    turn = dsh.run("go", "tools")
    first, second = dsh.model.steps("tools")
    assert (turn.text, turn.reason) == ("finished", "completed")
    assert [(each.name, each.is_error) for each in second.results] == [("bash", False), ("no_such_tool", True)]
    assert "你好" in second.tail
    assert 'echo "你好"' in second.text
    assert second.extends(first)
    assert not first.extends(second)


def test_dsh_logs_the_usage_that_the_model_counted(dsh):
    dsh.model.queue("one", say("two", prompt_tokens=90_000), say("three", report_usage=False), session="usage")
    for _ in range(3):
        dsh.run("go", "usage")
    size = dsh.model.steps("usage")[0].prompt_tokens
    first, second, third = (data["usage"] for data in logged(dsh, "usage", "assistant/message"))
    assert first["inputTokens"] == size > 1000
    assert (second["cacheReadTokens"], second["inputTokens"]) == (size, 90_000 - size)
    assert third["totalTokens"] == 0


def test_the_window_and_the_reply_cap_are_the_ones_asked_for(dsh):
    dsh.run("go", "sizes")
    assert logged(dsh, "sizes", "request/context")[0]["contextWindow"] == 200_000
    assert dsh.model.steps("sizes")[0].max_tokens == 8_000


def test_an_overflow_makes_dsh_call_the_summariser_and_retry(dsh):
    dsh.model.queue("long " * 2000, Reply(overflow=True), "recovered", session="overflow")
    dsh.run("first", "overflow")
    assert dsh.run("second", "overflow").text == "recovered"
    assert [each.session_id for each in dsh.model.summaries] == ["overflow"]
    assert dsh.model.summary in dsh.model.steps("overflow")[-1].text


def test_a_provider_error_ends_the_turn_without_a_retry(dsh):
    dsh.model.queue(Reply(error="no"), session="error")
    assert dsh.run("go", "error").reason == "error"
    assert len(dsh.model.steps("error")) == 1


def test_an_exception_in_a_script_is_raised_in_the_test(dsh):
    dsh.model.queue(lambda request: 1 / 0, session="broken")
    with pytest.raises(ZeroDivisionError):
        dsh.run("go", "broken")


def test_sessions_run_at_the_same_time(dsh):
    together = threading.Barrier(3, timeout=60)

    def meet(request):
        together.wait()
        return request.session_id

    dsh.model.queue(meet, meet, meet)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda name: dsh.run("go", name).text, "abc")) == ["a", "b", "c"]


def test_dsh_connects_only_to_loopback(dsh):
    dsh.run("go", "offline")
    assert {each.raddr.ip for each in psutil.Process(dsh.pid).net_connections() if each.raddr} == {"127.0.0.1"}


@pytest.mark.parametrize("profile", ["sdk", "sdk-minimal"])
def test_a_session_resumes_after_a_restart(tmp_path, profile):
    model = ScriptedModel()
    with Dsh(tmp_path / "home", tmp_path / "work", model, profile=profile) as dsh:
        dsh.run("remember the kiwi")
        old = dsh.pid
        dsh.restart()
        dsh.resume()
        dsh.run("and now?")
    assert not psutil.pid_exists(old)
    assert not psutil.pid_exists(dsh.pid)
    assert model.steps()[1].extends(model.steps()[0])


def test_a_boot_that_fails_says_why(tmp_path):
    (tmp_path / "cordis.patch.yml").write_text("not: a list")
    with pytest.raises(DshError, match=r"cordis\.patch\.yml"), Dsh(tmp_path, tmp_path / "work", ScriptedModel()):
        pass


def test_headless_runs_one_task(tmp_path):
    model = ScriptedModel()
    model.queue(call("bash", command="echo hi", description="greet"), lambda request: request.results[0].text)
    done = run_headless(tmp_path / "home", tmp_path / "work", model, "go", window=500_000)
    assert (done.returncode, done.stdout.strip()) == (0, "hi")


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openai")
    with Dsh(folder / "home", folder / "work", ScriptedModel(window=32_768), protocol="openai", window=32_768) as dsh:
        yield dsh


def test_on_openais_protocol_a_script_sees_what_it_would_on_deepseeks(local):
    calls = (Call("bash", {"command": 'echo "你好"', "description": "greet"}), Call("no_such_tool"))
    local.model.queue(Reply("Looking.", calls, reasoning="Hm."), "finished", session="tools")
    turn = local.run("go", "tools")
    first, second = local.model.steps("tools")
    assert (turn.text, turn.reason) == ("finished", "completed")
    assert [each.name for each in second.results] == ["bash", "no_such_tool"]
    assert "你好" in second.tail and "bash" in second.tools and second.extends(first)
    usage = logged(local, "tools", "assistant/message")[-1]["usage"]
    assert (usage["cacheReadTokens"], usage["inputTokens"]) == (
        first.prompt_tokens,
        second.prompt_tokens - first.prompt_tokens,
    )


def test_on_openais_protocol_an_overflow_calls_the_summariser(local):
    local.model.queue("word " * 500, Reply(overflow=True), "recovered", session="overflow")
    local.run("go", "overflow")
    assert local.run("more", "overflow").text == "recovered"
    assert [each.refused for each in local.model.steps("overflow")] == [False, True, False]
    assert [each.session_id for each in local.model.summaries] == ["overflow"]


def test_a_model_with_a_window_cuts_off_a_reply_at_its_cap_and_refuses_what_is_too_long(local):
    local.model.queue("A whole answer.", session="full")
    assert local.run("word " * 17_000, "full").reason == "max-tokens"
    assert [each.max_tokens for each in local.model.steps("full")] == [1]
    assert local.run("word " * 30_000, "over").reason == "error"
    assert local.model.steps("over")[0].refused
