"""Seeded schedules with injected faults, a hundred to each host.

`chaos` has 8 realms and 200 live sessions. In `busy` a few sessions fill small windows under a required hook.
DSH_HOOKS_SCHEDULES=10000 runs more of them. `dsh-hooks simulate chaos --seed N` shows the timeline of one that fails.
"""

import json
import os
import re
from collections import Counter

import pytest

from dsh_base.storage.flags import Flags
from dsh_hooks.cli.simulate.play import Play, mark
from dsh_hooks.cli.simulate.scenario import read_scenario
from dsh_hooks.cli.simulate.warden import CHECK, SECRET
from dsh_hooks.setup.configured import notebook_of
from dsh_hooks.transcripts import AssistantMessage, LogReader, Summary, ToolResult, TurnBegan, TurnEnded, UserMessage

SEEDS = range(int(os.environ.get("DSH_HOOKS_SCHEDULES", 200)) // 100)
INJECTED = (
    "is not valid TOML",
    "Input/output error",
    "the engine is out of order",
    "not open in this host",
    "the turn was cancelled",
    "was refused as too long",
)
OPENED = re.compile(r"warden: opened (\S+) as (\w+)")


@pytest.fixture
def requests(monkeypatch):
    """By session, how many requests did not merge with a waiting one."""
    counts, post = Counter(), Flags.post

    def counted(self, session_id, flag, merge=None):
        counts[session_id] += not self.is_raised(session_id)
        post(self, session_id, flag, merge)

    monkeypatch.setattr(Flags, "post", counted)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return counts


@pytest.fixture
def claims(monkeypatch):
    """By claim id, the session and the time of the request that was claimed."""
    taken, claim = {}, Flags.claim

    def noted(*arguments):
        if won := claim(*arguments):
            taken[won.id] = won.session_id, won.flag["ts"]
        return won

    monkeypatch.setattr(Flags, "claim", noted)
    return taken


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["chaos", "busy"])
async def test_no_schedule_of_faults_breaks_a_promise(tmp_path, requests, claims, name, seed):
    play = Play(read_scenario(name), seed, tmp_path)
    await play.run()
    sim = play.sim
    assert requests.total() > 100 and play.flags.claimed() == []
    complaints = [text for _, text in sim.log_lines if not OPENED.search(text)]
    assert [text for text in complaints if not any(cause in text for cause in INJECTED)] == []
    assert max(Counter(play.tools_run).values()) == 1, "no tool call runs twice"
    for session, agent in sim.agents.items():
        notes = notebook_of(sim.runtime.plan).read(session).notes
        items = list(LogReader(agent.log.path).read_items())
        each_request_has_one_outcome(play, session, notes, items, requests[session], claims)
        nothing_comes_from_another_session(session, [sim.events(session), [note.text for note in notes]])
        each_turn_ends_and_each_call_has_one_result(items)
        a_reminder_comes_once_in_a_turn_until_room_is_made(items)
    no_wake_up_passes_for_the_users_words(sim)
    if name == "busy":
        the_required_hook_is_never_passed_by(play)
        a_session_is_new_once_and_resumed_only_after_it_was_closed(play)


def each_request_has_one_outcome(play, session, notes, items, requested, claims):
    settled = [note for note in notes if note.outcome and note.claim]
    waiting = play.flags.peek(session)
    assert waiting is None or waiting["source"] == "user", "only a person's request may wait for a next step"
    assert len(settled) + bool(waiting) == requested, session
    assert sorted(note.claim for note in settled) == sorted(id for id in claims if claims[id][0] == session)
    compacted_at = [item.time for item in items if isinstance(item, Summary)]
    for note in settled:
        if note.outcome == "done":
            assert any(claims[note.claim][1] <= time <= note.ts for time in compacted_at), session


def nothing_comes_from_another_session(session, stored):
    seen = json.dumps(stored, ensure_ascii=False)
    assert set(re.findall("«[^«»]*»", seen)) <= {mark(session)}
    assert set(re.findall(r"\bs\d{3}\b", seen)) <= {session}


def each_turn_ends_and_each_call_has_one_result(items):
    marks = [type(item) for item in items if isinstance(item, TurnBegan | TurnEnded)]
    assert marks == [TurnBegan, TurnEnded] * (len(marks) // 2)
    called = [call.id for item in items if isinstance(item, AssistantMessage) for call in item.calls]
    assert called == [item.call_id for item in items if isinstance(item, ToolResult) and not item.replaces]


def a_reminder_comes_once_in_a_turn_until_room_is_made(items):
    reminded = False
    for item in items:
        if item.replaces or isinstance(item, TurnBegan):
            reminded = False
        elif isinstance(item, UserMessage) and item.author == "hooks" and "⚠" in item.text:
            assert not reminded, item.seq
            reminded = True


def no_wake_up_passes_for_the_users_words(sim):
    parts = {
        part for request in sim.model.steps() for part in re.findall(r"^§ .*\nThe subagent of", request.text, re.M)
    }
    assert parts and not [part for part in parts if re.match("§ The user's", part)]


def the_required_hook_is_never_passed_by(play):
    logs = json.dumps([play.sim.events(session) for session in play.sim.agents])
    assert "forbidden" not in dict(play.tools_run) and SECRET not in logs
    for reached in ("That tool is forbidden.", "[masked]", "a required hook is not working", CHECK):
        assert reached in logs, "the schedules must reach this case"


def a_session_is_new_once_and_resumed_only_after_it_was_closed(play):
    heard = OPENED.findall(play.sim.log)
    closed = Counter(event.session for event in play.events if event.do == "close")
    for session in play.sim.agents:
        kinds = [kind for opened, kind in heard if opened == session]
        assert "new" not in kinds[1:] and kinds.count("resumed") <= closed[session], session
    assert {kind for _, kind in heard} == {"new", "resumed"}
