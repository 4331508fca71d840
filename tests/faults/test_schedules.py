"""Seeded schedules with injected faults, a hundred to each host of 8 realms and 200 live sessions.

DSH_HOOKS_SCHEDULES=10000 runs more of them. `dsh-hooks simulate chaos --seed N` shows the timeline of one that fails.
"""

import json
import os
import re
from collections import defaultdict

import pytest

from dsh_hooks.configured import notebook_of
from dsh_hooks.simulation.play import Play, mark
from dsh_hooks.simulation.scenario import read_scenario
from dsh_realms.flags import Flags

CHAOS = read_scenario("chaos")
SEEDS = range(int(os.environ.get("DSH_HOOKS_SCHEDULES", 300)) // CHAOS.random.schedules)
INJECTED = ("Input/output error", "the engine is out of order", "not open in this host", "the turn was cancelled")


@pytest.fixture
def requests(monkeypatch):
    """By session, the time of each request that did not merge with a waiting one."""
    times, post = defaultdict(list), Flags.post

    def counted(self, session_id, flag, merge=None):
        if not self.is_raised(session_id):
            times[session_id].append(flag["ts"])
        post(self, session_id, flag, merge)

    monkeypatch.setattr(Flags, "post", counted)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return times


@pytest.mark.parametrize("seed", SEEDS)
async def test_each_request_has_exactly_one_outcome_and_nothing_crosses_between_sessions(tmp_path, requests, seed):
    play = Play(CHAOS, seed, tmp_path)
    await play.run()
    sim, notebook = play.sim, notebook_of(play.sim.runtime.plan)
    assert sum(map(len, requests.values())) > 100 and play.flags.claimed() == []
    assert [text for _, text in sim.log_lines if not any(cause in text for cause in INJECTED)] == []
    for session in sim.agents:
        notes, events = notebook.read(session).notes, sim.events(session)
        settled = [note for note in notes if note.outcome]
        waiting = play.flags.peek(session)
        assert waiting is None or waiting["source"] == "user", "only a person's request may wait for a next step"
        assert len(settled) + bool(waiting) == len(requests[session]), session
        assert all(note.ts >= asked for note, asked in zip(settled, requests[session], strict=False)), session
        assert len({note.claim for note in settled}) == len(settled)

        ranges = [event["data"]["shadowedRange"] for event in events if event["type"] == "compaction/summary"]
        reported = [re.search(r"(\d+)–(\d+)", note.text).groups() for note in settled if note.outcome == "done"]
        assert len(set(reported)) == len(reported), session
        assert set(reported) <= {(str(each["start"]), str(each["end"])) for each in ranges}, session

        seen = json.dumps([events, [note.text for note in notes]], ensure_ascii=False)
        assert set(re.findall("«[^«»]*»", seen)) <= {mark(session)}
        assert set(re.findall(r"\bs\d{3}\b", seen)) <= {session}
