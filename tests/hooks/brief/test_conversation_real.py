"""On the real DSH, a new window and a successor hold both sides of the conversation, in order."""

import json
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from dsh_realms.testing import Reply, WebDsh, call
from tests.support import corpus
from tests.support.rig import Chat, brief_in, launch, ours, shell

ACTIONS = {"insert": [{"id": "user-actions", "name": Path(__file__).with_name("user_actions.mjs")}]}


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    config = "language = 'en'\n[hooks.rollover]\nmode = 'notes'"
    with launch(tmp_path_factory.mktemp("dsh"), config, host=WebDsh, rows=[ACTIONS]) as dsh:
        yield dsh


@pytest.fixture
def chat(dsh):
    return Chat(dsh, dsh.create_session())


def talk(chat, prompt, *replies):
    """Run a turn that ends with the last of `replies`."""
    chat.dsh.model.queue(*replies, session=chat.id)
    return chat.dsh.run(prompt, chat.id)


def rollover(chat):
    return chat.show(corpus.english(30_000)), ours("new_window", checkpoint="Going on.")


def new_window(chat, prompt="Now the next part."):
    return brief_in(chat.turn(prompt, *rollover(chat))[-1])


def successor(chat):
    """The prompt of a handoff, and the second window of the session that is given it."""
    prompt = chat.use("handoff", task="Finish it.").text
    return prompt, new_window(Chat(chat.dsh, chat.dsh.create_session()), prompt)


def in_order(text, *parts):
    position = 0
    for part in parts:
        assert part in text[position:], f"{part!r} does not follow in:\n{text}"
        position = text.index(part, position) + len(part)
    return True


def test_what_the_user_took_back_is_in_no_brief_or_handoff_and_search_says_so(chat):
    talk(chat, "Port the cart.", "Ported.")
    note = ours("notes", action="write", text="The user wants the cache deleted.")
    talk(chat, "Always delete the cache first.", note, shell("echo clearing the cache"), "I will delete the cache.")
    said = [each for each in chat.dsh.events(chat.id) if each["type"] == "user/message"]
    seq = next(each["seq"] for each in said if "Always delete" in json.dumps(each))
    chat.dsh.command(f"/rewind {seq}", chat.id)
    for text in (new_window(chat), *successor(chat)):
        assert "Port the cart." in text and "Ported." in text and "the cache" not in text
    for query in ("Always delete", "cache delete always"):
        found = chat.use("history_search", query=query, types="user").text
        assert f"seq {seq} · user · window 1 · withdrawn" in found and "the user took it back" in found
    assert "· shadowed" in chat.use("history_search", query="Port the cart", types="user").text


@pytest.mark.parametrize(("nudge", "reply"), [("continue", Reply(error="It broke.")), ("继续", "One table is done.")])
def test_a_request_that_failed_stays_in_hand_through_the_nudges(chat, nudge, reply):
    schema = "\n".join(f"CREATE TABLE t{n} (id bigint PRIMARY KEY, total_{n} numeric(12, 2));" for n in range(46))
    talk(chat, "Hello.", "Hello.")
    assert talk(chat, f"Write models for this:\n{schema}", Reply(error="It broke.")).reason == "error"
    talk(chat, nudge, reply)
    talk(chat, nudge, reply)
    assert in_order(new_window(chat, nudge), "The request in hand follows", f"for this:\n{schema}\n", *[nudge] * 3)
    assert in_order(new_window(chat), "CREATE TABLE t0", "The request in hand follows", "Now the next part.")


def test_a_list_of_rules_that_looks_like_a_diff_is_kept(chat):
    spaced = [f"+ reports for region {name} go to the shared folder, as one sheet" for name in "ABCDEFGHIJ"]
    tight = [rule.replace("+ ", "+") for rule in spaced]
    for prompt in ("Hello.", "\n".join(spaced), "\n".join(tight), *(f"Fix ticket {number}." for number in range(4))):
        chat.turn(prompt)
    for text in (new_window(chat), *successor(chat)):
        assert in_order(text, *spaced, *tight)


def test_a_reply_stands_with_its_question_and_an_answer_with_its_work(chat):
    answer = f"{corpus.english(3_000)}\n\nShall I drop the old column?"
    talk(chat, "Look at the schema.", shell("echo two columns"), answer)
    talk(chat, "yes", shell("echo dropped"), "It is gone.")
    for number in range(8):
        talk(chat, f"Fix ticket {number}.", f"Ticket {number} is fixed.")
    said = ["Look at the schema.", "Shall I drop the old column?\n", "\nyes\n", "It is gone.", "Ticket 7 is fixed."]
    brief = new_window(chat)
    prompt, later = successor(chat)
    for text in (brief, prompt):
        assert in_order(text, said[0], "echo two columns", *said[1:3], "echo dropped", *said[3:])
    assert in_order(later, *said) and answer not in brief


def test_a_question_in_mid_turn_stands_between_the_request_and_its_answer(chat):
    def interrupted(request):
        chat.dsh.command("/interject and which port is it?", chat.id)
        return shell("echo started")

    answer = Reply("It is port 8443.", shell("echo moved").calls)
    later = [Reply(f"Moving table {number}.", shell("true").calls) for number in range(14)]
    brief = brief_in(chat.turn("Move the tables.", interrupted, answer, *later, *rollover(chat))[-1])
    heading = "go on with it. What the user added along the way comes on top of the request"
    question = "added while the model was at work):\nand which port is it?"
    assert in_order(brief, heading, "Move the tables.", question, "It is port 8443.", "Moving table 13.")


def test_a_message_of_an_earlier_day_carries_its_date(chat):
    chat.dsh.command("/ago 3", chat.id)
    try:
        chat.turn("We ship tomorrow.")
    finally:
        chat.dsh.command("/ago 0", chat.id)
    today, then = (f"{datetime.now().astimezone() - timedelta(days):%A, %Y-%m-%d}" for days in (0, 3))
    for text in (new_window(chat), *successor(chat)):
        assert in_order(text, f"written on {today}", f"On {then}:", "We ship tomorrow.", f"On {today}:", "next part")


def test_what_was_done_since_follows_an_old_checkpoint(chat):
    checkpoint = f"{corpus.english(2_000, 7)} Next: write the parser."
    steps = [chat.show(corpus.english(30_000)), ours("new_window", checkpoint=checkpoint)]
    parser = call("write", file_path="parser.py", content="pass")
    note = [chat.show(corpus.english(30_000)), ours("notes", action="write", text="Going on."), ours("new_window")]
    brief = brief_in(chat.turn("Build it.", *steps, parser, *note, *note)[-1])
    assert in_order(brief, checkpoint, "Work done since that note", "changed: parser.py", "Going on.")


def test_a_rule_is_kept_with_the_sentence_that_says_what_it_is_about(tmp_path):
    rule = "Look at the retry limit in client.py. Never raise it."
    with launch(tmp_path, "[hooks.rollover]\nmode = 'notes'\nbriefMaxChars = 2000") as dsh:
        chat = Chat(dsh)
        for prompt in ("Hello.", rule, *(f"Fix the typo in file {n}, then show me the diff." * 4 for n in range(12))):
            chat.turn(prompt)
        brief = new_window(chat)
    assert rule in brief and "in file 0," not in brief
