"""On the real DSH, a new window holds what was said, and says truly who said it and whether it is still open."""

import re
import threading

import pytest

from dsh_realms.testing import WebDsh, call
from tests.benchmarks import retention
from tests.support import corpus, pastes
from tests.support.rig import Chat, brief_in, cli, launch, ours

HOOK = """
from dsh_hooks.brief import Briefing
from dsh_hooks.rollover import Rollover


def apply(ctx, config):
    @ctx.on(Briefing)
    async def add(event, next):
        return (await next()).add("ticket", f"The ticket is SHOP-7, in {event.session.id}.")

    @ctx.command("commit", "Commit and open a new window")
    async def commit(text, session):
        await ctx.find(Rollover).request(session, checkpoint="Committed.")
        return "Asked."
"""


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    (folder / "ticket.py").write_text(HOOK, encoding="utf-8")
    config = f"[hooks.rollover]\nmode = 'notes'\n[hooks.ticket]\npath = '{folder / 'ticket.py'}'"
    with launch(folder, config, host=WebDsh) as running:
        yield running


@pytest.fixture
def chat(dsh):
    return Chat(dsh, dsh.create_session())


def work(chat):
    return chat.show(corpus.english(12_000))


def roll():
    return ours("new_window", checkpoint="Going on.")


def after_a_wake_up(chat, prompt, *replies):
    """The first request of a window that the model opens once something has woken it."""
    woken, arrived = [], threading.Event()

    def last(request):
        woken.append(request)
        arrived.set()
        return "Finished."

    chat.dsh.model.queue(*replies, work(chat), roll(), last, session=chat.id)
    chat.dsh.run(prompt, chat.id)
    assert arrived.wait(60), chat.dsh.log
    return woken[0]


def test_rules_given_in_passing_are_in_every_later_window(tmp_path):
    checks, windows = retention.run(tmp_path, [70, 30], ["development"])
    given, (by_us, newest, _) = retention.kept(checks)
    assert min(windows) >= 10 and given > 20
    assert by_us == 1 and newest < 0.5


def test_the_answer_that_the_request_replies_to_and_the_notes_since_the_checkpoint(chat):
    designs = "First design: a queue.\nSecond design: a nightly batch."
    chat.dsh.model.queue(designs, session=chat.id)
    chat.dsh.run(f"How shall we sync?\n{pastes.log(10_000)}不要重命名公开的函数。", chat.id)
    full = corpus.english(1_500, 3)
    notes = [ours("notes", action="write", text=text) for text in (full, "Tests need port 6000")]
    brief = brief_in(chat.turn("Take the second.", work(chat), *notes, ours("new_window"))[-1])
    in_hand = brief.split("Its turn is still running")[1]
    assert in_hand.index(designs) < in_hand.index("Take the second.")
    assert full in brief and "Tests need port 6000" in brief and "\n不要重命名公开的函数。\n" in brief
    assert "overtaken" not in brief


def test_a_subagents_report_leaves_the_request_open(chat):
    parent_waits = threading.Event()

    def report(request):
        parent_waits.wait(60)
        return "The callers are cart.py and tax.py."

    def wait(request):
        threading.Timer(0.5, parent_waits.set).start()
        return "I am waiting for it."

    chat.dsh.model.queue(call("write", file_path="callers.txt", content="cart.py"), report)
    start = call("subagent", description="List callers", prompt="List the callers of total().")
    request = "Have a subagent list the callers, then rename the function."
    first = after_a_wake_up(chat, request, start, wait)
    in_hand = brief_in(first).split("It is still open")[1]
    assert f"\n{request}\n" in in_hand and "do not carry out" not in first.text
    assert "cart.py and tax.py" in in_hand.split("A subagent's report, not the user's words")[1]
    assert re.search(r'subagent "\S+" changed.*\ncallers\.txt', brief_in(first))


def test_a_jobs_report_leaves_the_request_open(chat):
    start = call("bash", command="sleep 2", description="Build", run_in_background=True)
    in_hand = brief_in(after_a_wake_up(chat, "Build, then publish.", start, "Waiting.")).split("It is still open")[1]
    assert "\nBuild, then publish.\n" in in_hand and "A background job's report, not the user's words" in in_hand


def test_a_goals_next_round_leaves_the_request_open(chat):
    start = call("create_goal", objective="Make all tests pass", max_goal_rounds=1)
    in_hand = brief_in(after_a_wake_up(chat, "Get it green.", start, "Started.")).split("It is still open")[1]
    assert "\nGet it green.\n" in in_hand and "The next round of the goal, not the user's words" in in_hand


def test_a_scheduled_reminder_leaves_the_request_open(chat):
    start = call("schedule_create", prompt="Check the build", title="Build", after_seconds=2)
    in_hand = brief_in(after_a_wake_up(chat, "Check soon, then publish.", start, "Set.")).split("It is still open")[1]
    assert "\nCheck soon, then publish.\n" in in_hand
    assert "Check the build" in in_hand.split("A scheduled reminder")[1]


def test_pins_are_whole_in_every_later_window_under_their_authors(chat):
    chat.dsh.command("/pin The freeze starts on Friday.", chat.id)
    pin = ours("notes", action="pin", text="The replica is read-only.")
    requests = chat.turn("Migrate.", pin, *[work(chat), roll()] * 2)
    for brief in map(brief_in, requests[3::2]):
        assert "by the user, which holds until it is unpinned:\nThe freeze starts on Friday.\n" in brief
        assert "by the model, which holds until it is unpinned:\nThe replica is read-only.\n" in brief


def test_the_users_reply_to_a_question_is_the_users(chat):
    chat.dsh.answer("Postgres, and never the replica", session=chat.id)
    ask = call("ask_user_question", questions=[{"id": "db", "question": "Which database?"}])
    chat.turn("Set it up.", ask, work(chat), roll())
    for request in (chat.requests[-1], chat.turn("Next.", work(chat), roll())[-1]):
        reply = brief_in(request).split('User, in reply to the question "Which database?"')[1]
        assert reply.splitlines()[1] == "Postgres, and never the replica"
    assert "never the replica" in chat.use("history_search", query="Postgres", types="user").text


def test_a_hooks_checkpoint_and_part_are_labelled_as_a_hooks_also_with_no_dsh(chat):
    chat.turn("Fix the cart.", work(chat))
    chat.dsh.command("/commit", chat.id)
    steps = [work(chat), ours("new_window")] * 2
    brief = brief_in(chat.turn("Now the tax.", *steps)[-1])
    printed = cli(chat.dsh.home, "brief", chat.id)
    assert "This is window 4." in brief and "This is window 5." in printed.stdout, printed.stderr
    for text in (brief, printed.stdout):
        assert "written by a hook in window 1. Later work may have overtaken it (tool calls since: 2," in text
        assert f"added by a hook, not the user's words:\nThe ticket is SHOP-7, in {chat.id}.\n" in text


@pytest.mark.parametrize(
    "preset", ["standard", "cordis", *(pytest.param(each, marks=pytest.mark.shell) for each in ("minimal", "ptc"))]
)
def test_each_preset_rolls_over(dsh, preset):
    def use(reply):
        (made,) = reply.calls
        if preset == "ptc":
            return call("run_code", code=f"return await tools.{made.name}({dict(made.arguments)})", description="Go")
        if preset == "minimal" and made.name == "bash":
            return call("bash", command=made.arguments["command"])
        return reply

    chat = Chat(dsh, dsh.create_session(preset))
    chat.turn("Tabs, not spaces.")
    first = chat.turn("Port the parser.", use(work(chat)), use(roll()))[-1]
    brief = brief_in(first)
    assert all(f"\n{text}\n" in brief for text in ("Tabs, not spaces.", "Port the parser."))
    assert "Going on." in first.text and ", ok: bash cat shown-" in brief and "overtaken" not in brief
    assert corpus.english(12_000) not in first.text and not chat.summaries
