"""What happens on the real DSH when a session fills its window and nobody asks for a new one."""

from itertools import count

import pytest

from dsh_realms.testing import Reply, ScriptedModel, WebDsh
from tests.support import corpus
from tests.support.rig import SMALL, Chat, brief_in, launch, line_in, ours

NOTE = ours("notes", action="write", text="Next: the parser.")
_seeds = count()


def reading(chat, steps, chars=8_000):
    """Steps that each read a text. DSH prunes only those of over 8,192 characters."""
    return [chat.show(corpus.english(chars, next(_seeds))) for _ in range(steps)]


def windows(chat):
    return [note for note in chat.notes if note.get("tag") == "compaction"]


def reasons(chat):
    return [(note["why"], note["summariser"]) for note in windows(chat)]


def with_note_at_reminders(steps):
    """The same steps, with a note in the place of the one after each reminder."""
    return [lambda request, step=step: NOTE if "⚠" in request.tail else step for step in steps]


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("small"), **SMALL) as running:
        yield running


@pytest.mark.parametrize("count_tokens", [corpus.true_count, lambda text: len(text) // 2], ids=["true", "dense"])
def test_in_mode_notes_a_model_that_ignores_the_reminder_costs_no_summariser_call(tmp_path, count_tokens):
    with launch(tmp_path, '[hooks.rollover]\nmode = "notes"', model=ScriptedModel(count=count_tokens), **SMALL) as dsh:
        chat = Chat(dsh)
        requests = chat.turn("Mend the importer.", *reading(chat, 26))
    assert not chat.summaries and not chat.outcomes
    assert set(reasons(chat)) == {("threshold", False)}
    assert all(note["tokens_after"] < 18_000 and note["tokens_before"] > 40_000 for note in windows(chat))
    assert "Mend the importer." in brief_in(requests[-1])
    assert all(len(request.results) == 1 for request in requests[1:]), "each result is seen before it goes"


def test_in_mode_auto_the_summariser_runs_only_without_a_fresh_checkpoint(dsh):
    prepared, unprepared = Chat(dsh), Chat(dsh)
    *_, last = prepared.turn("work", *with_note_at_reminders(reading(prepared, 26)))
    unprepared.turn("work", NOTE, *reading(unprepared, 24))
    assert (reasons(prepared), len(prepared.summaries)) == ([("threshold", False)], 0)
    assert "Next: the parser." in brief_in(last)
    assert (reasons(unprepared), len(unprepared.summaries)) == ([("host", True)], 1)
    assert windows(unprepared)[0]["tokens_before"] > 2 * windows(unprepared)[0]["tokens_after"]


def test_after_pruning_alone_the_next_climb_is_reminded_and_the_old_checkpoint_is_stale(chat):
    first_climb = chat.turn("work", *with_note_at_reminders(reading(chat, 7, chars=30_000)))
    logged = {event["type"] for event in chat.dsh.events(chat.id)}
    assert "compaction/prune" in logged and "compaction/start" not in logged
    second_climb = chat.turn("more", *reading(chat, 12), ours("new_window"))
    assert [sum("⚠" in each.tail for each in climb) for climb in (first_climb, second_climb)] == [1, 1]
    assert sum(note["source"] == "model" for note in chat.notes) == 1
    assert reasons(chat) == [("model", True)]


def test_where_dsh_never_compacts_the_line_names_the_true_limit_and_we_open_the_window_there(tmp_path):
    with launch(tmp_path, window=106_496, max_tokens=32_768) as dsh:
        chat = Chat(dsh)
        requests = chat.turn("Mend the importer.", *reading(chat, 10, chars=30_000))
    assert "before compaction at 73,728, set by the model's limit less its reply" in requests[0].tail
    assert all("8,192" not in each.tail and "(0% left)" not in each.tail for each in requests[:6])
    assert sum("⚠" in each.tail for each in requests) == 1
    assert reasons(chat) == [("window", True)]
    assert 60_000 < max(each.prompt_tokens for each in requests) < 73_728
    assert "Mend the importer." in brief_in(requests[-1])


def test_where_the_retained_tail_holds_dsh_back_the_line_names_the_later_size(tmp_path):
    config = '[hooks.budget]\nbudgetLineEvery = "step"'
    with launch(tmp_path, config, window=85_920, max_tokens=4_000, compaction={"headroomTokens": 65_000}) as dsh:
        chat = Chat(dsh)
        requests = chat.turn("work", *reading(chat, 10))
    named = line_in(requests[2].tail).point
    assert named > 18_000, "DSH's formula alone gives 16,920"
    assert windows(chat)[0]["tokens_before"] == pytest.approx(named, abs=2_500)


def test_a_compaction_by_command_or_after_an_overflow_is_recorded_too(tmp_path):
    with launch(tmp_path, host=WebDsh) as dsh:
        chat = Chat(dsh, dsh.create_session())
        chat.turn("work", *reading(chat, 2))
        dsh.command("/compact", chat.id)
        chat.turn("more", *reading(chat, 2), Reply(overflow=True))
    assert reasons(chat) == [("command", True), ("overflow", True)]
    assert all(note["tokens_before"] > note["tokens_after"] > 0 for note in windows(chat))


@pytest.mark.parametrize("mode", ["notes", "summary"])
def test_a_request_that_nearly_fills_the_window_starts_no_loop_of_briefs(tmp_path, mode):
    config = f'[hooks.rollover]\nmode = "{mode}"\nbriefMaxChars = 100000'
    with launch(tmp_path, config, **SMALL) as dsh:
        chat = Chat(dsh)
        requests = chat.turn(corpus.english(150_000), *reading(chat, 12))
    assert 1 <= len(windows(chat)) <= 2
    assert max(each.prompt_tokens for each in requests) < SMALL["window"] - SMALL["max_tokens"]
    assert sum("⚠" in each.tail for each in requests) <= len(windows(chat)) + 1
