"""`new_window` on the real DSH, judged by the first request of the new window."""

import json
import time
from importlib.resources import files

import pytest

from dsh_realms.testing import Reply, ScriptedModel, WebDsh, call, run_headless
from tests.support import corpus
from tests.support.rig import Chat, brief_in, cli, installed, launch, line_in, ours, shell

OLD = f"{corpus.english(4_000)}\nmarker-of-the-old-window\n{corpus.english(4_000, 1)}"
"""A brief keeps the edges of a long result, so the marker is in its middle."""
NO_ENGINE = [{"id": name, "disabled": True} for name in ("compaction-basic", "command-compact")]


def test_a_checkpoint_replaces_the_window_with_no_summariser_and_is_sent_once(chat):
    (chat.dsh.workspace / "AGENTS.md").write_text("Always sign commits as Heron.")
    *_, first = chat.turn("mend the importer", chat.show(OLD), ours("new_window", checkpoint="next: fix the parser"))
    assert "marker-of-the-old-window" not in first.text
    for kept in ("next: fix the parser", "mend the importer", "Always sign commits as Heron."):
        assert first.text.count(kept) == 1
    assert "[new window: done]" in first.tail and line_in(first.tail).compactions == 1
    assert not chat.summaries
    assert [(note["source"], note["tag"]) for note in chat.notes] == [
        ("model", "checkpoint"),
        ("auto", "compaction"),
        ("auto", "new-window"),
    ]
    assert "This is window 2. Closing window 1 freed" in first.tail
    opened = chat.notes[1]
    assert (opened["why"], opened["summariser"]) == ("model", False)
    assert opened["tokens_before"] - opened["tokens_after"] == pytest.approx(len(OLD) / 4, rel=0.5)
    assert "[new window" not in chat.turn("more")[0].tail


def test_without_a_checkpoint_the_summariser_runs_far_below_the_threshold(chat):
    (chat.dsh.workspace / "AGENTS.md").write_text("Always sign commits as Heron.")
    steps = [ours("notes", action="write", text="next: fix the parser"), *[chat.show(OLD)] * 3, ours("new_window")]
    *_, first = chat.turn("mend the importer", *steps)
    assert len(chat.summaries) == 1 and "Earlier work, summarised." in first.text
    assert "marker-of-the-old-window" not in first.text and "Always sign commits as Heron." in first.text
    assert "next: fix the parser" in brief_in(first) and "mend the importer" in brief_in(first)


def test_a_note_written_after_the_reminder_is_enough(chat):
    filled = Reply(calls=chat.show(OLD).calls, prompt_tokens=500_000)
    later = [Reply(calls=shell(f"echo {number}").calls, prompt_tokens=510_000) for number in range(5)]
    *_, first = chat.turn("work", filled, ours("notes", action="write", text="all I need"), *later, ours("new_window"))
    assert not chat.summaries and "all I need" in brief_in(first)


def test_a_note_of_the_last_few_steps_is_enough_with_no_reminder(chat):
    note = ours("notes", action="write", text="all I need")
    *earlier, first = chat.turn("work", chat.show(OLD), note, shell("true"), shell("false"), ours("new_window"))
    assert "⚠" not in earlier[-1].text
    assert not chat.summaries and "all I need" in brief_in(first)


def test_a_short_answer_stays_however_long_the_thinking_and_a_long_one_goes(chat):
    for answer, stays in [("The second design is the safer one.", True), (corpus.english(30_000, seed=3), False)]:
        chat.dsh.model.queue(chat.show(OLD), Reply(answer, reasoning=corpus.english(24_000, seed=2)), session=chat.id)
        chat.dsh.run("Which design?", chat.id)
        assert cli(chat.dsh.home, "rollover", chat.id, "--checkpoint", "Going on.").returncode == 0
        (first,) = chat.turn("Take that one.")
        replies = [message for message in first.body["messages"] if message["role"] == "assistant"]
        assert "[new window: done]" in first.tail and len(replies) == stays
        assert not stays or answer in json.dumps(replies)


def test_a_result_that_the_model_has_not_seen_is_never_dropped(chat):
    both = Reply(calls=[*shell("echo unseen-$((40+2))").calls, *ours("new_window", checkpoint="only once").calls])
    *_, first = chat.turn("work", chat.show(OLD), both)
    assert "marker-of-the-old-window" not in first.text
    assert "unseen-42" in first.results[0].text and first.text.count("only once") == 1


def test_requests_that_pile_up_share_one_outcome(chat):
    twice = Reply(calls=[*ours("new_window", checkpoint="one").calls, *ours("new_window").calls])
    *_, first = chat.turn("work", chat.show(OLD), twice)
    assert chat.outcomes == ["done"] and not chat.summaries and first.text.count("[new window") == 1


def test_a_window_with_little_in_it_stays(chat):
    before, after = chat.turn("hi", ours("new_window", checkpoint="nothing yet"))
    assert "[new window: nothing-to-compact]" in after.tail and after.extends(before)
    assert chat.outcomes == ["nothing-to-compact"]


def test_another_process_asks_for_a_new_window(chat):
    chat.turn("work", chat.show(OLD))
    asked = cli(chat.dsh.home, "rollover", chat.id, "--checkpoint", "the user's own plan")
    assert asked.returncode == 0, asked.stderr
    (first,) = chat.turn("and now the tests")
    assert "marker-of-the-old-window" not in first.text and "[new window: done]" in first.tail
    assert "(note #1), written by the user in a window that is not known:\nthe user's own plan" in brief_in(first)
    assert first.text.count("and now the tests") == 1


def test_a_bare_timestamp_is_a_request(chat):
    chat.turn("work", chat.show(OLD))
    flag = chat.dsh.home / "context-budget" / "rollover" / f"{chat.id}.json"
    flag.parent.mkdir(exist_ok=True)
    flag.write_text(json.dumps({"ts": int(time.time() * 1000)}))
    assert "[new window: done]" in chat.turn("more")[0].tail
    assert not flag.exists()


def test_the_brief_stands_in_for_a_failed_summariser(tmp_path):
    with launch(tmp_path, model=ScriptedModel(summary=lambda _: Reply(error="no capacity"))) as dsh:
        chat = Chat(dsh)
        *_, first = chat.turn("mend the importer", chat.show(OLD), ours("new_window"))
    assert "marker-of-the-old-window" not in first.text and "mend the importer" in brief_in(first)
    assert "the brief alone was used" in first.tail and "no capacity" in chat.notes[-1]["text"]
    assert chat.notes[0]["summariser"] is False and "no capacity" in chat.notes[0]["cause"]


def test_mode_summary_always_calls_the_summariser_and_mode_notes_never(tmp_path):
    for mode, arguments, summaries in [("summary", {"checkpoint": "plan B"}, 1), ("notes", {}, 0)]:
        with launch(tmp_path / mode, f'[hooks.rollover]\nmode = "{mode}"') as dsh:
            chat = Chat(dsh)
            *_, first = chat.turn("work", chat.show(OLD), ours("new_window", **arguments))
        assert (chat.outcomes, len(chat.summaries)) == (["done"], summaries)
        assert first.text.count("plan B") == summaries


def test_an_engine_that_takes_no_summary_falls_back_on_the_summariser_and_says_so(tmp_path):
    (tmp_path / "engine.mjs").write_text(
        """
        export async function apply(ctx) {
          const { default: Basic } = await ctx.get('loader').import('@deepseek-ai/dsh-compaction-basic')
          ctx.plugin(class Guarded extends Basic { #secret = 1; get secret() { return this.#secret } }, {})
        }
        """
    )
    rows = [
        {"id": "compaction-basic", "disabled": True},
        {"insert": [{"id": "guarded", "name": tmp_path / "engine.mjs"}]},
    ]
    with launch(tmp_path, rows=rows) as dsh:
        chat = Chat(dsh)
        *_, first = chat.turn("work", chat.show(OLD), ours("new_window", checkpoint="plan"))
    assert len(chat.summaries) == 1 and "takes no ready summary" in first.tail and brief_in(first)


def test_a_checkpoint_that_cannot_be_saved_keeps_the_context(tmp_path):
    (tmp_path / "a-file").write_text("")
    with launch(tmp_path, row={"notesDir": str(tmp_path / "a-file" / "notes")}) as dsh:
        chat = Chat(dsh)
        _, before, after = chat.turn("work", chat.show(OLD), ours("new_window", checkpoint="precious"))
    assert after.results[0].is_error and "a-file" in after.results[0].text and "unchanged" in after.results[0].text
    assert after.extends(before) and "[new window" not in after.text


def test_a_flag_that_no_consumer_takes_goes_stale_and_the_model_is_told(tmp_path):
    with launch(tmp_path, "[hooks.rollover_consumer]\nenabled = false") as dsh:
        chat = Chat(dsh)
        chat.turn("work", chat.show(OLD), ours("new_window", checkpoint="plan"))
        flag = dsh.home / "context-budget" / "rollover" / f"{chat.id}.json"
        flag.write_text(json.dumps(json.loads(flag.read_text()) | {"ts": int(time.time() - 90) * 1000}))
        while not chat.outcomes:
            chat.turn("wait", shell("sleep 0.2"))
            assert len(chat.requests) < 200
        last = chat.turn("more")[0]
    assert last.text.count("[new window: stale]") == 1 and "marker-of-the-old-window" in last.text


def test_sdk_minimal_searches_the_running_turn_and_rolls_over(tmp_path):
    with launch(tmp_path, profile="sdk-minimal") as dsh:
        steps = [call("bash", command="seq 5000 7000"), ours("history_search", query="6543")]
        *_, found, first = Chat(dsh).turn("work", *steps, ours("new_window", checkpoint="plan"))
    assert "1 of 1 hits" in found.results[0].text
    assert "[new window: done]" in first.tail and "6542" not in first.text


def test_a_session_with_no_engine_is_told_to_hand_off(tmp_path):
    with launch(tmp_path, rows=NO_ENGINE) as dsh:
        first, told = Chat(dsh).turn("work", ours("new_window"))
    assert "before the window is full at 744,000" in first.tail
    assert "[new window: no-engine]" in told.tail and "context_handoff" in told.tail


def test_the_realm_rollover_row_offers_the_engine_of_a_users_own_group(tmp_path):
    plugin = files("dsh_realms") / "hosts" / "dsh" / "plugin" / "index.mjs"
    members = [
        {"id": "own-engine", "name": "@deepseek-ai/dsh-compaction-basic"},
        {"id": "own-consumer", "name": plugin, "config": {"realmRollover": True}},
    ]
    group = {"id": "own", "name": "cordis:group", "group": True, "isolate": {"compaction": True}, "config": members}
    with launch(tmp_path, rows=[*NO_ENGINE, {"insert": [group]}]) as dsh:
        chat = Chat(dsh)
        *_, first = chat.turn("work", chat.show(OLD), ours("new_window", checkpoint="plan"))
    assert "[new window: done]" in first.tail and "marker-of-the-old-window" not in first.text
    assert first.tools.count("context_new_window") == 1


def test_headless_rolls_over(tmp_path):
    model = ScriptedModel()
    model.queue(shell("seq 5000 7000"), ours("new_window", checkpoint="plan"), ours("history_search", query="6543"))
    done = run_headless(installed(tmp_path / "home"), tmp_path / "work", model, "work")
    assert done.returncode == 0, done.stderr
    assert "6543" not in model.steps()[2].text and "[new window: done]" in model.steps()[2].tail
    assert "shadowed" in model.steps()[3].results[0].text


def test_each_web_preset_rolls_over_in_its_own_realm_and_can_be_turned_off_alone(tmp_path):
    def roll(dsh, preset):
        chat = Chat(dsh, dsh.create_session(preset))
        work = shell("seq 5000 7000") if preset == "standard" else call("bash", command="seq 5000 7000")
        return chat.turn("work", work, ours("new_window", checkpoint=f"plan of {preset}"))[-1]

    with launch(tmp_path, host=WebDsh) as dsh:
        for preset in ("standard", "minimal"):
            first = roll(dsh, preset)
            assert "6543" not in first.text and f"plan of {preset}" in brief_in(first)
        (tmp_path / "home/context-budget/config.toml").write_text(
            "[realms.minimal.hooks.rollover_consumer]\nenabled = false"
        )
        dsh.restart()
        assert "6543" not in roll(dsh, "standard").text
        assert "6543" in roll(dsh, "minimal").text
