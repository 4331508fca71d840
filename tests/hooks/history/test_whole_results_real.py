"""On the real DSH: near the threshold, a result of our tools reaches the model whole before the pruner may cut it."""

import pytest

from dsh_realms.testing import Reply
from tests.support import corpus
from tests.support.rig import SMALL, launch, ours

PRUNED = "tool result middle pruned"
LONG = "\n".join(f"heron {number}: {corpus.english(150, number)}" for number in range(90))
CALLS = {
    "history_read": {"from_seq": 0},
    "history_search": {"query": "heron", "limit": 50},
    "notes": {"action": "read"},
    "handoff": {"task": "Go on."},
}


@pytest.fixture(scope="module", params=[8_192, 500])
def dsh(tmp_path_factory, request):
    pruner = {
        "id": "tool-result-pruner",
        "config": {"thresholdChars": request.param, "headChars": 200, "tailChars": 99},
    }
    with launch(tmp_path_factory.mktemp("small"), rows=[pruner], **SMALL) as running:
        yield running


def near_the_threshold(reply):
    return Reply(calls=reply.calls, prompt_tokens=47_900)


def prepare(chat):
    notes = [ours("notes", action="write", text=line * 2).calls[0] for line in LONG.split("\n")[:40]]
    chat.turn(LONG, Reply(calls=notes))


@pytest.mark.parametrize("tool", CALLS)
def test_a_result_is_whole_when_the_model_first_sees_it_and_can_be_pruned_afterwards(chat, tool):
    prepare(chat)
    ours_and_other = Reply(calls=[*ours(tool, **CALLS[tool]).calls, *chat.show(corpus.english(9_000)).calls])
    _, first, later = chat.turn("Look.", near_the_threshold(ours_and_other), near_the_threshold(ours("remaining")))
    result, other = first.results
    assert len(result.text) > 8_192 and PRUNED not in result.text
    assert PRUNED in other.text, "the pruner did run"
    assert result.text not in later.text


def test_a_result_that_the_provider_refuses_as_too_long_is_no_longer_spared(chat):
    chat.turn(LONG)
    read = Reply(calls=ours("history_read", from_seq=0).calls * 16)
    _, refused, retried = chat.turn("Look.", read, Reply(overflow=True))
    assert not any(PRUNED in result.text for result in refused.results)
    assert PRUNED in retried.results[0].text
