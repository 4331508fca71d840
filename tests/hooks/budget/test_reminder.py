"""The decision to remind, on a usage that is fed by hand. A token is a character, and the threshold is 10,000."""

from itertools import count

import pytest

from dsh_hooks.budget.hook import is_line_due, is_reminder_due
from dsh_hooks.measure import Reading, Threshold, Usage
from dsh_hooks.transcripts import section_name
from dsh_realms import SessionEvent


class Session:
    def __init__(self):
        self.usage = Usage(len)
        self.seqs = count()
        self.threshold = 10_000

    @property
    def reading(self):
        return Reading(self.usage.used, False, Threshold(tokens=self.threshold))

    @property
    def due(self):
        return is_reminder_due(self.reading, self.usage, 30)

    def result(self, tokens, replaces=None):
        self.log("tool/result", {"content": "x" * (tokens - 4)}, replaces)

    def send(self, kind):
        name = section_name(kind, threshold=self.threshold, band=self.reading.band)
        self.log("user/message", {"source": {"kind": "dsh-hooks", "sections": [{"name": name}]}})

    def log(self, type, data, replaces=None):
        self.usage.hear(SessionEvent(type=type, seq=next(self.seqs), data=data, on_surface=True, replaces=replaces))


@pytest.fixture
def session():
    return Session()


def test_it_is_due_from_seventy_percent_until_it_is_in_the_log(session):
    session.result(6_995)
    assert not session.due
    session.result(5)
    assert session.due
    session.send("reminder")
    session.result(2_000)
    assert not session.due


def test_pruning_starts_a_new_climb(session):
    session.result(8_000)
    session.send("reminder")
    session.result(1_000, replaces=(0, 0))
    assert not session.due
    session.result(7_000)
    assert session.due


@pytest.mark.parametrize(("threshold", "again"), [(20_000, True), (9_000, False)])
def test_a_raised_threshold_gets_its_own_reminder_and_a_lowered_one_does_not(session, threshold, again):
    session.result(8_000)
    session.send("reminder")
    session.threshold = threshold
    assert is_line_due(session.reading, session.usage)
    session.send("budget")
    assert not is_line_due(session.reading, session.usage)
    session.result(7_000)
    assert session.due == again


def test_none_comes_where_the_system_prompt_and_the_tools_fill_the_window(session):
    assert not is_reminder_due(Reading(8_000, False, Threshold(tokens=10_000), fixed=7_800), session.usage, 30)
