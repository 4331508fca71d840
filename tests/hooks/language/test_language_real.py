"""On the real DSH: what the model reads follows what the user types, and what the person reads follows the page."""

from itertools import pairwise

import pytest

from dsh_realms.testing import DshError, WebDsh
from tests.hooks.handoff.test_handoff_real import delegate, prompt_in
from tests.support import corpus
from tests.support.rig import SMALL, Chat, cli, launch, ours

EVERY_STEP = '[hooks.budget]\nbudgetLineEvery = "step"'
LOG = "\n".join(f"10:00:{second} ERROR the connection to the database was refused" for second in range(10, 50))
CHINESE = f"导入脚本又失败了，帮我看看：\n{LOG}"
ENGLISH = "Can you mend the importer?"


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("auto"), EVERY_STEP, host=WebDsh) as running:
        yield running


@pytest.fixture
def chat(dsh):
    return Chat(dsh, dsh.create_session())


def starts_in_chinese(text):
    return any("\u4e00" <= letter <= "\u9fff" for letter in text[:20])


def language_of(request):
    (language,) = [name for name, label in (("en", "[context] "), ("zh", "[上下文] ")) if label in request.tail]
    return language


def test_with_no_config_a_chinese_user_who_pastes_a_log_gets_the_line_the_reminder_and_the_brief_in_chinese(tmp_path):
    with launch(tmp_path, **SMALL) as dsh:
        chat = Chat(dsh)
        reading = [chat.show(corpus.english(8_000, seed)) for seed in range(17)]
        first, *climb, fresh = chat.turn(CHINESE, *reading, ours("new_window", checkpoint="Half done."))
        assert "[上下文] 已用" in first.tail and any("⚠ [上下文]" in each.tail for each in climb)
        assert "简报结束。" in fresh.text and "[新窗口：done]" in fresh.text
        assert not any("[context" in each.text or "[new window" in each.text for each in chat.requests)
        assert "[context] an estimated" in Chat(dsh).turn(ENGLISH)[0].tail
    assert "简报结束。" in cli(dsh.home, "brief", chat.id).stdout


def test_a_change_of_language_alters_neither_the_tools_nor_an_earlier_message(chat):
    prompts = {ENGLISH: "en", CHINESE: "zh", LOG: "zh", "ok": "zh", "I would rather go on in English.": "en"}
    assert {prompt: language_of(chat.turn(prompt)[0]) for prompt in prompts} == prompts
    assert all(later.extends(earlier) for earlier, later in pairwise(chat.requests))


def test_results_and_errors_of_our_tools_follow_the_session(chat):
    chat.turn(CHINESE)
    calls = [
        ours("remaining"),
        ours("history_search", query="refused"),
        ours("history_read", session_id="no-such-session"),
        ours("history_read", limit="many"),
        ours("notes", action="write", text="half done"),
        ours("notes", action="read"),
        ours("new_window"),
    ]
    for request in chat.turn("ok", *calls)[1:-1]:
        assert starts_in_chinese(request.results[0].text), request.results
    assert cli(chat.dsh.home, "pin", chat.id, "Never push.").returncode == 0
    assert "Pin #" not in (tail := chat.turn("ok")[0].tail) and "Never push." in tail


@pytest.mark.parametrize("tool", ["subagent", "subagent_fork"])
def test_a_subagent_has_the_language_of_the_user_and_not_of_its_prompt(chat, tool):
    chat.turn(CHINESE)
    requests = delegate(chat, tool, "I want you to look at the importer.", ours("remaining"))
    assert list(map(language_of, requests)) == ["zh", "zh"]


def test_a_fork_has_the_language_of_its_cut_and_a_successor_that_of_its_handoff(dsh, chat):
    chat.turn(CHINESE)
    handed = prompt_in(chat.use("handoff", task="Finish the importer and run all of the tests.").text)
    cut = next(event["seq"] for event in dsh.events(chat.id) if event["type"] == "turn/end")
    chat.turn(ENGLISH)
    assert language_of(Chat(dsh, dsh.fork(chat.id, cut)).turn("ok")[0]) == "zh"
    assert language_of(Chat(dsh, dsh.create_session()).turn(handed)[0]) == "zh"


def test_after_a_restart_the_language_is_the_same_and_a_command_answers_in_it_until_a_page_asks(dsh, chat):
    chat.turn(CHINESE, chat.show(corpus.english(9_000)), ours("new_window", checkpoint="Half done."))
    dsh.restart()
    preview = dsh.http("GET", f"/dsh-hooks/api/opening?sessionId={chat.id}")
    assert "简报结束。" in preview.json()["texts"][0]["text"]
    dsh.resume(chat.id)
    assert starts_in_chinese(dsh.command("/pin one", chat.id))
    assert language_of(chat.turn("ok")[0]) == "zh"

    def replies(language):
        dsh.http("GET", f"/dsh-hooks/api/faults?language={language}")
        with pytest.raises(DshError) as refused:
            dsh.command("/unpin 99", chat.id)
        answers = [dsh.command(line, chat.id) for line in (f"/pin {language}", "/context", "/window", "/new-window")]
        return set(map(starts_in_chinese, [str(refused.value), *answers]))

    assert (replies("zh"), replies("en")) == ({True}, {False})
    assert language_of(chat.turn("ok")[-1]) == "zh"


@pytest.mark.parametrize(("language", "prompt"), [("en", CHINESE), ("zh", ENGLISH)], ids=["en", "zh"])
def test_a_configured_language_holds_whatever_is_typed(tmp_path, language, prompt):
    with launch(tmp_path, f'language = "{language}"') as dsh:
        (request,) = Chat(dsh).turn(prompt)
    (notes,) = [tool for tool in request.body["tools"] if tool["name"] == "context_notes"]
    assert language_of(request) == language and ("笔记" in notes["description"]) == (language == "zh")
