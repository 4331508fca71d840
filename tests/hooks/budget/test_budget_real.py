"""The budget line, the reminder and `remaining`, in the requests of the real DSH."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest

from dsh_realms.testing import Reply, ScriptedModel, call, say
from tests.support import corpus
from tests.support.rig import SMALL, Chat, launch, line_in, ours, shell

POINT = 678_464


def at(tokens, reply=None):
    return replace(reply or ours("notes", action="read"), prompt_tokens=tokens)


def test_the_first_request_ends_with_the_room_to_dshs_own_compaction_point(chat):
    (first,) = chat.turn("hello")
    line = line_in(first.tail.splitlines()[-1])
    assert (line.point, line.compactions, line.estimated) == (POINT, 0, True)
    assert line.used == pytest.approx(first.prompt_tokens, rel=0.2)


def test_a_line_comes_at_each_tenth_and_not_between(chat):
    requests = chat.turn("work", at(20_000), at(60_000), at(70_000), at(100_000), at(140_000))
    assert [bool(line_in(each.tail)) for each in requests] == [True, False, False, True, False, True]
    line = line_in(requests[-1].tail)
    assert 140_000 < line.used < 140_200
    assert (line.used + line.room, line.estimated) == (POINT, False)


def test_fifty_quiet_steps_then_one_reminder_before_dsh_compacts(chat):
    climb = [at(20_000 + 9_000 * step) for step in range(50)]
    requests = chat.turn("work", *climb, at(480_000), at(560_000), at(670_000))
    assert [number for number, each in enumerate(requests) if "⚠" in each.tail] == [51]
    reminder = requests[51].tail
    assert "The work continues" in reminder and "context_new_window" in reminder and "context_handoff" in reminder
    assert not chat.summaries
    assert all(later.extends(earlier) for earlier, later in pairwise(requests))


@pytest.mark.parametrize(("off", "named"), [("rollover_consumer", "handoff"), ("handoff", "new_window")])
def test_the_reminder_names_only_a_tool_that_would_work(tmp_path, off, named):
    with launch(tmp_path, f"[hooks.{off}]\nenabled = false") as dsh:
        *_, reminded = Chat(dsh).turn("work", at(480_000))
    assert re.findall(r"context_(\w+)", reminded.tail.partition("⚠")[2]) == [named]


def test_each_window_has_its_own_reminder(chat):
    work = chat.show(corpus.english(8_000))
    steps = [work, at(480_000), ours("new_window", checkpoint="half done"), work, at(480_000), at(490_000)]
    assert [number for number, each in enumerate(chat.turn("work", *steps)) if "⚠" in each.tail] == [2, 5]


def test_remaining_gives_every_figure(chat):
    chat.turn("work", ours("notes", action="write", text="parser is next"))
    report = chat.turn("more", at(190_000, ours("remaining")))[-1].results[0].text
    used = int(re.search(r"Used: ([\d,]+)", report)[1].replace(",", ""))
    assert 190_000 < used < 190_050
    assert f"Session: {chat.id}\nWindow: 1,000,000\n" in report
    assert f"own rule: {POINT - used:,}\nRoom in the window: {1_000_000 - used:,}\nCompactions: 0\n" in report
    assert re.search(rf"Transcript: .*{chat.id}.session.v4.jsonl.zstd", report)
    assert report.endswith("parser is next")


def test_the_system_prompt_and_tool_schemas_count_as_used(tmp_path):
    persona = corpus.english(400_000)
    rows = [{"id": "system-prompt", "config": {"personaPrefix": persona}}]
    with launch(tmp_path, model=ScriptedModel(count=corpus.true_count), rows=rows) as dsh:
        prompt = corpus.english(400_000, seed=1)
        first, second = Chat(dsh).turn(prompt, ours("remaining"))
    assert persona in first.body["system"] or persona in first.text
    assert first.prompt_tokens > 1.9 * corpus.true_count(prompt) > 150_000
    assert line_in(first.tail).used == pytest.approx(first.prompt_tokens, rel=0.1)
    used = int(re.search(r"Used: ([\d,]+)", second.results[0].text)[1].replace(",", ""))
    assert used == pytest.approx(first.prompt_tokens, abs=50)


def test_without_usage_the_figure_is_an_estimate_and_the_reminder_still_comes(tmp_path):
    with launch(tmp_path, **SMALL) as dsh:
        chat = Chat(dsh)
        steps = [replace(chat.show(corpus.english(16_000, seed)), report_usage=False) for seed in range(8)]
        requests = chat.turn("work", *steps)
    (reminded,) = [each for each in requests if "⚠" in each.tail]
    line = line_in(reminded.tail)
    assert line.estimated and line.used > 25_000
    assert not chat.summaries


def test_figures_survive_a_restart_and_leave_out_failed_compactions(tmp_path):
    model = ScriptedModel(summary=lambda _: Reply(error="the summariser is down"))
    with launch(tmp_path, model=model) as dsh:
        chat = Chat(dsh)
        work = chat.show(corpus.english(8_000))
        chat.turn("work", work, ours("new_window"), work, at(300_000, shell("true")), at(300_100))
        assert [
            each["data"].get("error") is None for each in dsh.events(chat.id) if each["type"] == "compaction/end"
        ] == [
            False,
            True,
        ]
        model.queue(say("ok", prompt_tokens=300_200), session=chat.id)
        dsh.run("pause", chat.id)
        dsh.restart()
        dsh.resume(chat.id)
        line = line_in(chat.turn("go on")[0].tail)
    assert (line.compactions, line.estimated) == (1, False)
    assert line.used == pytest.approx(300_200, abs=400)


def test_the_line_can_come_at_every_step_in_chinese(tmp_path):
    with launch(tmp_path, 'language = "zh"\ntoolPrefix = "c_"\n[hooks.budget]\nbudgetLineEvery = "step"') as dsh:
        remaining = call("c_remaining")
        requests = Chat(dsh).turn("你好", remaining, at(500_000, remaining))
    assert all("[上下文] 已用" in each.tail for each in requests)
    assert "窗口：1,000,000" in requests[1].results[0].text
    assert "⚠" in requests[2].tail and "c_new_window" in requests[2].tail


def test_the_rows_flat_keys_win_over_the_file(tmp_path):
    with launch(tmp_path, "[hooks.budget]\ninjectBudgetLine = true", row={"injectBudgetLine": False}) as dsh:
        requests = Chat(dsh).turn("work", at(500_000))
    assert "context_remaining" in requests[0].tools
    assert "[context]" not in requests[-1].text


def test_a_reminder_at_the_end_of_a_turn_comes_again_in_the_next(chat):
    chat.dsh.model.queue(at(480_000), at(481_000, say("The answer.")), session=chat.id)
    chat.dsh.run("a question", chat.id)
    answered = chat.requests
    long_task = chat.turn("a long task", at(490_000), at(500_000))
    assert ["⚠" in each.tail for each in answered] == [False, True]
    assert ["⚠" in each.tail for each in long_task] == [True, False, False]
