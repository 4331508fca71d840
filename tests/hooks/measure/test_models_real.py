"""Models of many sizes on the real DSH, on both protocols, behind a provider that holds to its limits."""

import pytest

from dsh_realms.testing import Reply, ScriptedModel, WebDsh, run_headless, say
from tests.support import corpus
from tests.support.rig import Chat, installed, launch, line_in

TASK = "Mend the importer."
HUGE_CAP = {"window": 1_048_576, "max_tokens": 943_718}


def as_english(text):
    """Count as a tokenizer counts prose. That is less than DSH and its adapters make of the same characters."""
    return len(text) * 10 // 44 + 1


def start(folder, protocol, window, cap=None, **options):
    model = ScriptedModel(window=window, count=as_english)
    return launch(folder, model=model, protocol=protocol, window=window, max_tokens=cap, **options)


def work(chat, steps, thought_tokens):
    """Steps that each think at length and read a text. The provider cuts off one whose cap is too small for that."""
    thought = corpus.english(4_000) * (thought_tokens // 1_000)
    return [Reply(calls=chat.show(corpus.english(4_000, n)).calls, reasoning=thought) for n in range(steps)]


def steps_in_closed_windows(chat):
    signs = {"assistant/message": "s", "compaction/summary": "|"}
    story = "".join(signs.get(event["type"], "") for event in chat.dsh.events(chat.id))
    return [len(window) for window in story.split("|")[:-1]]


def notices(chat):
    return [note["why"] for note in chat.notes if note.get("tag") == "limits"]


@pytest.mark.parametrize(
    ("protocol", "window", "cap", "steps"),
    [
        ("openai", 32_768, None, 60),
        ("openai", 40_960, 16_384, 30),
        ("openai", 65_536, None, 60),
        ("openai", 81_920, None, 30),
        ("openai", 131_072, 131_072, 30),
        ("openai", 262_144, 32_768, 30),
        ("deepseek", 32_768, 4_096, 30),
        ("deepseek", 65_536, 65_536, 30),
        ("deepseek", 131_072, 32_768, 30),
        ("deepseek", 204_800, 131_072, 30),
        ("deepseek", 1_048_576, 943_718, 30),
    ],
)
def test_a_task_of_several_windows_finishes_with_no_refusal_and_no_compactions_in_a_row(
    tmp_path, protocol, window, cap, steps
):
    with start(tmp_path, protocol, window, cap) as dsh:
        chat = Chat(dsh)
        requests = chat.turn(TASK, *work(chat, steps, window // 16))
    assert len(requests) == steps + 1 and all(TASK in each.text for each in requests)
    assert not [each for each in requests + chat.summaries if each.refused]
    assert min(each.max_tokens for each in requests + chat.summaries) >= min(window // 9, 16_000)
    closed = steps_in_closed_windows(chat)
    assert len(closed) >= 2 and min(closed) >= 3, closed
    assert "too-small" not in notices(chat)


def test_a_huge_cap_is_lowered_and_the_person_is_told_once(tmp_path):
    with launch(tmp_path, host=WebDsh, **HUGE_CAP) as dsh:
        chat = Chat(dsh, dsh.create_session())
        chat.turn(TASK, *(say("", calls=chat.show("x").calls, prompt_tokens=n * 30_000) for n in range(1, 5)))
        dsh.restart()
        chat.turn("more")
        marks = {
            language: dsh.http("GET", f"/dsh-hooks/api/marks?sessionId={chat.id}&language={language}").json()["marks"]
            for language in ("en", "zh")
        }
        state = dsh.http("GET", f"/dsh-window/api/state?sessionId={chat.id}").json()
    assert not steps_in_closed_windows(chat)
    assert {each.max_tokens for each in chat.requests} == {262_144}
    assert line_in(chat.requests[0].tail).point == state["compaction"]["threshold"] == 720_896
    assert (state["override"], state["effective"]) == (None, 1_048_576)
    assert [mark["title"] for each in marks.values() for mark in each] == [
        "The cap on a reply was lowered",
        "已调低单次回复上限",
    ]
    assert "943,718" in marks["en"][0]["cause"] and "262,144" in marks["en"][0]["cause"]
    assert dsh.log.count("The cap on a reply was lowered") == 1


def test_a_session_that_ran_under_the_huge_cap_is_not_compacted_by_it_and_the_setting_keeps_a_cap(tmp_path):
    with launch(tmp_path, "[hooks.window]\ncompletionRatio = 1", agent_max_tokens=943_718, window=1_048_576) as dsh:
        chat = Chat(dsh)
        dsh.model.queue(say(corpus.english(800_000)), session=chat.id)
        dsh.run(TASK, chat.id)
        (dsh.home / "context-budget" / "config.toml").write_text("")
        dsh.restart()
        dsh.resume(chat.id)
        chat.turn("more", chat.show("x"))
    assert [each.max_tokens for each in chat.requests] == [943_718, 262_144, 262_144]
    assert not steps_in_closed_windows(chat) and notices(chat) == ["reply-cap"]


def test_on_headless_the_notice_goes_to_standard_error(tmp_path):
    done = run_headless(installed(tmp_path / "home"), tmp_path / "work", ScriptedModel(), TASK, **HUGE_CAP)
    assert done.stderr.count("The cap on a reply was lowered") == 1 and done.stdout.strip() == "done"


@pytest.mark.parametrize(("protocol", "cap"), [("openai", None), ("deepseek", 2_048)])
def test_a_model_too_small_for_the_prompt_and_the_tools_gets_the_person_one_message(tmp_path, protocol, cap):
    with start(tmp_path, protocol, 8_192, cap) as dsh:
        chat = Chat(dsh)
        for _ in range(4):
            dsh.run(TASK + corpus.english(3_000), chat.id)
    assert notices(chat) == ["too-small"]
    said = [line for line in dsh.log.splitlines() if chat.id in line]
    assert len(said) == 1 and "too small" in said[0] and "8,192" in said[0], dsh.log
