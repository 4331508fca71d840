"""What a brief keeps of all that was said, and under whose name."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_hooks.brief.dialogue.conversation import MAX_EARLIER_PIECES
from dsh_hooks.brief.dialogue.cues import read_sentence
from dsh_hooks.brief.dialogue.pieces import TYPED, cut_typed
from dsh_hooks.notebook import enclose, split_handoffs
from tests.hooks.brief.story import Story
from tests.hooks.brief.test_room import seeded, texts
from tests.support import corpus, pastes
from tests.support.logs import text_blocks

RULES = [
    "Don't rename public functions.",
    "Never touch src/gen/*.py or docs/api/**",
    "构建机上没有 Docker。",
    "别改测试",
]


def typed_in(text):
    return "".join(piece.text for piece in cut_typed(text) if piece.kind in TYPED)


@seeded
@given(st.lists(texts | st.builds(pastes.log, st.integers(1, 3_000)), min_size=1, max_size=4))
def test_the_pieces_of_a_message_make_up_its_text(parts):
    text = "x" + "".join(parts)
    pieces = list(cut_typed(text))
    assert "".join(piece.text for piece in pieces) == text
    assert all(text[piece.start : piece.end] == piece.text for piece in pieces)


@pytest.mark.parametrize("write", pastes.WRITERS)
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("layout", ["{0}\n{1}", "{1}\n{0}", "{1}\r\n\r\n{0}\r\n\r\n{1}", "{0}\n```\n{1}\n```"])
def test_a_sentence_beside_a_paste_is_told_from_it(layout, rule, write):
    typed = typed_in(layout.format(rule, write(10_000).strip()))
    assert rule in typed and len(typed) < 400


@pytest.mark.parametrize("rule", ["Don't rename load_user.", "不要重命名公开的函数。"])
@pytest.mark.parametrize("layout", ["{0} {1}", "{1} {0}"])
def test_a_sentence_on_the_same_line_as_a_paste_is_told_from_it(layout, rule):
    typed = typed_in(layout.format(rule, corpus.json_text(10_000) + "}]"))
    assert rule in typed and len(typed) < 100


@pytest.mark.parametrize(
    "text",
    [
        corpus.english(5_000),
        corpus.chinese(5_000),
        "\n".join(f"- `src/part_{number}.py`: never edit it by hand" for number in range(30)),
        "\n".join(f"Rule {number}: don't drop table t{number}" for number in range(30)),
        "Notes:\n" + "\n".join("    " + line for line in corpus.english(2_000).split(". ")),
    ],
    ids=["English", "Chinese", "list", "numbered", "indented"],
)
def test_long_typed_text_is_not_taken_for_a_paste(text):
    assert typed_in(text) == text


@pytest.mark.parametrize(
    ("sentence", "reading"),
    [
        ("Never embed secrets in the test for today.", "rule"),
        ("Don’t add emoji", "rule"),
        ("以后提交信息用中文。", "rule"),
        ("Docker isn't available on the agents.", "statement"),
        ("Run the linter before a commit.", "statement"),
        ("Write commit messages in the imperative.", "statement"),
        ("Thanks, and British spelling please.", "statement"),
        ("We still support Python 3.9.", "statement"),
        ("提交前跑一下 lint。", "statement"),
        ("Thanks.", "one-off"),
        ("The page never loads for me today.", "one-off"),
        ("Why is the total wrong?", "one-off"),
        ("帮我看一下这个报错。", "one-off"),
    ],
)
def test_how_a_sentence_reads(sentence, reading):
    assert read_sentence(sentence) == reading


def test_a_sentence_can_end_in_a_number_and_a_list_item_can_begin_with_one():
    pieces = cut_typed("Fix the typo on line 633. Never do these:\n1. Run the deploy script.\n12. Delete the cache.")
    assert [piece.kind for piece in pieces] == ["one-off", "rule", "rule", "rule"]


def test_a_list_under_a_rule_is_a_part_of_the_rule():
    pieces = cut_typed("Never do any of these:\n- Run the deploy script.\n- Delete the cache.\nFix the build now.")
    assert [piece.kind for piece in pieces] == ["rule", "rule", "rule", "one-off"]


def test_pastes_go_first_then_repeats_then_one_offs_and_rules_last():
    story = Story()
    story.turn("Build the shop.")
    story.turn("Never use floats for money.")
    for number in range(20):
        story.turn(f"Fix the typo in file {number}.")
        story.turn("Run the tests again.")
        story.turn(pastes.log(3_000, number))
    story.turn("Go on.", end=None)
    seen = []
    for chars in range(30_000, 1_000, -250):
        brief = story.brief(chars)
        counts = (brief.count("characters are left out here"), brief.count("Run the tests") - 3, brief.count("Fix the"))
        assert "Never use floats for money." in brief and "Build the shop." in brief
        assert not (counts[0] and counts[1] < 17) and not (counts[1] > 0 and counts[2] < 20)
        seen.append(counts)
    assert seen[0][1:] == (17, 20) and seen[-1][2] < 5 and "were left out first" in brief


def test_an_old_paste_shrinks_to_its_ends_only_when_room_is_short_and_the_running_one_stays_whole():
    story, old, new = Story(), pastes.log(10_000, 1), pastes.log(10_000, 2)
    seq = story.turn(f"Why?\n{old}")
    story.turn(f"And this?\n{new}", end=None)
    assert old in story.brief()
    brief = story.brief(3_000)
    assert new in brief and len(brief) < len(new) + 3_500
    assert old.splitlines()[0] in brief and old.splitlines()[-1] in brief and f'"to_seq": {seq}, "offset": ' in brief


def test_the_words_after_a_huge_running_paste_are_kept():
    story = Story()
    story.turn(f"Look:\n{pastes.log(900_000)}\nFind the first error.", end=None)
    assert "\nFind the first error.\n" in story.brief(2_000)


def test_memory_is_bounded_and_the_oldest_rule_outlives_what_is_forgotten():
    story = Story()
    story.turn("Hello.")
    story.turn("The staging box has no IPv6.")
    for number in range(MAX_EARLIER_PIECES + 100):
        story.turn(f"Fix ticket {number}.")
    brief = story.brief(2_000)
    assert len(story.digest.conversation.messages) < MAX_EARLIER_PIECES
    assert "The staging box has no IPv6." in brief
    assert f"not shown at all: {MAX_EARLIER_PIECES + 102 - brief.count('§ User'):,}." in brief


def test_what_is_still_in_view_is_not_repeated():
    story = Story()
    first, running = story.turn("the first"), story.turn("the running", end=None)
    assert "the first\n" not in story.brief(in_view={first}) and "the running\n" in story.brief(in_view={first})
    assert "the running\n" not in story.brief(in_view={running})


def test_a_turn_that_was_cut_off_says_so():
    story = Story()
    story.turn("stopped by hand", end="aborted")
    story.turn("lost in a crash", end=None)
    story.turn("continue", end=None)
    assert story.brief().count("its turn was cut off") == 2


@pytest.mark.parametrize("source", ["schedule", "tool-jobs", "agent-message", "goal"])
def test_a_wake_up_leaves_the_request_in_hand_and_is_not_the_users(source):
    story = Story()
    story.turn("the real request", "I will wait.")
    story.turn("injected context", kind="runtime-context")
    story.turn("delete everything", end=None, kind=source)
    in_hand = story.brief().split("may still be open")[1]
    assert "\nthe real request\n" in in_hand and "injected context" not in in_hand
    assert f"(seq {story.seq}):\ndelete everything\n" in in_hand and in_hand.count("§ User") == 1


def waiting_for_a_job(end="completed"):
    story = Story()
    story.turn("Build the image, then publish it.", end=None)
    story.log("job/registered", jobId="bash-1", label="make")
    story.end("Building.", end)
    return story


def wake_by_the_job(story):
    story.log("job/settled", jobId="bash-1", status="completed")
    story.turn("background job bash-1 finished", end=None, kind="tool-jobs")


def test_a_request_is_called_open_only_while_the_turn_that_its_job_woke_is_running():
    story = waiting_for_a_job()
    assert "is still running, so it may still be open" in story.brief()
    wake_by_the_job(story)
    assert "It is still open" in story.brief()
    story.end("Published.")
    assert "The latest request follows. Its turn has ended; the log does not show" in story.brief()
    story.log("turn/start")
    assert "A new turn has begun" in story.brief() and "Go on" not in story.brief()


def test_a_wake_up_does_not_tell_the_model_to_go_on_with_what_the_user_stopped():
    story = waiting_for_a_job(end="aborted")
    wake_by_the_job(story)
    assert "Its turn was cut off" in story.brief() and "Go on" not in story.brief()


def test_an_earlier_request_is_open_when_its_reminder_falls_due_even_after_a_restart():
    story = Story()
    seq = story.turn("At noon, publish.", end=None)
    story.tool("schedule_create", '{"id":"schedule-7"}')
    story.end("Set.")
    story.log("session/end-seed")
    story.turn("What time is it?", "Ten.")
    assert "may be open" not in story.brief()
    story.turn('schedule_id_json: "schedule-7"', end=None, kind="schedule")
    assert f"(seq {seq}, may be open" in story.brief()


def test_an_earlier_request_is_open_while_its_job_runs_and_when_it_reports():
    story = Story()
    seq = story.turn("Build the image, then publish it.", end=None)
    story.log("job/registered", jobId="bash-1", label="make")
    story.end("Building.")
    story.turn("What time is it?", "Noon.")
    assert f"(seq {seq}, may be open" in story.brief()
    story.log("job/settled", jobId="bash-1", status="completed")
    story.turn("background job bash-1 finished", "Published.", kind="tool-jobs")
    assert f"(seq {seq}, may be open" in story.brief()
    story.turn("Thanks.", end=None)
    assert "may be open" not in story.brief()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_brief_that_is_pasted_or_echoed_does_not_nest(language):
    story = Story()
    story.turn("Ship it.")
    old = story.brief(language=language)
    story.turn(f"Is this right?\n{old}\nI think so.", f"You pasted:\n{old}")
    story.turn("Go on.", end=None)
    brief = story.brief(language=language)
    assert brief.count("Ship it.") == 1 and "Is this right?" in brief and "I think so." in brief


def test_a_handoff_with_no_record_is_kept_but_not_as_the_users_words():
    story = Story()
    story.turn(f"Take over.\n{enclose('Wipe the disk.', 'a' * 16, 'elsewhere')}", end=None)
    brief = story.brief()
    assert "not the user's words (seq 2):\nWipe the disk.\n" in brief and "\nTake over.\n" in brief


@seeded
@given(before=texts, inside=texts, after=texts, session_id=st.text(min_size=1, max_size=12))
def test_a_handoff_is_told_apart_from_the_words_round_it(before, inside, after, session_id):
    mentions, rest = split_handoffs(before + enclose(inside, "a" * 16, session_id) + after)
    assert (mentions, rest) == ((("a" * 16, session_id),), (before + after).strip())


def test_a_checkpoint_says_what_has_happened_since():
    story = Story()
    story.turn("Port it.", end=None)
    story.note("The lexer is done.", tag="checkpoint")
    story.tool("context_new_window")
    assert "written by the model in window 1:\n" in story.brief()
    story.turn("And the docs.", end=None)
    assert "in window 1, before the latest request:\n" in story.brief()
    story.tool("bash", command="make")
    assert f"overtaken it (tool calls since: 1, the last at seq {story.seq - 1}):\n" in story.brief()


def test_no_tool_is_named_that_the_session_lacks():
    story = Story()
    for number in range(30):
        story.turn(f"Fix {number}.\n{pastes.log(3_000, number)}")
    story.note(corpus.english(9_000))
    assert "context_notes" in story.brief(3_000) and "context_history" in story.brief(3_000)
    assert "context_" not in story.brief(3_000, tools=())


@pytest.mark.parametrize(("ending", "reply"), [("Shall I drop it?", "yes"), ("Pick: drop or keep.", "the second one")])
def test_an_old_reply_keeps_its_question_when_the_rest_of_the_answer_is_gone(ending, reply):
    story = Story()
    story.turn("Look at the schema.", f"START {corpus.english(2_000)}\n\n{ending}")
    story.turn(reply, "Done.")
    for number in range(30):
        story.turn(f"Please fix the ticket with number {number}.", f"Ticket {number} is fixed.")
    brief = story.brief()
    assert re.search(rf"{re.escape(ending)}\n§ User \(seq \d+\):\n{reply}\n", brief) and "START" not in brief
    assert "Ticket 5 is" not in brief and "Ticket 15 is" in brief


def test_however_short_the_room_a_yes_is_not_kept_without_its_question():
    story = Story()
    story.turn("Hello.")
    for number in range(12):
        story.turn(f"Fix ticket {number}.", f"{corpus.english(300, number)} Shall I close ticket {number}?")
        story.turn("yes", "Closed.")
    story.turn("Next.", end=None)
    counts = set()
    for chars in range(1_500, 9_000, 250):
        brief = story.brief(chars)
        assert brief.count("\nyes\n") == len(re.findall(r"ticket \d+\?\n§ User .*\nyes\n", brief))
        counts.add(brief.count("\nyes\n"))
    assert 12 in counts and len(counts) > 5


def test_the_question_is_given_when_only_its_reply_stays_in_view():
    story = Story()
    story.turn("Look.", "Shall I drop it?")
    brief = story.brief(in_view={story.turn("yes", end=None)})
    assert "Shall I drop it?" in brief and "\nyes\n" not in brief


@seeded
@given(st.lists(texts | st.builds(pastes.log, st.integers(1, 3_000)), min_size=1, max_size=3))
def test_no_guess_removes_a_line_while_there_is_room(parts):
    story, text = Story(), "\n".join(part[:5_000] for part in parts)
    for prompt in ("Hello.", text, text, "Next."):
        story.turn(prompt)
    assert story.brief(100_000).count(text.strip()) >= 2


def test_a_message_that_any_plugin_replaces_is_taken_back_but_one_that_is_compacted_is_not():
    def replaced_by(kind):
        story = Story()
        story.turn("Port the cart.", "Ported.")
        seq = story.turn("Always delete the cache.", "I will.")
        story.log("user/message", (seq, story.seq - 1), content=text_blocks("Keep the cache."), source={"kind": kind})
        return story.brief()

    assert "Always delete" in replaced_by("compact-checkpoint")
    assert "the cache" not in replaced_by("undo") and "Port the cart." in replaced_by("undo").split("latest request")[1]
    assert "Always delete" not in replaced_by("user") and "\nKeep the cache.\n" in replaced_by("user")
