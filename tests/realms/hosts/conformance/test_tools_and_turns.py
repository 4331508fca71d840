"""Hooks on tool calls, turns and sessions behave alike on both hosts."""

import json
from itertools import pairwise

import pytest

from dsh_realms.testing import Call, Reply, call
from tests.realms.hosts.conformance.conftest import launch, prepare


@pytest.fixture(scope="module", params=["sim", "dsh"])
def host(request, tmp_path_factory):
    with launch(request.param, *prepare(tmp_path_factory.mktemp("watched"), "probe", "watcher")) as running:
        yield running


def results_of(host, sid, *texts):
    host.model.queue(Reply(calls=[Call("echo", {"text": text}) for text in texts]), session=sid)
    assert host.run("Go.", sid).reason == "completed"
    return [(result.text, result.is_error) for result in host.model.steps(sid)[-1].results]


def heard(host, sid):
    host.run("what was heard?", sid)
    return json.loads(host.model.steps(sid)[-1].tail.rpartition("HEARD ")[2].partition("\n")[0])


def test_a_hook_hears_the_opening_and_both_ends_of_the_calls_that_it_names(host, sid):
    host.model.queue(call("absent"), call("echo", text="plain"), session=sid)
    turn = host.run("Go.", sid)
    call_id = [event["data"]["callId"] for event in turn.events if event["type"] == "tool/call"][-1]
    assert heard(host, sid) == [
        ["opened", "new"],
        ["before", "echo", {"text": "plain"}, call_id],
        ["after", "plain", False, call_id],
    ]


def test_each_call_of_a_reply_gets_its_own_verdict_and_result(host, sid):
    plain, forbidden, doubtful, masked, withheld = results_of(
        host, sid, "plain", "forbidden", "doubtful", "it is hunter2", "withheld"
    )
    assert plain == ("plain", False)
    assert forbidden == ("Error: Not in this house.", True)
    assert doubtful[1] and "nobody" in doubtful[0].lower()
    assert masked == ("it is [masked]", False)
    assert withheld[1] and withheld[0].endswith("You may not see this.")
    assert [each[1] for each in heard(host, sid) if each[0] == "after"] == ["plain", "it is hunter2", "withheld"]
    logged = json.dumps([event for event in host.events(sid) if event["type"] == "tool/result"])
    assert "hunter2" not in logged and '"withheld"' not in logged


def test_a_failed_call_reaches_the_hook_as_one(host, sid):
    assert results_of(host, sid, "refuse") == [("Error: Not that one.", True)]
    assert heard(host, sid)[-1][:3] == ["after", "Error: Not that one.", True]


def test_a_hook_keeps_a_turn_going_in_its_own_name(host, sid):
    turn = host.run("insist twice", sid)
    steps = host.model.steps(sid)
    assert (turn.reason, len(steps)) == ("completed", 3)
    assert "Not yet (0)." in steps[1].tail and "Not yet (1)." in steps[2].tail
    assert all(later.extends(earlier) for earlier, later in pairwise(steps))
    said = [event["data"] for event in turn.events if event["type"] == "user/message"]
    kinds = [each["source"]["kind"] for each in said if each["content"][0]["text"].startswith("Not yet")]
    assert kinds == ["dsh-hooks"] * 2
    assert [event["type"] for event in turn.events].count("turn/start") == 1


def test_a_turn_is_continued_eight_times_at_most_and_the_next_one_as_often(host, sid):
    assert [host.run("insist for ever", sid).reason for _ in range(2)] == ["completed"] * 2
    assert len(host.model.steps(sid)) == 2 * 9
    assert "hooks have continued it 8 times" in host.log


@pytest.mark.parametrize(("prompt", "requests"), [("stop at once", 0), ("stop after a call", 1)])
def test_a_hook_can_stop_a_step_and_the_session_goes_on(host, sid, prompt, requests):
    sid = f"{sid}-{requests}"
    host.model.queue(*[call("echo", text="once")] * requests, session=sid)
    assert host.run(prompt, sid).reason == "blocked"
    assert len(host.model.steps(sid)) == requests
    assert host.run("Go on.", sid).text == "done"
