"""On the real DSH, the model finds what it meant: by words, in notes, in its predecessors, and from code."""

import json
import re

import pytest

from dsh_realms.testing import WebDsh, call
from tests.support import corpus
from tests.support.logs import Log
from tests.support.rig import Chat, calls_in, cli, launch, ours

QUERIES = {
    "We doubled the pool size of the orders database.": ["how big is the pool for orders", "doubling", '"(pool AND -*'],
    "支付回调的超时改成了三十秒": ["回调 超时", "支付为什么超时"],
    "loadUserProfile failed in api/users.py": ["user profile", "users.py failure"],
}


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("dsh"), host=WebDsh) as running:
        yield running


@pytest.fixture
def chat(dsh):
    return Chat(dsh, dsh.create_session("standard"))


def printed(chat, line):
    """A command that prints a line, as a passage of its own and so far from both ends that no brief keeps it."""
    return chat.show(("." * 1_000 + "\n\n") * 5 + line + "\n." * 3_000)


def seqs_in(reply):
    return re.findall(r"^§ seq (\d+)", reply, re.MULTILINE)


def test_after_a_new_window_other_words_find_the_text(chat):
    commands = [printed(chat, text) for text in QUERIES]
    chat.turn("Work.", *commands, chat.show(corpus.english(9_000)), ours("new_window", checkpoint="On."))
    asked = [(text, query) for text, queries in QUERIES.items() for query in queries]
    first, *requests = chat.turn("Look.", *(ours("history_search", query=query) for _, query in asked))
    assert not any(text in first.text for text in QUERIES)
    for (text, _), request in zip(asked, requests, strict=True):
        reply = request.results[0].text
        assert reply.startswith("No exact hit") and '"shadowed" means no longer in view' in reply
        assert re.search(f"tool/result bash · window 1 · shadowed · .* · ranked\n…\n{re.escape(text)}", reply)
    assert 'or match "ranked"' in chat.use("history_search", query="doubling", match="exact").text


def test_a_cursor_leads_from_the_exact_hits_through_the_ranked_ones(chat):
    for text in ("gateway timeout", "timeout of the gateway", "gateways time out"):
        chat.turn(text)
    options = {"query": "gateway timeout", "types": "user"}
    first = chat.use("history_search", **options, limit=2).text
    assert re.search(r"current\ngateway timeout\n§ seq \d+ · user .* ranked\ntimeout of the gateway\n", first)
    second = chat.use("history_search", **options, cursor=re.search(r'cursor "(.*)"', first)[1]).text
    assert "gateways time out" in second and not set(seqs_in(first)) & set(seqs_in(second))


def test_ranked_search_of_all_sessions_keeps_to_the_scope(dsh, chat):
    Chat(dsh, dsh.create_session("standard")).turn("the otter lives next door")
    Log(dsh.home / "sessions", "stranger", cwd="/elsewhere").user("the otter password")
    reply = chat.use("history_search", query="otters", match="ranked", session_id="*").text
    assert "lives next door" in reply and "password" not in reply
    assert chat.use("history_search", query="otters", match="ranked", session_id="stranger").is_error


def test_a_persons_note_is_found_and_labelled(dsh, chat):
    chat.turn("Begin.")
    assert cli(dsh.home, "pin", chat.id, "The freeze starts on Friday.").returncode == 0
    for query in ("freeze starts", "when does freezing start"):
        reply = chat.use("history_search", query=query).text
        assert re.search(r"§ note #1 · written by: user · pin.*\nThe freeze starts on Friday", reply)


def test_a_successor_that_finds_nothing_is_told_how_to_search_its_predecessor(dsh, chat):
    chat.turn("Move the tables.", printed(chat, "the replica lag is 41 s"))
    successor = Chat(dsh, dsh.create_session("standard"))
    successor.turn(chat.use("handoff", task="finish the move", checkpoint="half done").text)
    reply = successor.use("history_search", query="replica").text
    assert "No hits" in reply and chat.id in reply
    (offered,) = calls_in(reply, "history_search")
    assert "the replica lag is 41 s" in successor.turn("Go on.", offered)[-1].results[0].text


@pytest.mark.shell
def test_in_code_mode_search_finds_other_calls_and_not_its_own(dsh):
    def run(tool, **arguments):
        program = call("run_code", code=f"return await tools.{tool}({json.dumps(arguments)})", description="Run")
        return chat.turn("Go.", program)[-1].results[0].text

    chat = Chat(dsh, dsh.create_session("ptc"))
    run("bash", command="echo grey heron", description="Print")
    first, second = (run("context_history_search", query="grey heron") for _ in range(2))
    assert "tool/ptc-dispatch bash" in first and "history_search" not in first + second
    for _ in range(2):
        assert "No hits" in run("context_history_search", query="purple zebra")


def test_words_that_occur_nowhere_leave_room_in_a_long_query_and_a_cut_is_told(chat):
    words = [f"zq{number}x" for number in range(200)]
    chat.turn("Work.", printed(chat, "the heron flew"), printed(chat, "苍鹭飞走了"))
    unheard = "".join(map(chr, range(0x5200, 0x5500)))
    for query, text in ((" ".join([*words, "heron"]), "the heron flew"), (unheard + "苍鹭", "苍鹭飞走了")):
        reply = chat.use("history_search", query=query, match="ranked").text
        assert f"ranked\n…\n{text}" in reply and "Warning" not in reply
    chat.turn("More.", printed(chat, " ".join(words[:70])))
    reply = chat.use("history_search", query=" ".join(words), match="ranked").text
    assert 'only 64 of its terms were used for ranking. Others, such as "zq64x"' in reply


def test_a_page_of_exact_hits_leads_on_to_the_ranked_ones(chat):
    chat.turn("Work.", printed(chat, "a gateway timeout"), printed(chat, "timeout of the gateway"))
    asked = {"query": "gateway timeout", "limit": 1, "types": "tool/result"}
    cursor = re.search(r'cursor "(.*)"', chat.use("history_search", **asked).text)[1]
    assert "ranked\n…\ntimeout of the gateway" in chat.use("history_search", cursor=cursor, **asked).text
