import json
from itertools import pairwise
from unittest.mock import ANY

import msgspec
import pytest

from dsh_base import openable
from dsh_hooks.archive.homes import find_session
from dsh_realms import Engine, HostError, Pruning
from dsh_realms.testing import DshError, Reply, WebDsh, call, say

SHARED_TYPES = ("turn/", "step/", "tool/", "compaction/", "assistant/message", "system/message", "request/")


def probed(request):
    """What the probe added to this request."""
    return json.loads(request.text.rpartition("PROBE ")[2].partition("\n")[0])


def do(host, sid, action):
    assert host.run(f"do: {action}", sid).reason == "completed"
    return probed(host.model.steps(sid)[-1])


def work(host, sid, size=2000):
    host.model.queue(call("echo", text="old ", times=size), say("Worked."), session=sid)
    return host.run("Begin the work.", sid)


def logged(host, sid, kind):
    return [event for event in host.events(sid) if event["type"] == kind]


def test_a_turn_logs_the_same_events_in_the_same_order(host, sid):
    turn = work(host, sid)
    assert (turn.reason, turn.text) == ("completed", "Worked.")
    assert [event["type"] for event in turn.events if event["type"].startswith(SHARED_TYPES)] == [
        *("turn/start", "step/start", "system/message", "request/header", "request/context"),
        *("assistant/message", "tool/call", "tool/result", "step/end"),
        *("step/start", "assistant/message", "step/end", "turn/end"),
    ]


def test_a_pre_step_carries_the_prompt_and_the_session(host, sid):
    work(host, sid)
    first, second = map(probed, host.model.steps(sid))
    assert (first["event"], first["turn"], first["step"], first["preamble"]) == ("agent/pre-step", 1, 1, True)
    assert (second["step"], second["preamble"], second["messages"]) == (2, False, [])
    assert first["messages"] == [{"kind": "user", "text": "Begin the work."}]
    assert first["decided"][:2] == ["user", "agent-instructions"]
    session = second["session"]
    assert (session["id"], session["realm"], session["cwd"]) == (sid, "", str(host.workspace))
    assert session["seq"] == logged(host, sid, "step/end")[0]["seq"]
    assert session["model"] == first["session"]["model"]
    assert (session["model"]["window"], session["model"]["maxTokens"]) == (60_000, 4_000)
    assert msgspec.convert(session["engine"], Engine) == Engine(headroom_tokens=16_000, pruning=ANY)


def test_sections_go_out_as_one_message_and_keep_the_prefix(host, sid):
    work(host, sid)
    host.run("More.", sid)
    steps = host.model.steps(sid)
    assert all(later.extends(earlier) for earlier, later in pairwise(steps))
    assert all(step.tail.endswith("}\n\nSecond section.") for step in steps)
    ours = [e["data"] for e in logged(host, sid, "user/message") if e["data"]["source"]["kind"] == "dsh-hooks"]
    assert [[each["name"] for each in data["source"]["sections"]] for data in ours] == [["probe", "second"]] * 3


def test_hooks_hear_each_logged_event_once_and_in_order(host, sid):
    work(host, sid)
    heard = do(host, sid, "heard")["result"]
    assert [(kind, seq) for kind, seq, *_ in heard] == [(e["type"], e["seq"]) for e in host.events(sid)][: len(heard)]
    assert [kind for kind, *_ in heard].count("turn/start") == 2
    assert [rest for kind, _, *rest in heard if kind == "tool/result"] == [[True, None, 2008]]


def test_tools_answer_refuse_and_check_their_arguments(host, sid):
    calls = call("echo", text="ab", times="2"), call("echo", text="refuse"), call("echo", txet="a"), call("absent")
    host.model.queue(*calls, session=sid)
    host.run("Go.", sid)
    good, refused, misspelt, absent = (step.results[0] for step in host.model.steps(sid)[1:])
    assert good == ("echo", "abab", False)
    assert refused == ("echo", "Error: Not that one.", True)
    assert misspelt.is_error and "The nearest valid key is text" in misspelt.text
    assert absent == ("absent", 'Error: unknown tool "absent"', True)


def test_usage_is_logged_and_a_missing_one_as_zeros(host, sid):
    host.model.queue(say("One.", prompt_tokens=1234), say("Two.", report_usage=False), session=sid)
    host.run("First.", sid), host.run("Second.", sid)
    reported, missing = (event["data"]["usage"] for event in logged(host, sid, "assistant/message"))
    assert reported == {"inputTokens": 1234, "cacheReadTokens": 0, "outputTokens": 1, "totalTokens": 1235}
    assert not any(missing.values())


def test_a_providers_error_ends_the_turn_and_not_the_session(host, sid):
    host.model.queue(Reply(error="No credit."), session=sid)
    assert [host.run("Try.", sid).reason for _ in range(2)] == ["error", "completed"]


def test_a_forced_compaction_keeps_the_last_message_and_brings_back_the_instructions(host, sid):
    work(host, sid)
    seen = do(host, sid, "compact")
    (summary,) = logged(host, sid, "compaction/summary")
    span, request = summary["data"]["shadowedRange"], host.model.steps(sid)[-1]
    assert seen["result"] == {
        "first": span["start"],
        "last": span["end"],
        "tokens": summary["data"]["shadowedTokenCount"],
    }
    assert seen["ends"] == [None], "compaction/end is handled before the call returns"
    assert "old old" not in request.text and "Earlier work, summarised." in request.text and "Worked." in request.text
    assert "Indent with tabs." in request.tail


def test_there_is_nothing_to_compact_on_the_first_step(host, sid):
    seen = do(host, sid, "compact")
    assert (seen["result"], seen["ends"]) == (None, [])


def test_a_ready_summary_calls_no_summariser(host, sid):
    work(host, sid)
    do(host, sid, "region 1 -1 My own brief.")
    request = host.model.steps(sid)[-1]
    assert "My own brief." in request.text and "Worked." not in request.text
    assert not [each for each in host.model.summaries if each.session_id == sid]
    assert logged(host, sid, "compaction/summary")[0]["data"]["provider"] == "dsh-hooks"


def test_a_region_without_a_summary_goes_to_the_summariser(host, sid):
    work(host, sid)
    do(host, sid, "region 1 -1")
    (asked,) = (each for each in host.model.summaries if each.session_id == sid)
    assert "old old" in asked.text and "Earlier work, summarised." in host.model.steps(sid)[-1].text


def test_a_summary_that_saves_nothing_is_refused_and_logged_as_a_failure(host, sid):
    work(host, sid)
    seen = do(host, sid, "bloat")
    assert seen["error"][0] == "NotSmaller" and "not smaller" in seen["ends"][0]
    assert "old old" in host.model.steps(sid)[-1].text


def test_a_region_may_not_part_a_call_from_its_result(host, sid):
    work(host, sid)
    seen = do(host, sid, "cut-at-call")
    assert (seen["error"][0], seen["ends"]) == ("HostError", [])


def test_a_failing_summariser_is_a_host_error(host, sid, monkeypatch):
    work(host, sid)
    monkeypatch.setattr(host.model, "summary", lambda _: Reply(error="Overloaded."))
    seen = do(host, sid, "compact")
    assert seen["error"][0] == "HostError" and "Overloaded." in seen["error"][1] and "Overloaded." in seen["ends"][0]


@pytest.mark.parametrize(("reported", "compactions"), [(39_900, 0), (40_000, 1)])
def test_the_host_compacts_at_its_threshold(host, sid, reported, compactions):
    sid = f"{sid}-{reported}"
    host.model.queue(*[call("echo", text="old ", times=2000)] * 8, say("Full.", prompt_tokens=reported), session=sid)
    host.run("Fill.", sid), host.run("Next.", sid)
    assert len(logged(host, sid, "compaction/summary")) == compactions
    assert host.model.steps(sid)[-1].text.count("old " * 2000) == (4 if compactions else 8)


@pytest.mark.parametrize(("reported", "would"), [(39_900, False), (40_000, True)])
def test_the_host_says_beforehand_whether_it_will_compact(host, sid, reported, would):
    sid = f"{sid}-{reported}"
    host.model.queue(*[call("echo", text="old ", times=2000)] * 8, say("Full.", prompt_tokens=reported), session=sid)
    host.run("Fill.", sid)
    seen = do(host, sid, "relieve")
    assert (seen["result"], seen["ends"]) == (would, [])
    assert len(logged(host, sid, "compaction/summary")) == would


def test_an_overflow_is_retried_after_a_compaction_that_keeps_the_last_tool_pair(host, sid):
    work(host, sid)
    host.model.queue(call("echo", text="kept"), Reply(overflow=True), say("Recovered."), session=sid)
    assert host.run("Go on.", sid).text == "Recovered."
    retry = host.model.steps(sid)[-1]
    assert (probed(retry)["event"], probed(retry)["ends"]) == ("agent/retry", [None])
    assert "old old" not in retry.text and "Indent with tabs." in retry.tail


def test_a_hook_hears_each_refusal_and_the_step_is_tried_again_for_as_long_as_it_makes_room(host, sid):
    work(host, sid)
    host.model.queue(*[Reply(overflow=True)] * 2, say("Recovered."), session=sid)
    assert host.run("do: rescue", sid).text == "Recovered."
    assert "Rescue 2." in host.model.steps(sid)[-1].text
    assert not [each for each in host.model.summaries if each.session_id == sid]


def test_a_second_overflow_ends_the_turn(host, sid):
    work(host, sid)
    host.model.queue(Reply(overflow=True), Reply(overflow=True), session=sid)
    assert host.run("Go on.", sid).reason == "error"


def test_a_snapshot_is_the_header_then_what_is_in_view_then_the_summaries(host, sid):
    work(host, sid)
    do(host, sid, "region 1 -1 Brief.")
    kinds = [kind for kind, _ in do(host, sid, "snapshot")["result"]["events"]]
    assert kinds[:3] == ["request/header", "system/message", "user/message"]
    assert kinds[-2:] == ["assistant/message", "compaction/summary"] and "tool/result" not in kinds


def test_the_transcript_is_where_the_session_says_and_our_reader_opens_it(host, sid):
    work(host, sid)
    seen = do(host, sid, "flush")
    stored = find_session(host.home / "sessions", sid)
    assert seen["result"] and stored.path.samefile(openable(seen["session"]["transcript"]))
    assert (stored.header.version, stored.header.cwd) == (4, str(host.workspace))


def test_sessions_and_models_can_be_looked_up(host, sid):
    assert do(host, sid, f"get {sid}")["result"]["id"] == sid
    assert do(host, sid, "get nobody")["result"] is None
    assert do(host, sid, "model deepseek-official deepseek-v4-flash")["result"]["window"] == 60_000
    assert do(host, sid, "model nobody nothing")["result"] is None


def test_a_changed_request_reaches_the_model_and_the_next_pre_step(host, sid):
    do(host, sid, "cool")
    assert host.model.steps(sid)[-1].max_tokens == 777
    assert do(host, sid, "nothing")["session"]["model"]["maxTokens"] == 777


def test_a_limit_holds_from_its_own_step_until_it_is_cleared(host, sid):
    for action in ("limit 30000 1000", "nothing", "limit", "limit 90000 1000"):
        assert do(host, sid, action)["session"]["model"]["maxTokens"] == 4000
    assert [step.max_tokens for step in host.model.steps(sid)] == [1000, 1000, 4000, 4000]
    assert [event["data"]["contextWindow"] for event in logged(host, sid, "request/context")] == [30_000, 60_000]


def test_a_session_says_whether_it_prunes_and_where_it_spills(presets):
    sid = presets.create_session("standard")
    presets.model.queue(call("echo", text="long ", times=20_000), session=sid)
    session = do(presets, sid, "nothing")["session"]
    pruning, result = msgspec.convert(session["engine"], Engine).pruning, presets.model.steps(sid)[-1].results[0]
    if isinstance(presets, WebDsh):
        assert pruning == Pruning(8192, 4096, 1024)
        assert f"stored at: {session['spills']}" in result.text
    else:
        assert (pruning, session["spills"], len(result.text)) == (None, None, 100_000)


@pytest.mark.parametrize("preset", ["standard", "minimal"])
def test_each_preset_is_a_realm_with_its_own_engine(presets, preset):
    sid = presets.create_session(preset)
    work(presets, sid)
    assert do(presets, sid, "engine")["result"] == {"realm": preset, "found": True}
    assert do(presets, sid, "compact")["ends"] == [None]
    assert presets.command("/whoami  me ", sid) == f"me: {sid} in {preset}"
    with pytest.raises((HostError, DshError)):
        presets.command("/nobody", sid)
