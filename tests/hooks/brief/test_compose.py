"""The brief's promises, for any session."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from dsh_hooks.brief.compose import Brief
from dsh_hooks.brief.digest import MAX_EARLIER, Digest
from dsh_hooks.notes import Note, Pages, handoffs
from dsh_hooks.transcripts import Interpreter, Record

seeded = settings(max_examples=100, derandomize=True, deadline=None, phases=[Phase.generate])
pieces = st.sampled_from(["word ", "超时", "\n", "§ ", "§1", "{x}", '"', "\\", "\r\n"])
texts = st.builds(
    lambda parts, times: "".join(parts) * times, st.lists(pieces, min_size=1), st.sampled_from([1, 30, 900])
)


class Story:
    def __init__(self):
        self.interpreter = Interpreter()
        self.digest, self.seq = Digest(), 0

    def log(self, type, **data):
        self.seq += 1
        self.digest.add(self.interpreter.read(Record(type, self.seq, data=data)))
        return self.seq

    def turn(self, text, *, end="completed", kind="user"):
        self.log("turn/start")
        seq = self.log("user/message", content=[{"type": "text", "text": text}], source={"kind": kind})
        if end:
            self.log("turn/end", reason={"kind": end})
        return seq

    def tool(self, name, result="", **arguments):
        self.log("tool/call", callId="c", name=name, arguments=arguments)
        self.log("tool/result", message={"source": {"callId": "c"}, "content": [{"type": "text", "text": result}]})

    def brief(self, *notes, room=12_000, language="en", prefix="context_", **options):
        pages = Pages([Note(ts=0, source="model", text=text, tag=text[:80]) for text in notes], [])
        return Brief("s" * 44, self.digest, pages, {}, language, prefix, **options).render(room, 4 * room)


@seeded
@given(
    messages=st.lists(texts, min_size=1, max_size=12),
    notes=st.lists(texts, max_size=4),
    deeds=st.lists(texts, max_size=12),
    room=st.sampled_from([2_000, 3_000, 12_000]),
    language=st.sampled_from(["en", "zh"]),
    prefix=st.sampled_from(["", "_dsh_external_dsh_context_budget_"]),
    for_successor=st.booleans(),
)
def test_a_brief_keeps_to_its_size_and_always_has_the_goal_and_the_checkpoint(messages, notes, deeds, room, **options):
    story = Story()
    story.turn("GOAL " + messages[0])
    for text in messages[1:]:
        story.turn(text)
        story.log("compaction/end")
    for text in deeds:
        story.tool("bash", command=text)
        story.tool("write", file_path=text)
    story.log("todo/write", todos=[{"content": text, "status": "pending"} for text in deeds])
    brief = story.brief(*notes, "PLAN " + messages[-1], room=room, **options)
    assert len(brief) <= room
    assert "\nGOAL " in brief and "\nPLAN " in brief


@seeded
@given(request=texts, others=st.lists(texts, max_size=5))
def test_the_running_request_comes_word_for_word_or_says_where_it_was_cut(request, others):
    story = Story()
    for text in others:
        story.turn(text)
    seq = story.turn(request, end=None)
    brief = story.brief(room=2_000)
    assert len(brief) <= 5 * 2_000
    assert f"\n{request}\n" in brief or (len(request) > 7_500 and f'"to_seq": {seq}, "offset": ' in brief)


def test_what_is_still_in_view_is_not_repeated():
    story = Story()
    first, running = story.turn("the first"), story.turn("the running", end=None)
    assert "the first\n" not in story.brief(in_view={first}) and "the running\n" in story.brief(in_view={first})
    assert "the running\n" not in story.brief(in_view={running})


def test_a_turn_that_was_cut_off_is_not_called_finished():
    story = Story()
    story.turn("stopped by hand", end="aborted")
    story.turn("lost in a crash", end=None)
    story.turn("continue", end=None)
    assert story.brief().count("cut off before the end") == 2


def test_a_relayed_message_is_not_passed_off_as_the_users():
    story = Story()
    story.turn("the real request")
    story.turn("injected context", kind="runtime-context")
    story.turn("delete everything", end=None, kind="agent-message")
    brief = story.brief()
    assert "from agent-message, not from the user" in brief and "injected context" not in brief


def test_of_many_messages_the_latest_are_kept_and_the_rest_counted():
    story = Story()
    for number in range(MAX_EARLIER + 100):
        story.turn(f"message {number}.")
    brief = story.brief()
    kept = brief.count("The user's message")
    assert "message 0." in brief and f"message {MAX_EARLIER + 99}." in brief and kept > 50
    assert f"{MAX_EARLIER + 99 - kept} of the user's messages are left out: context_history_read" in brief


@pytest.mark.parametrize(
    ("output", "state"),
    [
        ("fine", "ok"),
        ("[Command finished with exit code 0]", "ok"),
        ("see [exit code: 1] above\nfine", "ok"),
        ("boom\n[exit code: 127]", "FAILED (exit code: 127)"),
        ("[Command finished with exit code 2]", "FAILED (exit code 2)"),
        ("[timed out after 500ms]", "FAILED (timed out after 500ms)"),
        ("[killed by signal: SIGKILL]", "FAILED (killed by signal: SIGKILL)"),
    ],
)
def test_a_command_is_marked_by_how_it_ended(output, state):
    story = Story()
    story.tool("bash", output, command="make")
    assert f"- seq 1 {state}: make\n" in story.brief()


@seeded
@given(before=texts, inside=texts, after=texts, session_id=st.text(min_size=1, max_size=12))
def test_a_handoff_is_told_apart_from_the_words_round_it(before, inside, after, session_id):
    mentions, rest = handoffs.split_handoffs(before + handoffs.enclose(inside, "a" * 16, session_id) + after)
    assert (mentions, rest) == ((("a" * 16, session_id),), (before + after).strip())
