"""Seeded schedules with injected faults, a hundred to each host of 8 realms and 200 live sessions.

DSH_HOOKS_SCHEDULES=10000 runs more of them. `dsh-hooks simulate chaos --seed N` shows the timeline of one that fails.
"""

import json
import os
import re
from collections import Counter

import pytest

from dsh_hooks.cli.simulate.play import Play, mark
from dsh_hooks.cli.simulate.scenario import read_scenario
from dsh_hooks.setup.configured import notebook_of
from dsh_realms.storage.flags import Flags

CHAOS = read_scenario("chaos")
SEEDS = range(int(os.environ.get("DSH_HOOKS_SCHEDULES", 300)) // CHAOS.random.schedules)
INJECTED = ("Input/output error", "the engine is out of order", "not open in this host", "the turn was cancelled")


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
async def test_each_request_has_one_outcome_and_nothing_crosses_between_sessions(tmp_path, requests, claims, seed):
    play = Play(CHAOS, seed, tmp_path)
    await play.run()
    sim, notebook = play.sim, notebook_of(play.sim.runtime.plan)
    assert requests.total() > 100 and play.flags.claimed() == []
    assert [text for _, text in sim.log_lines if not any(cause in text for cause in INJECTED)] == []
    for session in sim.agents:
        notes, events = notebook.read(session).notes, sim.events(session)
        settled = [note for note in notes if note.outcome]
        waiting = play.flags.peek(session)
        assert waiting is None or waiting["source"] == "user", "only a person's request may wait for a next step"
        assert len(settled) + bool(waiting) == requests[session], session
        assert sorted(note.claim for note in settled) == sorted(id for id in claims if claims[id][0] == session)

        summaries = [event for event in events if event["type"] == "compaction/summary"]
        compacted_at = [each["time"] for each in summaries]
        for note in settled:
            if note.outcome == "done":
                assert any(claims[note.claim][1] <= time <= note.ts for time in compacted_at), session

        seen = json.dumps([events, [note.text for note in notes]], ensure_ascii=False)
        assert set(re.findall("«[^«»]*»", seen)) <= {mark(session)}
        assert set(re.findall(r"\bs\d{3}\b", seen)) <= {session}
